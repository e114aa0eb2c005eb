#pragma once

#include <functional>
#include <thread>

#include "platform/clock.hpp"

namespace plimsoll::platform {

// Calls `tick` on a thread of its own, once each `interval`, until it is destroyed. A slow tick
// does not shift the beat, and beats that it overran are skipped. An exception is logged.
class Ticker {
 public:
  Ticker(Duration interval, std::function<void()> tick);

 private:
  std::jthread thread_;
};

}  // namespace plimsoll::platform
