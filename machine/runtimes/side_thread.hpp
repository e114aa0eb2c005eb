#pragma once

#include <functional>
#include <future>
#include <stop_token>
#include <thread>

namespace plimsoll::machine {

// A thread for work that can hang in the kernel. Its destructor asks it to stop, and leaves it
// behind if it does not, so the work must share ownership of all that it touches.
class SideThread {
 public:
  explicit SideThread(std::function<void(std::stop_token)> work);
  ~SideThread();

 private:
  std::future<void> finished_;
  std::jthread thread_;
};

}  // namespace plimsoll::machine
