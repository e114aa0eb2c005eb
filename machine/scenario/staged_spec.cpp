#include "machine/scenario/staged_spec.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/container_id.hpp"
#include "machine/paths.hpp"
#include "machine/providers/resize.hpp"
#include "machine/scenario/made_up_id.hpp"
#include "machine/usage/sample.hpp"

namespace plimsoll::machine {
namespace {

constexpr std::uint64_t least_shares = 2;

// Docker restarts a container under its old id, and the kubelet makes a new one.
std::string id_of(const Placement& placement, std::uint64_t restarts) {
  const std::string& stated = placement.entry->identity->id;
  if (!stated.empty() && !placement.implied) return stated;
  if (is_container_id(leaf_of(placement.name))) return std::string(leaf_of(placement.name));
  if (!placement.name.empty()) return made_up_container_id(placement.name);
  return made_up_container_id(
      fmt::format("{}/{}/{}", placement.pod->uid, placement.pod->container, restarts));
}

void add_pod_labels(Identity& identity) {
  const PodMembership& pod = *identity.pod;
  identity.labels.emplace("io.kubernetes.pod.name", pod.pod);
  identity.labels.emplace("io.kubernetes.pod.namespace", pod.pod_namespace);
  identity.labels.emplace("io.kubernetes.pod.uid", pod.uid);
  if (!pod.container.empty())
    identity.labels.emplace("io.kubernetes.container.name", pod.container);
}

ContainerLimits limits_of(const Placement& placement, ContainerLimits limits) {
  if (placement.pod) limits.cpu_shares = least_shares;
  if (placement.implied) return limits;

  const ContainerEntry& entry = *placement.entry;
  auto requested = entry.requests.millicores;
  if (placement.pod && !requested) requested = entry.limits.millicores;
  if (requested) limits.cpu_shares = std::max(least_shares, *requested * 1024 / 1000);
  if (entry.limits.millicores) {
    limits.cpu_quota_us = *entry.limits.millicores * cfs_period.count() / 1000;
  }
  if (entry.limits.memory) limits.memory = entry.limits.memory;
  if (entry.requests.memory) limits.memory_reservation = entry.requests.memory;
  return limits;
}

}  // namespace

ContainerLimits default_limits(const MachineInfo& machine) {
  return {.cpu_shares = 1024,
          .cpu_period_us = cfs_period.count(),
          .cpu_list = format_cpu_list(listed_cpus(machine)),
          .memory = unlimited,
          .memory_reservation = 0,
          .swap = machine.os == OperatingSystem::windows ? std::nullopt : std::optional(unlimited)};
}

std::string staged_name(const Placement& placement, std::uint64_t restarts) {
  if (!placement.name.empty()) return placement.name;
  return fmt::format("{}/{}", placement.parent == "/" ? "" : placement.parent,
                     id_of(placement, restarts));
}

ContainerSpec staged_spec(const Placement& placement, const ContainerLimits& defaults,
                          WallTime begin, std::uint64_t restarts) {
  ContainerSpec spec{staged_name(placement, restarts), begin, limits_of(placement, defaults)};
  const std::optional<Identity>& stated = placement.entry->identity;
  if (!stated) return spec;

  Identity identity =
      placement.implied ? Identity{.runtime = stated->runtime, .image = "pause"} : *stated;
  identity.created = identity.started = begin;
  identity.set_restart_count(restarts);
  identity.pod = placement.pod;
  if (identity.pod) add_pod_labels(identity);
  identity.id = id_of(placement, restarts);
  if (identity.aliases.empty()) {
    const std::string leaf(leaf_of(spec.name));
    identity.aliases =
        leaf == identity.id ? std::vector{leaf, spec.name} : std::vector{leaf, identity.id};
  }
  spec.identity = std::make_shared<const Identity>(std::move(identity));
  return spec;
}

}  // namespace plimsoll::machine
