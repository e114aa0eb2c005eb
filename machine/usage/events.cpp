#include "machine/usage/events.hpp"

#include <algorithm>
#include <ranges>

namespace plimsoll::machine {

void EventLog::add(Event event, SteadyTime now) {
  const auto type = static_cast<std::size_t>(event.type);
  const std::scoped_lock lock(mutex_);
  event.serial = ++last_serial_;
  entries_[type].push_back({std::move(event), now});
  if (entries_[type].size() > retentions_[type].count) entries_[type].pop_front();
}

void EventLog::expire(SteadyTime now) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t type = 0; type < event_type_count; ++type) {
    auto& entries = entries_[type];
    while (!entries.empty() && now - entries.front().added > retentions_[type].age) {
      entries.pop_front();
    }
  }
}

void EventLog::clear() {
  const std::scoped_lock lock(mutex_);
  for (auto& entries : entries_) entries.clear();
}

std::uint64_t EventLog::last_serial() const {
  const std::scoped_lock lock(mutex_);
  return last_serial_;
}

std::vector<Event> EventLog::select(std::uint64_t serial, std::size_t most,
                                    const std::function<bool(const Event&)>& wanted) const {
  const std::scoped_lock lock(mutex_);
  std::vector<const Event*> found;
  for (const auto& entries : entries_) {
    for (const Entry& entry : std::views::reverse(entries)) {
      if (entry.event.serial <= serial) break;
      if (wanted(entry.event)) found.push_back(&entry.event);
    }
  }
  std::ranges::sort(found, {},
                    [](const Event* event) { return std::pair(event->time, event->serial); });

  std::vector<Event> events;
  for (std::size_t i = found.size() - std::min(most, found.size()); i < found.size(); ++i) {
    events.push_back(*found[i]);
  }
  return events;
}

}  // namespace plimsoll::machine
