#pragma once

#include <cstdint>
#include <string>

namespace plimsoll::service {

struct ServerSettings {
  std::string listen_ip = "127.0.0.1";  // empty for every interface
  std::uint16_t port = 8080;
};

}  // namespace plimsoll::service
