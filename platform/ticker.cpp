#include "platform/ticker.hpp"

#include <condition_variable>
#include <mutex>

#include "platform/log.hpp"

namespace plimsoll::platform {
namespace {

void run(const std::stop_token& stop, Duration interval, const std::function<void()>& tick) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any stopped;
  for (SteadyTime beat = std::chrono::steady_clock::now();;) {
    beat += interval * ((std::chrono::steady_clock::now() - beat) / interval + 1);
    if (stopped.wait_until(lock, stop, beat, [&] { return stop.stop_requested(); })) return;
    try {
      tick();
    } catch (const std::exception& error) {
      log_warning_once(error.what());
    }
  }
}

}  // namespace

Ticker::Ticker(Duration interval, std::function<void()> tick)
    : thread_(run, interval, std::move(tick)) {}

}  // namespace plimsoll::platform
