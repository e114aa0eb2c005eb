#pragma once

#include <bitset>

#include "machine/cgroups/files.hpp"
#include "machine/usage/sample.hpp"

namespace plimsoll::machine {

// A bit each for CPU, memory and I/O.
using Resources = std::bitset<3>;

// Keeps the pressure in one cgroup's sample up to date.
class PressureUsage {
 public:
  // Reads the `stalled` resources, and those whose averages are still falling. Returns the ones
  // for which a task here or below may have waited since the last call.
  Resources read(CgroupFiles& files, Resources stalled, Table<PressureField>& pressure);

 private:
  std::array<FollowedFile, 3> files_;
};

}  // namespace plimsoll::machine
