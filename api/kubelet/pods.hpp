#pragma once

#include <optional>
#include <vector>

#include "machine/node_view.hpp"

namespace plimsoll::api {

// It points into the view that it was found in.
struct Pod {
  const machine::PodMembership* membership = nullptr;  // of one of its containers
  std::string_view runtime;
  machine::WallTime started;
  const machine::Container* cgroup = nullptr;         // null if it is not sampled
  const machine::Container* sandbox = nullptr;        // null if there is none
  std::vector<const machine::Container*> containers;  // by name, without the sandbox
};

// Null for a container that is in no pod.
const machine::PodMembership* membership_of(const machine::Container& container);

// The pod whose own cgroup this is, or null.
const machine::PodMembership* pod_held_by(const machine::NodeView& view,
                                          const machine::Container& cgroup);

// By name and namespace. Of several pods, containers or sandboxes of one name, the newest is taken.
std::vector<Pod> find_pods(const machine::NodeView& view);

// As the runtime tells it.
std::optional<machine::WallTime> start_time_of(const machine::Container& container);

// Of swap alone, and `unlimited` where there is no limit.
std::optional<std::uint64_t> swap_limit_of(const machine::Container& container);

// The kubelet reports no swap on Windows.
inline bool reports_swap(const machine::NodeView& view) {
  return view.machine->info.os != machine::OperatingSystem::windows;
}

}  // namespace plimsoll::api
