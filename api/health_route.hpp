#pragma once

#include "api/route.hpp"

namespace plimsoll::api {

Routes health_routes();

}  // namespace plimsoll::api
