#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>

#include "platform/clock.hpp"
#include "service/server/async.hpp"

namespace plimsoll::service {

// Runs work that may block, on threads that are started when needed and end when there is none.
// Nothing waits for a thread, so one that hangs costs its place in the pool and no more.
class WorkerPool {
 public:
  struct Limits {
    std::size_t threads = 0;
    std::size_t queue = 0;
    platform::Duration deadline{};  // counts the time in the queue too
  };

  WorkerPool(const Executor& executor, const Limits& limits);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  // Gives what `work` returns or throws, or nothing if the pool is full or the deadline passes.
  template <class T>
  Task<std::optional<T>> run(std::function<T()> work) {
    const auto task = std::make_shared<std::packaged_task<T()>>(std::move(work));
    std::future<T> result = task->get_future();
    std::function<void()> job = [task] { (*task)(); };
    if (!co_await finish(std::move(job))) co_return std::nullopt;
    co_return result.get();
  }

 private:
  Task<bool> finish(std::function<void()> work);

  struct Job;
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace plimsoll::service
