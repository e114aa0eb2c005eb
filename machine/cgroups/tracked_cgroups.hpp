#pragma once

#include "machine/cgroups/container_probe.hpp"
#include "machine/cgroups/task_census.hpp"
#include "machine/cgroups/tree.hpp"

namespace plimsoll::machine {

// What is kept of one cgroup between rounds. One that is not shown has no probe, but its OOM
// kills and its tasks still count.
struct TrackedCgroup {
  TrackedCgroup* parent = nullptr;
  std::unique_ptr<ContainerProbe> probe;
  std::unique_ptr<TaskCensus> census;
  std::optional<OomCounts> ooms;
  SteadyTime next_review;
  Depth depth = Depth::afresh;  // of its next visit
  bool has_runtime = false;
  bool is_plumbing = false;
  bool had_children = false;

  // Returns how many kills are new.
  std::uint64_t count_ooms(CgroupFiles& files);

  // What may have moved above it in this round.
  Movement movement_above() const;
};

// By name, which puts each after its parent.
using TrackedCgroups = std::map<std::string, TrackedCgroup, std::less<>>;

struct RemovedCgroup {
  std::unique_ptr<ContainerProbe> probe;  // null if it was never shown
  bool may_hide_kills = true;
};

// Brings `cgroups` in line with the tree, and returns those that went. "/" is always there, and
// none is older than `boot_time`.
std::vector<RemovedCgroup> apply_changes(const CgroupChanges& changes, const HostSettings& settings,
                                         WallTime boot_time, WallTime now, TrackedCgroups& cgroups);

}  // namespace plimsoll::machine
