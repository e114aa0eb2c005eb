#pragma once

#include "api/snapshot/answer.hpp"

namespace plimsoll::api {

// Sets a scenario's `uptime` and `containers`. The node's files are those on `main_device`.
void describe_containers(const Get& get, std::string_view main_device,
                         boost::json::object& scenario);

}  // namespace plimsoll::api
