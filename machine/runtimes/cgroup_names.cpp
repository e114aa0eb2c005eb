#include "machine/runtimes/cgroup_names.hpp"

#include <algorithm>
#include <array>

#include "machine/container_id.hpp"
#include "machine/paths.hpp"
#include "machine/runtimes/runtimes.hpp"
#include "platform/text.hpp"

namespace plimsoll::machine {
namespace {

using enum RuntimeKind;

struct Form {
  std::string_view prefix;
  std::optional<RuntimeKind> runtime;  // none where both Docker and containerd use the form
};

constexpr std::array forms{
    Form{"", std::nullopt},
    Form{"docker", std::nullopt},
    Form{"cri-containerd", containerd},
    Form{"nerdctl", containerd},
    Form{"crio", crio},
    Form{"libpod", podman},
    Form{"libpod-payload", podman},
};

struct ParsedName {
  std::string_view id;
  const Form* form = nullptr;
};

// The leaf is "ID", "PREFIX-ID" or "PREFIX-ID.scope". It is "SLICE:PREFIX:ID" where the kubelet
// uses the systemd driver and its runtime does not.
ParsedName parse(std::string_view cgroup) {
  std::string_view leaf = leaf_of(cgroup);
  if (leaf.ends_with(".scope")) leaf.remove_suffix(6);
  if (leaf.size() < container_id_length) return {};
  const std::string_view id = leaf.substr(leaf.size() - container_id_length);
  if (!is_container_id(id)) return {};

  std::string_view prefix = leaf.substr(0, leaf.size() - container_id_length);
  if (!prefix.empty()) {
    if (prefix.back() != '-' && prefix.back() != ':') return {};
    prefix.remove_suffix(1);
    prefix.remove_prefix(prefix.rfind(':') + 1);
  }
  for (const Form& form : forms) {
    if (form.prefix == prefix) return {id, &form};
  }
  return {};
}

}  // namespace

std::string_view container_id(std::string_view cgroup) { return parse(cgroup).id; }

std::vector<RuntimeKind> possible_runtimes(std::string_view cgroup) {
  const Form* form = parse(cgroup).form;
  if (!form) return {};
  if (form->runtime) return {*form->runtime};
  return {docker, containerd};
}

std::optional<std::string> pod_uid(std::string_view cgroup) {
  // "podUID", or with the systemd driver "kubepods-burstable-podUID.slice" and '_' for each '-'.
  std::string_view parent = leaf_of(parent_of(cgroup));
  if (parent.ends_with(".slice")) {
    parent.remove_suffix(6);
    parent.remove_prefix(parent.rfind('-') + 1);
  }
  if (!parent.starts_with("pod") || cgroup.find("kubepods") == std::string_view::npos) return {};
  std::string uid(parent.substr(3));
  std::ranges::replace(uid, '_', '-');
  return uid;
}

std::optional<unsigned> slice_owner(std::string_view cgroup) {
  constexpr std::string_view slices = "/user.slice/user-";
  if (!cgroup.starts_with(slices)) return std::nullopt;
  cgroup.remove_prefix(slices.size());
  return platform::parse_integer<unsigned>(platform::take_until(cgroup, '.'));
}

bool names_a_container(std::string_view cgroup) { return parse(cgroup).form != nullptr; }

bool is_runtime_plumbing(std::string_view cgroup) {
  return leaf_of(cgroup) == "container" && names_a_container(parent_of(cgroup));
}

}  // namespace plimsoll::machine
