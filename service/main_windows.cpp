#include "platform/launch_windows.hpp"
#include "service/program.hpp"
#include "service/server/server.hpp"

// NOLINTNEXTLINE(misc-use-internal-linkage): the entry point.
int wmain(int argc, wchar_t** argv) {
  using namespace plimsoll;
  return platform::launch({.run = service::run_program, .stop = service::request_server_stop}, argc,
                          argv);
}
