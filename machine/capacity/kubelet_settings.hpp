#pragma once

#include <optional>
#include <string>

namespace plimsoll::machine {

// The kubelet's flags as they were typed. Each replaces its counterpart in the file.
struct KubeletFlags {
  std::string config_file;
  std::optional<std::string> kube_reserved;
  std::optional<std::string> system_reserved;
  std::optional<std::string> eviction_hard;
  std::optional<std::string> reserved_cpus;
  std::optional<std::string> max_pods;
  std::optional<std::string> pods_per_core;
  std::string root_dir = "/var/lib/kubelet";
};

}  // namespace plimsoll::machine
