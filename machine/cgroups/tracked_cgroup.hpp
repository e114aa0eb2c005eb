#pragma once

#include "machine/cgroups/container_probe.hpp"
#include "machine/cgroups/task_census.hpp"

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

}  // namespace plimsoll::machine
