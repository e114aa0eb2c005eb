#include <fmt/format.h>

#include <cstdlib>

#include "service/assembly.hpp"
#include "service/commands/commands.hpp"
#include "service/server/server.hpp"

namespace plimsoll::service {

void serve(const Options& options) {
  Assembly assembly(options);
  assembly.node.start();
  run_server(options.server, assembly.node_name, assembly.router, [&](const std::string& url) {
    fmt::print("Serving on {}{}\n", url, options.base_prefix);
    std::fflush(stdout);
  });
  // A sampler that is stuck in the kernel could never be joined.
  if (assembly.node.stalled()) std::_Exit(0);
}

}  // namespace plimsoll::service
