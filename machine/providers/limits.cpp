#include "machine/providers/limits.hpp"

#include <algorithm>
#include <utility>

#include "machine/providers/resize.hpp"

namespace plimsoll::machine {
namespace {

void limit_cpu_count(std::uint64_t count, MachineInfo& machine) {
  if (count < machine.num_cores.value_or(0)) resize_cpus(count, machine);
}

void limit_to_cpuset(const CpuSet& cpuset, MachineInfo& machine) {
  const CpuSet online = listed_cpus(machine);
  const CpuSet usable = intersection(online, cpuset);
  // lxcfs shows the cpuset's CPUs renumbered from 0, and then their ids tell nothing.
  const bool renumbered =
      !online.empty() && online.back() + 1 == std::ssize(online) && online.size() <= cpuset.size();
  if (!renumbered && !usable.empty() && usable != online) keep_cpus(usable, machine);
  limit_cpu_count(cpuset.size(), machine);
}

void limit_to_quota(std::uint64_t millicores, MachineInfo& machine) {
  if (millicores >= machine.num_cores.value_or(0) * 1000) return;
  machine.cpu_millicores = std::max<std::uint64_t>(millicores, 1);
  limit_cpu_count((*machine.cpu_millicores + 999) / 1000, machine);
}

void limit_to_memory_nodes(const CpuSet& ids, MachineInfo& machine) {
  if (!machine.topology || !machine.memory_capacity) return;
  const auto is_allowed = [&](const NumaNode& node) {
    return std::ranges::binary_search(ids, node.id);
  };
  std::uint64_t kept = 0;
  std::uint64_t lost = 0;
  for (const NumaNode& node : *machine.topology) (is_allowed(node) ? kept : lost) += node.memory;
  if (kept == 0 || lost == 0) return;

  for (NumaNode& node : *machine.topology) {
    if (is_allowed(node)) continue;
    node.memory = 0;
    for (HugePages& pool : node.hugepages) pool.num_pages = 0;
  }
  count_hugepages(machine);
  const std::uint64_t bytes = std::min(kept, *machine.memory_capacity);
  machine.memory_capacity = kept;
  resize_memory(bytes, machine);
}

// lxcfs narrows MemTotal, but leaves the NUMA nodes as the host has them.
void fit_nodes_to_memory(MachineInfo& machine) {
  if (!machine.topology || !machine.memory_capacity) return;
  std::uint64_t on_nodes = 0;
  for (const NumaNode& node : *machine.topology) on_nodes += node.memory;
  const std::uint64_t capacity = *machine.memory_capacity;
  if (on_nodes <= capacity + capacity / 100) return;
  machine.memory_capacity = on_nodes;
  resize_memory(capacity, machine);
}

void limit_hugepages(const HugePages& limit, MachineInfo& machine) {
  if (!machine.hugepages) return;
  for (HugePages& pool : *machine.hugepages) {
    if (pool.page_size_kib != limit.page_size_kib || pool.num_pages <= limit.num_pages) continue;
    pool.num_pages = limit.num_pages;
    share_hugepages(machine);
  }
}

}  // namespace

void apply_limits(const NodeLimits& limits, MachineInfo& machine) {
  const auto earlier_quota = std::exchange(machine.cpu_millicores, std::nullopt);
  if (limits.cpus && !limits.cpus->empty()) limit_to_cpuset(*limits.cpus, machine);
  if (limits.cpu_millicores) limit_to_quota(*limits.cpu_millicores, machine);
  if (earlier_quota && *earlier_quota < machine.cpu_millicores.value_or(UINT64_MAX)) {
    limit_to_quota(*earlier_quota, machine);
  }

  if (limits.memory_nodes) limit_to_memory_nodes(*limits.memory_nodes, machine);
  for (const HugePages& limit : limits.hugepages) limit_hugepages(limit, machine);
  if (limits.memory.value_or(0) > 0 && *limits.memory < machine.memory_capacity.value_or(0)) {
    resize_memory(*limits.memory, machine);
  }
  fit_nodes_to_memory(machine);
  if (limits.swap && machine.swap_capacity) {
    machine.swap_capacity = std::min(*machine.swap_capacity, *limits.swap);
  }
}

}  // namespace plimsoll::machine
