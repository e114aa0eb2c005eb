#pragma once

#include "service/flags/flag.hpp"
#include "service/server/settings.hpp"

namespace plimsoll::service {

std::vector<FlagGroup> server_flags(ServerSettings& settings);

}  // namespace plimsoll::service
