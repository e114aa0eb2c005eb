#include "service/flags/server_flags.hpp"

namespace plimsoll::service {

std::vector<FlagGroup> server_flags(ServerSettings& settings) {
  return {{"Listening",
           {flag("listen_ip", "IP", settings.listen_ip, "Address to listen on; empty for all"),
            flag("port", settings.port, "Port to listen on; 0 picks a free one")}}};
}

}  // namespace plimsoll::service
