#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a cgroup's name tells of the container in it.
namespace plimsoll::machine {

enum class RuntimeKind { docker, podman, containerd, crio, pod_logs };

// Empty unless the name has the form that a runtime gives to a container's cgroup.
std::string_view container_id(std::string_view cgroup);

// The runtimes that may have made the cgroup. If two claim it, the earlier one knows more.
std::vector<RuntimeKind> possible_runtimes(std::string_view cgroup);

// The UID of the pod whose cgroup is the parent of this one.
std::optional<std::string> pod_uid(std::string_view cgroup);

// The id of the user whose systemd slice holds the cgroup, as it does a rootless container's.
std::optional<unsigned> slice_owner(std::string_view cgroup);

}  // namespace plimsoll::machine
