#pragma once

#include <functional>

#include "machine/runtimes/runtimes.hpp"

namespace plimsoll::machine {

// Containers whose cgroups are gone. Each ends once its runtime has said how.
class Departures {
 public:
  explicit Departures(Runtimes& runtimes) : runtimes_(runtimes) {}

  // `last` is its last sample, and `later_kills` the OOM kills known to have followed that.
  void add(std::shared_ptr<const ContainerSpec> spec, Sample last, Instant now,
           std::uint64_t later_kills);

  // When the cgroup that now has a name was made, if there is one.
  using Successor = std::function<std::optional<WallTime>(const std::string& name)>;

  // Ends those that are ready, and those that have a successor, which cannot wait.
  void settle(SteadyTime now, bool with_ooms, UsageSink& sink, const Successor& successor);

  bool any_waiting() const { return !waiting_.empty(); }

 private:
  struct Departure {
    std::shared_ptr<const ContainerSpec> spec;
    Sample last;
    Instant time;
    std::uint64_t later_kills = 0;
  };

  Runtimes& runtimes_;
  std::vector<Departure> waiting_;
};

}  // namespace plimsoll::machine
