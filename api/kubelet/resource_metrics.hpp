#pragma once

#include "api/route.hpp"

namespace plimsoll::api {

// The kubelet's /metrics/resource, which metrics-server scrapes.
std::function<Response(const Call&)> resource_metrics();

}  // namespace plimsoll::api
