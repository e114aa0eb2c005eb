#pragma once

#include <array>
#include <string>
#include <string_view>

#include "service/server/async.hpp"
#include "service/server/roster.hpp"

namespace plimsoll::service {

// The bytes to and from one client.
class Channel {
 public:
  // Sent in one write, in this order.
  using Pieces = std::array<std::string_view, 3>;

  Channel(Roster& roster, Socket socket);

  Roster::Seat& seat() { return seat_; }

  // Waits for bytes, and appends them to `input`. False when the client has gone.
  Task<bool> receive(std::string& input);

  // Throws boost::system::system_error when the client has gone.
  Task<> send(Pieces pieces);

  // Never waits, and discards whatever the client has sent.
  bool has_left();

  // Says that nothing more will be sent.
  void finish();

  // Discards input until the client closes. To close on unread input would reset the connection,
  // and the client could lose the last response.
  Task<> linger();

  // Lets the other connections have their turn.
  Task<> pause(platform::Duration span = {});

 private:
  Roster::Seat seat_;
  std::array<char, 1024> block_{};
};

}  // namespace plimsoll::service
