#include "platform/ticker.hpp"

#include <condition_variable>
#include <mutex>

#include "platform/log.hpp"

namespace plimsoll::platform {
namespace {

void run(const std::stop_token& stop, Duration interval, const std::function<void()>& tick) {
  for (SteadyTime beat = std::chrono::steady_clock::now();;) {
    const SteadyTime now = std::chrono::steady_clock::now();
    beat = beat_after(now, beat, interval);
    if (!pause(beat - now, stop)) return;
    try {
      tick();
    } catch (const std::exception& error) {
      log_warning_once(error.what());
    }
  }
}

}  // namespace

bool pause(Duration span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, span,
                                                 [&] { return stop.stop_requested(); });
}

Ticker::Ticker(Duration interval, std::function<void()> tick)
    : thread_(run, interval, std::move(tick)) {}

}  // namespace plimsoll::platform
