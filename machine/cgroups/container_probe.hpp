#pragma once

#include "machine/cgroups/cpu_usage.hpp"
#include "machine/cgroups/io_usage.hpp"
#include "machine/cgroups/memory_usage.hpp"
#include "machine/cgroups/pressure_usage.hpp"
#include "machine/kernel/network_usage.hpp"
#include "machine/kernel/system_usage.hpp"
#include "machine/runtimes/runtimes.hpp"

namespace plimsoll::machine {

// What the containers of one round have in common.
struct Round {
  FileReader& reader;
  SystemUsage& system;
  const StorageUsage& storage;
  const Machine& machine;
  MetricGroups groups;
};

// What may have moved in a cgroup during a round. Its counters include those of the cgroups below,
// so what stood still there need not be read for any of them.
struct Movement {
  bool io = true;
  bool memory_events = true;
  Resources stalls = Resources().set();
};

// Keeps one container's spec and sample up to date, with as few reads as that takes.
class ContainerProbe {
 public:
  ContainerProbe(std::string name, WallTime created);

  const std::shared_ptr<const ContainerSpec>& spec() const { return spec_; }
  Sample& sample() { return sample_; }
  const Movement& movement() const { return movement_; }

  // Takes what the runtime says. True if that calls for a thorough visit.
  bool learn(std::shared_ptr<const RuntimeFacts> facts);

  void read_spec(CgroupFiles& files, const Machine& machine);
  void read_usage(CgroupFiles& files, const Round& round, const Movement& above, bool is_leaf);

 private:
  bool is_root() const { return spec_->name == "/"; }
  bool read_cpu_and_memory(CgroupFiles& files, const Round& round);
  void read_from_system(const Round& round);
  void read_network(const CgroupFiles& files, const Round& round);
  void read_filesystems(const CgroupFiles& files, const Round& round);
  void count_pod_processes(CgroupFiles& files, bool awake);
  void read_optional_groups(CgroupFiles& files, const Round& round, bool is_leaf);

  std::shared_ptr<const ContainerSpec> spec_;
  std::shared_ptr<const RuntimeFacts> facts_;
  Sample sample_;
  Movement movement_;
  SteadyTime last_active_;
  SteadyTime last_read_;  // beyond its CPU time and memory usage
  SteadyTime next_count_;
  std::optional<std::uint64_t> process_count_;
  std::string network_folder_;
  std::string layer_device_;
  CpuUsage cpu_;
  MemoryUsage memory_;
  IoUsage io_;
  PressureUsage pressure_;
  NetworkUsage network_;
  FollowedFile threads_;
};

}  // namespace plimsoll::machine
