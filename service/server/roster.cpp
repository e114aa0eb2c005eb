#include "service/server/roster.hpp"

#include <algorithm>

#include "service/server/limits.hpp"

namespace plimsoll::service {
namespace {

platform::SteadyTime now() { return std::chrono::steady_clock::now(); }

platform::Duration allowance(const Timeouts& timeouts, Phase phase) {
  switch (phase) {
    case Phase::idle:
      return timeouts.idle;
    case Phase::reading:
      return timeouts.read;
    case Phase::writing:
      return timeouts.write;
    case Phase::working:
      break;
  }
  return platform::Duration::max();
}

}  // namespace

Roster::Seat::Seat(Roster& roster, Socket socket)
    : roster_(roster),
      socket_(std::move(socket)),
      place_(roster.seats_.insert(roster.seats_.end(), this)),
      since_(now()) {
  ++roster_.bearers(burden_);
}

Roster::Seat::~Seat() {
  if (socket_.is_open()) leave();
}

void Roster::Seat::enter(Phase phase) {
  if (!socket_.is_open()) return;
  phase_ = phase;
  since_ = now();
  roster_.seats_.splice(roster_.seats_.end(), roster_.seats_, place_);
}

bool Roster::Seat::bear(Burden burden) {
  if (burden == burden_) return true;
  if (!socket_.is_open() || !roster_.make_room(burden)) return false;
  --roster_.bearers(std::exchange(burden_, burden));
  ++roster_.bearers(burden);
  return true;
}

void Roster::Seat::shed() {
  if (!socket_.is_open()) return;
  leave();
  ErrorCode error;
  // A reset frees what the kernel has queued, and cannot be taken for the end of a body.
  if (phase_ == Phase::writing) error = socket_.set_option(Socket::linger(true, 0), error);
  error = socket_.close(error);
}

void Roster::Seat::leave() {
  --roster_.bearers(burden_);
  roster_.seats_.erase(place_);
}

template <class Predicate>
void Roster::shed_if(Predicate is_due) {
  for (auto next = seats_.begin(); next != seats_.end();) {
    Seat& seat = **next++;
    if (is_due(seat)) seat.shed();
  }
}

void Roster::shed_overdue() {
  shed_if([this, time = now()](const Seat& seat) {
    return time - seat.since_ > allowance(timeouts_, seat.phase_);
  });
}

void Roster::shrink_to(std::size_t count) {
  for (auto next = seats_.begin(); next != seats_.end() && size() > count;) {
    Seat& seat = **next++;
    if (seat.phase_ == Phase::idle || seat.phase_ == Phase::reading) seat.shed();
  }
}

void Roster::drain() {
  draining_ = true;
  shed_if([](const Seat& seat) {
    ErrorCode error;
    return seat.phase_ == Phase::idle && seat.socket_.available(error) == 0;
  });
}

bool Roster::make_room(Burden burden) {
  if (burden == Burden::none) return true;
  const std::size_t limit = burden == Burden::transfer ? limits::transfers : limits::event_streams;
  if (bearers(burden) < limit) return true;
  const auto oldest = std::ranges::find_if(seats_, [burden](const Seat* seat) {
    return seat->burden_ == burden && seat->phase_ != Phase::working;
  });
  if (oldest == seats_.end() || now() - (*oldest)->since_ < limits::stall) return false;
  (*oldest)->shed();
  return true;
}

}  // namespace plimsoll::service
