#pragma once

#include "machine/kernel/kernel_files.hpp"

namespace plimsoll::machine {

// Whole disks, less loop devices, RAM disks, optical drives and the hidden paths to a disk.
std::vector<Disk> read_disks(const KernelFiles& files);

// Less the loopback device and those that container runtimes make.
std::vector<NetworkDevice> read_network_devices(const KernelFiles& files);

// Such as "8:16".
std::optional<DeviceNumber> parse_major_minor(std::string_view text);

}  // namespace plimsoll::machine
