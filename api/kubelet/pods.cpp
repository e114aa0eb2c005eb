#include "api/kubelet/pods.hpp"

#include <algorithm>
#include <span>

#include "machine/paths.hpp"

namespace plimsoll::api {
namespace {

using machine::Container;
using machine::PodMembership;
using machine::WallTime;

struct Member {
  const Container* container;
  const PodMembership* membership;
  WallTime started;
};

int compare_pods(const Member& first, const Member& second) {
  const int order = first.membership->pod.compare(second.membership->pod);
  if (order != 0) return order;
  return first.membership->pod_namespace.compare(second.membership->pod_namespace);
}

// By pod and by container, and then the newest first.
bool precedes(const Member& first, const Member& second) {
  int order = compare_pods(first, second);
  if (order == 0) order = first.membership->container.compare(second.membership->container);
  if (order != 0) return order < 0;
  if (first.started != second.started) return first.started > second.started;
  return first.container->name() < second.container->name();
}

// The members all have one pod name, but may be of several pods that had it in turn.
Pod assemble(const machine::NodeView& view, std::span<const Member> members) {
  const Member& newest = *std::ranges::max_element(members, {}, &Member::started);
  Pod pod{newest.membership, newest.container->spec->identity->runtime, newest.started};
  const std::string_view parent = machine::parent_of(newest.container->name());
  if (parent != "/") pod.cgroup = view.find(parent);

  pod.containers.reserve(members.size());
  const std::string* previous = nullptr;
  for (const Member& member : members) {
    const std::string& name = member.membership->container;
    if (member.membership->uid != pod.membership->uid) continue;
    pod.started = std::min(pod.started, member.started);
    if (previous != nullptr && *previous == name) continue;
    previous = &name;
    if (name.empty()) {
      pod.sandbox = member.container;
    } else {
      pod.containers.push_back(member.container);
    }
  }
  return pod;
}

}  // namespace

const PodMembership* membership_of(const Container& container) {
  const auto& identity = container.spec->identity;
  if (!identity || !identity->pod) return nullptr;
  const PodMembership& membership = *identity->pod;
  return membership.pod.empty() || membership.pod_namespace.empty() ? nullptr : &membership;
}

const PodMembership* pod_held_by(const machine::NodeView& view, const Container& cgroup) {
  if (cgroup.name() == "/") return nullptr;
  for (const auto& below : view.descendants(cgroup.name())) {
    const PodMembership* membership = membership_of(*below);
    if (membership != nullptr && machine::parent_of(below->name()) == cgroup.name()) {
      return membership;
    }
  }
  return nullptr;
}

std::vector<Pod> find_pods(const machine::NodeView& view) {
  std::vector<Member> members;
  members.reserve(view.containers.size());
  for (const auto& container : view.containers) {
    if (const PodMembership* membership = membership_of(*container)) {
      members.push_back({container.get(), membership,
                         start_time_of(*container).value_or(container->spec->created)});
    }
  }
  std::ranges::sort(members, precedes);

  std::vector<Pod> pods;
  for (auto first = members.begin(); first != members.end();) {
    const auto last = std::find_if(first + 1, members.end(), [&](const Member& member) {
      return compare_pods(*first, member) != 0;
    });
    pods.push_back(assemble(view, {first, last}));
    first = last;
  }
  return pods;
}

std::optional<WallTime> start_time_of(const Container& container) {
  const auto& identity = container.spec->identity;
  if (!identity) return std::nullopt;
  for (const auto& time : {identity->started, identity->created}) {
    if (time > WallTime()) return time;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> swap_limit_of(const Container& container) {
  const machine::ContainerLimits& limits = container.spec->limits;
  if (!limits.swap) return std::nullopt;
  if (machine::is_unlimited(*limits.swap)) return machine::unlimited;
  if (!limits.swap_includes_memory) return limits.swap;
  if (!limits.memory) return std::nullopt;
  return *limits.swap - std::min(*limits.swap, *limits.memory);
}

}  // namespace plimsoll::api
