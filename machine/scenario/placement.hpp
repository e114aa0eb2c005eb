#pragma once

#include "machine/scenario/container_entry.hpp"

namespace plimsoll::machine {

// One container: an entry, a replica of one, or the sandbox of a pod that lists none.
struct Placement {
  const ContainerEntry* entry = nullptr;  // for such a sandbox, the first of its pod
  std::string name;                       // in a pod, empty unless the file gives it
  std::string parent;
  std::optional<PodMembership> pod;  // with its uid
  bool implied = false;
};

// Finds each container's place in the cgroup tree, as a runtime and a kubelet would. Throws
// DocumentError.
std::vector<Placement> place_containers(const std::vector<ContainerEntry>& entries);

}  // namespace plimsoll::machine
