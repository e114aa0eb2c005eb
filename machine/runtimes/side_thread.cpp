#include "machine/runtimes/side_thread.hpp"

namespace plimsoll::machine {

SideThread::SideThread(std::function<void(std::stop_token)> work) {
  std::promise<void> done;
  finished_ = done.get_future();
  thread_ = std::jthread(
      [work = std::move(work), done = std::move(done)](const std::stop_token& stop) mutable {
        work(stop);
        done.set_value();
      });
}

SideThread::~SideThread() {
  thread_.request_stop();
  if (finished_.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready) {
    thread_.detach();
  }
}

}  // namespace plimsoll::machine
