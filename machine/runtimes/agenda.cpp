#include "machine/runtimes/agenda.hpp"

namespace plimsoll::machine {

void Agenda::add(const std::string& cgroup, Duration delay) {
  const SteadyTime due = std::chrono::steady_clock::now() + delay;
  const std::scoped_lock lock(mutex_);
  auto& [name, time] = *times_.try_emplace(cgroup, due).first;
  order_.erase({time, name});
  time = std::min(time, due);
  order_.emplace(time, name);
  changed_.notify_one();
}

void Agenda::remove(const std::string& cgroup) {
  const std::scoped_lock lock(mutex_);
  const auto found = times_.find(cgroup);
  if (found == times_.end()) return;
  order_.erase({found->second, cgroup});
  times_.erase(found);
}

std::size_t Agenda::size() const {
  const std::scoped_lock lock(mutex_);
  return times_.size();
}

std::optional<std::string> Agenda::take(SteadyTime limit, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto next = [&] { return order_.empty() ? limit : std::min(order_.begin()->first, limit); };
  while (!stop.stop_requested()) {
    const SteadyTime now = std::chrono::steady_clock::now();
    if (now >= limit) break;
    const SteadyTime wake = next();
    if (now >= wake) {
      std::string cgroup(order_.begin()->second);
      order_.erase(order_.begin());
      times_.erase(cgroup);
      return cgroup;
    }
    changed_.wait_until(lock, stop, wake, [&] { return next() < wake; });
  }
  return std::nullopt;
}

}  // namespace plimsoll::machine
