#pragma once

#include "machine/providers/machine_override.hpp"

namespace plimsoll::machine {

// A whole machine: what is stated, and plausible values for the rest.
MachineInfo made_up_machine(MachineOverride wanted, WallTime boot_time);

// The one that holds containers' files. Null if the machine has no filesystem.
const Filesystem* main_filesystem(const MachineInfo& machine);

}  // namespace plimsoll::machine
