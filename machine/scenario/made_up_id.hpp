#pragma once

#include <string>
#include <string_view>

// Ids that look random, and that depend on `seed` alone.
namespace plimsoll::machine {

std::string made_up_hex(std::string_view seed, std::size_t digits);
std::string made_up_uuid(std::string_view seed);
std::string made_up_container_id(std::string_view seed);

}  // namespace plimsoll::machine
