#pragma once

#include <memory>

#include "machine/runtimes/cgroup_names.hpp"
#include "machine/runtimes/runtime.hpp"

namespace plimsoll::machine {

// Docker or Podman, asked over Docker's API. With a `user`, it is that user's rootless daemon.
std::unique_ptr<Runtime> make_docker(const HostSettings& settings, RuntimeKind kind,
                                     std::optional<unsigned> user);

}  // namespace plimsoll::machine
