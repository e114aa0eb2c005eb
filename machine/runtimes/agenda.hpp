#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "machine/time.hpp"

namespace plimsoll::machine {

// The cgroups that a thread has yet to look at, each with its time. Safe on any thread.
class Agenda {
 public:
  // A cgroup that is already listed keeps the earlier of the two times.
  void add(const std::string& cgroup, Duration delay = {});
  void remove(const std::string& cgroup);
  std::size_t size() const;

  // Waits for the first that is due and takes it off. Nothing at `limit`, or when stopped.
  std::optional<std::string> take(SteadyTime limit, const std::stop_token& stop);

 private:
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::string, SteadyTime> times_;
  std::set<std::pair<SteadyTime, std::string_view>> order_;  // views of the keys above
};

}  // namespace plimsoll::machine
