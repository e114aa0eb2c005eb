#include "machine/providers/machine_override.hpp"

#include <algorithm>

#include "machine/providers/resize.hpp"

namespace plimsoll::machine {
namespace {

void follow_topology(const MachineInfo& stated, MachineInfo& machine) {
  machine.topology = stated.topology;
  count_topology(machine);
  if (!listed_cpus(machine).empty()) machine.cpu_millicores.reset();
  if (stated.num_cores) {
    // The topology stays as stated, but the counts that are not stated must fit.
    machine.topology.reset();
    resize_cpus(*stated.num_cores, machine);
    machine.topology = stated.topology;
  }
  if (machine.hugepages) {
    for (HugePages& pool : *machine.hugepages) pool.num_pages = 0;
  }
  count_hugepages(machine);
  std::uint64_t memory = 0;
  for (const NumaNode& node : *stated.topology) memory += node.memory;
  if (memory > 0) machine.memory_capacity = memory;
}

void follow_cpu_counts(const MachineInfo& stated, MachineInfo& machine) {
  const std::uint64_t sockets = stated.num_sockets.value_or(0);
  const std::uint64_t cores = stated.num_physical_cores.value_or(0);
  if (!stated.num_cores && cores == 0 && sockets == 0) return;
  const std::uint64_t count =
      stated.num_cores.value_or(std::max({machine.num_cores.value_or(0), cores, sockets}));
  if (machine.num_cores != count) machine.cpu_millicores.reset();
  resize_cpus(count, machine);

  const std::uint64_t new_cores =
      cores > 0 ? cores : std::max(machine.num_physical_cores.value_or(count), sockets);
  const std::uint64_t new_sockets =
      sockets > 0 ? sockets : std::min(machine.num_sockets.value_or(1), new_cores);
  if (machine.num_physical_cores == new_cores && machine.num_sockets == new_sockets &&
      !listed_cpus(machine).empty()) {
    return;
  }
  machine.num_physical_cores = new_cores;
  machine.num_sockets = new_sockets;
  lay_out_cores(machine);
}

void follow_memory(const MachineInfo& stated, MachineInfo& machine) {
  if (stated.memory_capacity) resize_memory(*stated.memory_capacity, machine);
  if (stated.hugepages && stated.hugepages != machine.hugepages) {
    machine.hugepages = stated.hugepages;
    share_hugepages(machine);
    share_memory(machine);
  }
}

// cAdvisor's answer has no mountpoints, and ephemeral-storage is found through them. A device that
// the machine has keeps its own. If nothing is then at "/", the likeliest filesystem is put there.
void mount_filesystems(const std::vector<Filesystem>& real, MachineInfo& machine) {
  for (Filesystem& filesystem : *machine.filesystems) {
    const auto twin = std::ranges::find(real, filesystem.device, &Filesystem::device);
    if (twin == real.end()) continue;
    if (filesystem.mountpoints.empty()) filesystem.mountpoints = twin->mountpoints;
    if (filesystem.uuid.empty()) filesystem.uuid = twin->uuid;
  }
  if (machine.filesystems->empty() || filesystem_holding(machine, "/")) return;
  const auto root = std::ranges::max_element(*machine.filesystems, {}, [](const Filesystem& each) {
    const bool is_disk = each.device.starts_with("/dev/") && each.device != "/dev/shm";
    return std::tuple(is_disk, each.mountpoints.empty(), each.capacity);
  });
  root->mountpoints.emplace_back("/");
}

}  // namespace

void apply_override(const MachineOverride& wanted, MachineInfo& machine) {
  const MachineInfo& stated = wanted.stated;
  if (stated.topology) {
    follow_topology(stated, machine);
  } else {
    follow_memory(stated, machine);
    follow_cpu_counts(stated, machine);
  }
  if (stated.num_cores) machine.cpu_millicores.reset();

  const auto real_filesystems = machine.filesystems.value_or(std::vector<Filesystem>{});
  for_each_field([&](std::string_view, auto member) {
    if (stated.*member) machine.*member = stated.*member;
  });
  if (stated.filesystems) mount_filesystems(real_filesystems, machine);
}

}  // namespace plimsoll::machine
