#pragma once

#include <string>

#include "service/server/async.hpp"
#include "service/server/settings.hpp"

namespace plimsoll::service {

using Acceptor = asio::basic_socket_acceptor<asio::ip::tcp, Executor>;

// Throws std::runtime_error, naming the address and the cause.
Acceptor listen(const Executor& executor, const ServerSettings& settings);

// "HOST:PORT", as a client on this machine would write it in a URL.
std::string authority_of(const Acceptor& acceptor);

}  // namespace plimsoll::service
