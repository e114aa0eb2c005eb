#pragma once

#include "machine/cgroups/files.hpp"
#include "machine/kernel/storage_usage.hpp"

namespace plimsoll::machine {

// Keeps the disks in one cgroup's sample up to date.
class IoUsage {
 public:
  // False if neither the cgroup nor any below it did I/O since the last call.
  bool read(CgroupFiles& files, const StorageUsage& storage, Table<DiskField>& disks);

 private:
  FollowedFile operations_;
  FollowedFile bytes_;
  bool own_only_ = false;  // the kernel is too old to count the cgroups below
};

}  // namespace plimsoll::machine
