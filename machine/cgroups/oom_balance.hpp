#pragma once

#include "machine/cgroups/files.hpp"
#include "machine/kernel/system_usage.hpp"

namespace plimsoll::machine {

// Holds the OOM kills on the whole node against those that its cgroups own up to. While the
// node's count stands still, no cgroup's needs reading. And a kill that none of them owns up to
// took place in a cgroup that is gone.
class OomBalance {
 public:
  // Begins a round. True if any cgroup's count may have grown.
  bool open(CgroupFiles& root, FileReader& reader, SystemUsage& system);

  void explain(std::uint64_t kills) { unexplained_ -= static_cast<std::int64_t>(kills); }

  // Ends a round in which `departures` cgroups went. Returns the kills that must have been in
  // them, which is of use if there was just one.
  std::uint64_t close(std::size_t departures);

 private:
  FollowedFile events_;
  std::optional<std::uint64_t> kills_;
  std::int64_t unexplained_ = 0;
  bool grew_ = false;
  bool counts_only_ours_ = false;
};

}  // namespace plimsoll::machine
