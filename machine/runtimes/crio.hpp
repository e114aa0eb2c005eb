#pragma once

#include <memory>

#include "machine/runtimes/runtime.hpp"

namespace plimsoll::machine {

// CRI-O, known from its state on disk.
std::unique_ptr<Runtime> make_crio(const HostSettings& settings);

}  // namespace plimsoll::machine
