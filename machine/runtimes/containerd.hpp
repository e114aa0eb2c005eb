#pragma once

#include <memory>

#include "machine/runtimes/runtime.hpp"

namespace plimsoll::machine {

// containerd, known from its state on disk.
std::unique_ptr<Runtime> make_containerd(const HostSettings& settings);

}  // namespace plimsoll::machine
