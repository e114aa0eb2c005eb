#pragma once

#include <boost/asio/awaitable.hpp>
#include <boost/asio/basic_waitable_timer.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <chrono>

namespace plimsoll::service {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

// Asio's default executor is type-erased, which every operation pays for.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Timer = asio::basic_waitable_timer<std::chrono::steady_clock,
                                         asio::wait_traits<std::chrono::steady_clock>, Executor>;

template <class T = void>
using Task = asio::awaitable<T, Executor>;

// Completion tokens: the first throws on failure, and the second reports it in `error`.
inline constexpr asio::use_awaitable_t<Executor> or_throw;
inline auto or_set(ErrorCode& error) { return asio::redirect_error(or_throw, error); }

}  // namespace plimsoll::service
