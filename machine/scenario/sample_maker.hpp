#pragma once

#include "machine/scenario/scenario.hpp"
#include "machine/usage/metric_groups.hpp"
#include "machine/usage/sample.hpp"

namespace plimsoll::machine {

// Spells out the usage of one life as the readings that a real node would give.
class SampleMaker {
 public:
  SampleMaker(const Scenario& scenario, MetricGroups groups, const StagedCgroup& cgroup,
              const Life& life);

  // `total` counts across restarts. The result is valid until the next call.
  Sample& make(Duration time, const Usage& total);

 private:
  void set_counters(Duration age, const Usage& usage);
  void set_devices(const Usage& usage);
  void set_filesystems(const Usage& usage);

  const Scenario& scenario_;
  MetricGroups groups_;
  const Life& life_;
  const Filesystem* main_filesystem_;
  bool is_root_;
  Usage origin_;
  Sample sample_;
};

}  // namespace plimsoll::machine
