#pragma once

#include "api/route.hpp"
#include "machine/node.hpp"
#include "machine/usage/metric_groups.hpp"

namespace plimsoll::api {

// cAdvisor's REST API, v1.0 to v2.1, and /validate. The node must outlive the routes.
Routes cadvisor_routes(machine::Node& node, machine::MetricGroups groups);

}  // namespace plimsoll::api
