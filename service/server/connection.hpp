#pragma once

#include "api/router.hpp"
#include "service/server/async.hpp"
#include "service/server/roster.hpp"
#include "service/server/worker_pool.hpp"

namespace plimsoll::service {

// What all connections share.
struct Services {
  api::Router& router;
  Roster& roster;
  WorkerPool& deferred_work;
};

// Answers the client's requests in order, until either side closes.
Task<> serve_connection(Services services, Socket socket);

}  // namespace plimsoll::service
