#pragma once

#include <functional>
#include <string>

#include "api/router.hpp"
#include "service/server/settings.hpp"

namespace plimsoll::service {

// Serves until the process is asked to stop, and then finishes the requests under way. Calls
// `on_ready` with its URL once it accepts connections. Throws std::runtime_error if it cannot
// start.
void run_server(const ServerSettings& settings, const std::string& node_name, api::Router& router,
                const std::function<void(const std::string& url)>& on_ready);

// Does what SIGTERM does, from any thread. If no server runs yet, the next one stops once ready.
void request_server_stop();

}  // namespace plimsoll::service
