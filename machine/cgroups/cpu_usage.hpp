#pragma once

#include "machine/cgroups/files.hpp"
#include "machine/usage/metric_groups.hpp"
#include "machine/usage/sample.hpp"

namespace plimsoll::machine {

// Keeps the CPU time and the throttling in one cgroup's sample up to date.
class CpuUsage {
 public:
  // True if the cgroup ran since the last call, or if that cannot be told.
  bool read_total(CgroupFiles& files, MetricGroups groups, Sample& sample);

  // What can move only along with the total, or just after it.
  void read_details(CgroupFiles& files, bool ran, bool has_quota, Readings<Counter>& counters);

 private:
  void read_v1_total(CgroupFiles& files, bool per_cpu, Sample& sample);

  FollowedFile total_;
  FollowedFile per_cpu_;
  FollowedFile modes_;
  FollowedFile throttling_;
};

}  // namespace plimsoll::machine
