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

  // Ends those that are ready, and those for which `is_reused(name)`, which cannot wait.
  void settle(SteadyTime now, bool with_ooms, UsageSink& sink,
              const std::function<bool(const std::string&)>& is_reused);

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
