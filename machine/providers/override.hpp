#pragma once

#include <memory>
#include <string>

#include "machine/providers/provider.hpp"

namespace plimsoll::machine {

// Follows the file as it is edited. Throws DocumentError if it is missing or bad now.
std::unique_ptr<Provider> make_override_provider(const std::string& path);

}  // namespace plimsoll::machine
