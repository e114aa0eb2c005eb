#include <algorithm>
#include <set>
#include <tuple>

#include "machine/providers/resize.hpp"

namespace plimsoll::machine {
namespace {

std::vector<const Core*> listed_cores(const MachineInfo& machine) {
  std::vector<const Core*> cores;
  if (!machine.topology) return cores;
  for (const NumaNode& node : *machine.topology) {
    for (const Core& core : node.cores) cores.push_back(&core);
  }
  return cores;
}

// The first `count` CPUs, core by core.
CpuSet first_cpus(const MachineInfo& machine, std::uint64_t count) {
  std::set<int> cpus;
  for (const Core* core : listed_cores(machine)) {
    for (const int cpu : core->threads) {
      if (cpus.size() < count) cpus.insert(cpu);
    }
  }
  return {cpus.begin(), cpus.end()};
}

std::optional<std::uint64_t> if_any(std::size_t count) {
  return count > 0 ? std::optional<std::uint64_t>(count) : std::nullopt;
}

// `part` as it would be if `whole` became `new_whole`: rounded up, and from 1 to `new_whole`.
std::uint64_t in_proportion(std::uint64_t part, std::uint64_t whole, std::uint64_t new_whole) {
  if (whole == 0) return new_whole;
  return std::clamp<std::uint64_t>((part * new_whole + whole - 1) / whole, 1, new_whole);
}

// The nodes that are to hold cores, emptied of those that they had.
std::vector<NumaNode*> vacate_nodes(std::vector<NumaNode>& topology) {
  std::vector<NumaNode*> homes;
  for (NumaNode& node : topology) {
    if (!node.cores.empty()) homes.push_back(&node);
    node.cores.clear();
  }
  if (homes.empty()) homes.push_back(&topology.front());
  return homes;
}

void drop_unused_caches(std::vector<NumaNode>& topology) {
  for (NumaNode& node : topology) {
    if (node.cores.empty()) node.caches.clear();
  }
}

}  // namespace

CpuSet listed_cpus(const MachineInfo& machine) { return first_cpus(machine, cpu_id_limit); }

void count_topology(MachineInfo& machine) {
  const CpuSet cpus = listed_cpus(machine);
  if (cpus.empty()) return;
  const auto cores = listed_cores(machine);
  std::set<std::tuple<std::string_view, std::string_view, int>> sockets;
  std::set<std::pair<std::string_view, std::string_view>> books;
  std::set<std::string_view> drawers;
  for (const Core* core : cores) {
    sockets.emplace(core->drawer_id, core->book_id, core->socket_id);
    if (!core->book_id.empty()) books.emplace(core->drawer_id, core->book_id);
    if (!core->drawer_id.empty()) drawers.emplace(core->drawer_id);
  }
  machine.num_cores = cpus.size();
  machine.num_physical_cores = cores.size();
  machine.num_sockets = sockets.size();
  machine.num_books = if_any(books.size());
  machine.num_drawers = if_any(drawers.size());
}

void keep_cpus(const CpuSet& cpus, MachineInfo& machine) {
  if (!machine.topology) return;
  for (NumaNode& node : *machine.topology) {
    for (Core& core : node.cores) {
      std::erase_if(core.threads, [&](int cpu) { return !std::ranges::binary_search(cpus, cpu); });
    }
    std::erase_if(node.cores, [](const Core& core) { return core.threads.empty(); });
  }
  drop_unused_caches(*machine.topology);
  count_topology(machine);
}

void resize_cpus(std::uint64_t count, MachineInfo& machine) {
  if (machine.num_cores == count) return;
  const CpuSet first = first_cpus(machine, count);
  if (first.size() == count) {
    keep_cpus(first, machine);
    return;
  }
  const std::uint64_t old_count = machine.num_cores.value_or(0);
  const std::uint64_t old_cores = machine.num_physical_cores.value_or(old_count);
  const std::uint64_t cores = in_proportion(old_cores, old_count, count);
  const std::uint64_t old_sockets = machine.num_sockets.value_or(1);
  machine.num_cores = count;
  if (machine.num_physical_cores) machine.num_physical_cores = cores;
  if (machine.num_sockets) {
    machine.num_sockets =
        std::clamp<std::uint64_t>(old_sockets, 1, in_proportion(old_sockets, old_cores, cores));
  }
  if (!first.empty()) lay_out_cores(machine);
}

void lay_out_cores(MachineInfo& machine) {
  const std::uint64_t threads = machine.num_cores.value_or(1);
  const std::uint64_t cores = machine.num_physical_cores.value_or(threads);
  const std::uint64_t sockets = machine.num_sockets.value_or(1);
  const auto old_cores = listed_cores(machine);
  const Core model = old_cores.empty() ? Core{} : *old_cores.front();
  if (!machine.topology || machine.topology->empty()) {
    machine.topology = {NumaNode{.distances = {10}}};
    share_hugepages(machine);
    share_memory(machine);
  }

  const std::vector<NumaNode*> homes = vacate_nodes(*machine.topology);
  for (std::uint64_t i = 0; i < cores; ++i) {
    Core& core =
        homes[static_cast<std::size_t>(i * homes.size() / cores)]->cores.emplace_back(model);
    core.id = static_cast<int>(i);
    core.socket_id = static_cast<int>(i * sockets / cores);
    core.threads.clear();
    for (std::uint64_t cpu = i * threads / cores; cpu < (i + 1) * threads / cores; ++cpu) {
      core.threads.push_back(static_cast<int>(cpu));
    }
    for (Cache& cache : core.caches) cache.id = core.id;
    for (Cache& cache : core.uncore_caches) cache.id = core.socket_id;
  }
  drop_unused_caches(*machine.topology);
  count_topology(machine);
}

}  // namespace plimsoll::machine
