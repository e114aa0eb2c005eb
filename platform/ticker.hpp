#pragma once

#include <functional>
#include <thread>

#include "platform/clock.hpp"

namespace plimsoll::platform {

// The first moment after `time` that is a whole number of intervals after `beat`.
constexpr SteadyTime beat_after(SteadyTime time, SteadyTime beat, Duration interval) {
  return beat + interval * ((time - beat) / interval + 1);
}

// Sleeps. False if it was cut short by `stop`.
bool pause(Duration span, const std::stop_token& stop);

// Calls `tick` on a thread of its own, once each `interval`, until it is destroyed. A slow tick
// does not shift the beat, and beats that it overran are skipped. An exception is logged.
class Ticker {
 public:
  Ticker(Duration interval, std::function<void()> tick);

 private:
  std::jthread thread_;
};

}  // namespace plimsoll::platform
