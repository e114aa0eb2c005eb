#include "api/health_route.hpp"

namespace plimsoll::api {

Routes health_routes() {
  // The router refuses a route that rests on usage while the sampler is stalled.
  return {{.path = "/healthz",
           .handler = [](const Call&) { return whole(text_type, "ok"); },
           .basis = Basis::usage,
           .open = true}};
}

}  // namespace plimsoll::api
