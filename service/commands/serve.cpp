#include <fmt/format.h>

#include <cstdlib>

#include "platform/log_sink.hpp"
#include "service/assembly.hpp"
#include "service/commands/commands.hpp"
#include "service/server/server.hpp"

namespace plimsoll::service {

void serve(const Options& options, const std::function<void()>& on_serving) {
  Assembly assembly(options);
  assembly.node.start();
  run_server(options.server, assembly.node_name, assembly.router, [&](const std::string& url) {
    platform::announce(fmt::format("Serving on {}{}", url, options.base_prefix));
    on_serving();
  });
  // A sampler that is stuck in the kernel could never be joined.
  if (assembly.node.stalled()) std::_Exit(0);
}

}  // namespace plimsoll::service
