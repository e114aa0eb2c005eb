#include "machine/cgroups/container_probe.hpp"

#include <fmt/format.h>

#include "machine/cgroups/limits.hpp"
#include "machine/kernel/task_usage.hpp"
#include "machine/usage/root_limits.hpp"

namespace plimsoll::machine {
namespace {

using enum Counter;

// The kernel gathers memory statistics and pressure averages every two seconds.
constexpr std::chrono::seconds settling_time(5);

}  // namespace

ContainerProbe::ContainerProbe(std::string name, WallTime created)
    : spec_(std::make_shared<const ContainerSpec>(ContainerSpec{std::move(name), created})) {}

bool ContainerProbe::learn(std::shared_ptr<const RuntimeFacts> facts) {
  if (facts == facts_) return false;
  const auto essence = [](const RuntimeFacts& of) {
    return std::tuple(of.identity.get(), of.pid, of.owns_network, of.cpu_shares,
                      of.disk.has_value());
  };
  const bool matters = !facts || !facts_ || essence(*facts) != essence(*facts_);
  facts_ = std::move(facts);
  return matters;
}

void ContainerProbe::read_spec(CgroupFiles& files, const Machine& machine) {
  ContainerLimits limits = spec_->limits;
  if (files.thorough()) {
    auto read = read_container_limits(files, facts_ ? facts_->cpu_shares : std::nullopt);
    if (!files.starved()) limits = std::move(read);
  }
  if (is_root()) follow_machine(machine.info, limits);
  auto identity = facts_ ? facts_->identity : nullptr;
  if (limits == spec_->limits && identity == spec_->identity) return;
  spec_ = std::make_shared<const ContainerSpec>(
      ContainerSpec{spec_->name, spec_->created, std::move(limits), std::move(identity)});
}

void ContainerProbe::read_usage(CgroupFiles& files, const Round& round, const Movement& above,
                                bool is_leaf) {
  const bool awake = read_cpu_and_memory(files, round);
  const auto is_due = [&](MetricGroup group, bool moved_above) {
    return round.groups.has(group) && (files.thorough() || (awake && moved_above));
  };
  movement_.io =
      is_due(MetricGroup::disk_io, above.io) && io_.read(files, round.storage, sample_.disks);
  movement_.memory_events = is_due(MetricGroup::memory, above.memory_events) &&
                            memory_.read_events(files, sample_.counters);
  if (round.groups.has(MetricGroup::pressure)) {
    movement_.stalls = pressure_.read(files, awake ? above.stalls : Resources(), sample_.pressure);
  }
  read_network(files, round);
  if (round.groups.has(MetricGroup::disk)) read_filesystems(files, round);
  if (awake) read_optional_groups(files, round, is_leaf);
  if (!round.groups.has(MetricGroup::process)) count_pod_processes(files, awake);
}

// False for a container that is asleep: for some time now it has not run, its memory has not
// moved, and it has nothing left to write.
bool ContainerProbe::read_cpu_and_memory(CgroupFiles& files, const Round& round) {
  Readings<Counter>& counters = sample_.counters;
  const bool ran = cpu_.read_total(files, round.groups, sample_);
  bool moved = memory_.read_usage(files, counters);
  if (ran || moved || counters.or_zero(memory_dirty) + counters.or_zero(memory_writeback) > 0) {
    last_active_ = sample_.time.steady;
  }
  if (!files.thorough() && !is_root() && last_read_ - last_active_ >= settling_time) return false;
  last_read_ = sample_.time.steady;

  if (round.groups.has(MetricGroup::cpu)) {
    cpu_.read_details(files, ran, spec_->limits.cpu_quota_us.has_value(), counters);
  }
  moved |= memory_.read_breakdown(files, counters);
  if (moved && round.groups.has(MetricGroup::memory)) {
    const bool machine_swaps = round.machine.hardware.swap_capacity != 0;
    memory_.read_details(files, spec_->limits.memory, machine_swaps, counters);
  }
  if (is_root()) read_from_system(round);
  return true;
}

void ContainerProbe::read_from_system(const Round& round) {
  Readings<Counter>& counters = sample_.counters;
  if (!counters.has(cpu_total)) {
    round.system.read_cpu(round.reader, round.groups.has(MetricGroup::per_cpu), sample_);
  }
  if (!memory_.is_counted()) {
    round.system.read_memory(round.reader, counters);
  } else if (!memory_.has_usage() && round.groups.has(MetricGroup::memory)) {
    counters.set(memory_swap, round.system.swap_used(round.reader));
  }
}

// Only a namespace's owner shows it, so a pod's is read once.
void ContainerProbe::read_network(const CgroupFiles& files, const Round& round) {
  if (files.thorough()) {
    network_.release();
    network_folder_.clear();
    if (is_root()) {
      // Where other users' processes are hidden, our own namespace is the best there is.
      network_folder_ = round.reader.root().status("/proc/1/net") ? "/proc/1/net" : "/proc/net";
    } else if (facts_ && facts_->pid && facts_->owns_network) {
      network_folder_ = fmt::format("/proc/{}/net", *facts_->pid);
    }
  }
  network_.read(round.reader, network_folder_, round.groups, sample_);
}

void ContainerProbe::read_filesystems(const CgroupFiles& files, const Round& round) {
  if (is_root()) {
    sample_.filesystems = round.storage.filesystems();
    return;
  }
  const DiskFootprint* disk = facts_ && facts_->disk ? &*facts_->disk : nullptr;
  if (disk && (files.thorough() || layer_device_.empty())) {
    const Filesystem* holder = filesystem_holding(round.machine.hardware, disk->folder);
    layer_device_ = holder ? holder->device : "";
  }
  sample_.counters.set(log_bytes, disk ? disk->log_bytes : std::nullopt);
  sample_.counters.set(log_inodes, disk ? disk->log_inodes : std::nullopt);

  const auto* device = disk ? find_row(round.storage.filesystems(), layer_device_) : nullptr;
  sample_.filesystems.resize(device ? 1 : 0);
  if (!device) return;
  auto& [name, readings] = sample_.filesystems.front();
  name = layer_device_;
  readings = *device;
  readings.set(FilesystemField::base_usage, disk->layer_bytes);
  readings.set(FilesystemField::usage, disk->layer_bytes + disk->log_bytes.value_or(0));
  readings.set(FilesystemField::inodes_used, disk->layer_inodes);
}

// The kubelet's summary has this count whatever the groups. Listing is costly, so it is done
// seldom.
void ContainerProbe::count_pod_processes(CgroupFiles& files, bool awake) {
  if (!spec_->identity || !spec_->identity->pod) return;
  if (files.thorough() || (awake && sample_.time.steady >= next_count_)) {
    next_count_ = sample_.time.steady + settling_time - std::chrono::seconds(1);
    const auto ids = files.text_if_present({Controller::memory, "cgroup.procs", "cgroup.procs"});
    process_count_ = ids ? std::optional(std::ranges::count(*ids, '\n')) : std::nullopt;
  }
  sample_.counters.set(processes, process_count_);
}

void ContainerProbe::read_optional_groups(CgroupFiles& files, const Round& round, bool is_leaf) {
  Readings<Counter>& counters = sample_.counters;
  if (round.groups.has(MetricGroup::memory_numa)) read_numa_usage(files, is_leaf, sample_.numa);
  if (round.groups.has(MetricGroup::hugetlb)) {
    read_hugetlb_usage(files, round.machine.hardware, sample_.hugetlb);
  }
  if (round.groups.has(MetricGroup::cpuset) && files.thorough()) {
    counters.set(cpuset_memory_migrate, files.limit({Controller::cpuset, "cpuset.memory_migrate"}));
  }
  if (round.groups.has(MetricGroup::process)) {
    auto count = platform::parse_integer(
        files.text({Controller::pids, "pids.current", "pids.current"}, threads_));
    if (!count && is_root()) count = round.system.task_count(round.reader);
    counters.set(threads, count);
    const std::optional<int> pid = facts_ ? facts_->pid : std::nullopt;
    read_open_file_limits(round.reader, is_root() ? 1 : pid, counters);
  }
}

}  // namespace plimsoll::machine
