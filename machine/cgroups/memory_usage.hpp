#pragma once

#include "machine/cgroups/files.hpp"
#include "machine/machine_info.hpp"
#include "machine/usage/sample.hpp"

namespace plimsoll::machine {

// Keeps the memory counters in one cgroup's sample up to date.
class MemoryUsage {
 public:
  // The usage alone, which is cheap. True if it moved, or if that cannot be told.
  bool read_usage(CgroupFiles& files, Readings<Counter>& counters);

  // What the usage is made of, and the working set. True if any of it moved.
  bool read_breakdown(CgroupFiles& files, Readings<Counter>& counters);

  // What can move only along with the above.
  void read_details(CgroupFiles& files, std::optional<std::uint64_t> limit, bool machine_swaps,
                    Readings<Counter>& counters);

  // How often limits were met, here or below. True if that moved, or if that cannot be told.
  bool read_events(CgroupFiles& files, Readings<Counter>& counters);

  // False without a memory controller.
  bool is_counted() const { return stat_.state == FollowedFile::State::present || has_usage(); }

  // False for a machine's own root under cgroup v2, which shows only the breakdown.
  bool has_usage() const { return usage_.state == FollowedFile::State::present; }

 private:
  FollowedFile usage_;
  FollowedFile stat_;
  FollowedFile peak_;
  FollowedFile kernel_or_swap_;
  FollowedFile limit_hits_;
};

struct OomCounts {
  std::uint64_t ooms = 0;
  std::uint64_t kills = 0;
};

// With `and_below`, cgroup v2 includes those of the cgroups below, even of those that are gone.
std::optional<OomCounts> read_oom_counts(CgroupFiles& files, bool and_below);

void read_numa_usage(CgroupFiles& files, bool is_leaf, Table<NumaField>& nodes);
void read_hugetlb_usage(CgroupFiles& files, const MachineInfo& machine, Table<HugetlbField>& sizes);

}  // namespace plimsoll::machine
