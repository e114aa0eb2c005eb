#pragma once

#include "api/route.hpp"

namespace plimsoll::api {

// The kubelet's /metrics/resource, which metrics-server scrapes.
Response resource_metrics(const Call& call);

}  // namespace plimsoll::api
