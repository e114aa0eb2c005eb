#include "machine/cgroups/tracked_cgroup.hpp"

namespace plimsoll::machine {

std::uint64_t TrackedCgroup::count_ooms(CgroupFiles& files) {
  const auto now = read_oom_counts(files, !had_children);
  if (!now) return 0;
  const OomCounts before = ooms.value_or(OomCounts());
  ooms = {std::max(before.ooms, now->ooms), std::max(before.kills, now->kills)};

  // What befalls a runtime's inner cgroup befalls the container around it.
  const TrackedCgroup* owner = is_plumbing && parent->has_runtime ? parent : this;
  if (owner->probe) {
    Readings<Counter>& counters = owner->probe->sample().counters;
    counters.add(Counter::ooms, ooms->ooms - before.ooms);
    counters.add(Counter::oom_kills, ooms->kills - before.kills);
  }
  return ooms->kills - before.kills;
}

Movement TrackedCgroup::movement_above() const {
  for (const TrackedCgroup* above = parent; above; above = above->parent) {
    if (above->probe) return above->probe->movement();
  }
  return {};
}

}  // namespace plimsoll::machine
