#include "service/server/channel.hpp"

#include <boost/asio/post.hpp>

#include <algorithm>

#include "service/server/limits.hpp"

namespace plimsoll::service {
namespace {

using Buffers = std::array<asio::const_buffer, std::tuple_size_v<Channel::Pieces>>;

// Returns whether any bytes remain.
bool consume(Buffers& buffers, std::size_t count) {
  for (asio::const_buffer& buffer : buffers) {
    const std::size_t part = std::min(count, buffer.size());
    buffer += part;
    count -= part;
  }
  return asio::buffer_size(buffers) > 0;
}

}  // namespace

Channel::Channel(Roster& roster, Socket socket) : seat_(roster, std::move(socket)) {
  seat_.socket().non_blocking(true);
  seat_.socket().set_option(asio::ip::tcp::no_delay(true));
}

Task<bool> Channel::receive(std::string& input) {
  ErrorCode error;
  const std::size_t size =
      co_await seat_.socket().async_read_some(asio::buffer(block_), or_set(error));
  input.append(block_.data(), size);
  co_return !error;
}

Task<> Channel::send(Pieces pieces) {
  Buffers buffers;
  std::ranges::transform(pieces, buffers.begin(), [](auto piece) { return asio::buffer(piece); });
  ErrorCode error;
  if (!consume(buffers, seat_.socket().write_some(buffers, error))) co_return;

  // From here on the client keeps the response in memory.
  const Phase phase = seat_.phase();
  seat_.enter(Phase::writing);
  if (seat_.burden() == Burden::none && !seat_.bear(Burden::transfer)) seat_.shed();
  std::size_t progress = 0;
  for (bool more = true; more;) {
    const std::size_t size = co_await seat_.socket().async_write_some(buffers, or_throw);
    more = consume(buffers, size);
    progress += size;
    if (progress >= limits::batch_bytes) {
      progress = 0;
      seat_.enter(Phase::writing);
    }
  }
  seat_.enter(phase);
}

bool Channel::has_left() {
  ErrorCode error;
  seat_.socket().read_some(asio::buffer(block_), error);
  return error && error != asio::error::would_block;
}

void Channel::finish() {
  ErrorCode error;
  error = seat_.socket().shutdown(Socket::shutdown_send, error);
}

Task<> Channel::linger() {
  seat_.enter(Phase::reading);
  for (ErrorCode error; !error;) {
    co_await seat_.socket().async_read_some(asio::buffer(block_), or_set(error));
  }
}

Task<> Channel::pause(platform::Duration span) {
  if (span == platform::Duration::zero()) {
    co_await asio::post(seat_.socket().get_executor(), or_throw);
  } else {
    Timer timer(seat_.socket().get_executor(), span);
    co_await timer.async_wait(or_throw);
  }
}

}  // namespace plimsoll::service
