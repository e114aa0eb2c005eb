#include "service/server/worker_pool.hpp"

#include <boost/asio/post.hpp>

#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace plimsoll::service {

struct WorkerPool::Job {
  std::function<void()> work;
  std::weak_ptr<Timer> waiter;  // locked on the I/O thread only
};

struct WorkerPool::Shared {
  Executor executor;
  Limits limits;
  std::mutex mutex;
  std::deque<Job> queue;
  std::size_t threads = 0;
  bool closed = false;  // the executor is gone

  void work_off_queue() {
    std::unique_lock lock(mutex);
    while (!closed && !queue.empty()) {
      Job job = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      std::exchange(job.work, nullptr)();  // what it holds is let go of outside the lock
      lock.lock();
      if (closed) break;
      asio::post(executor, [waiter = job.waiter] {
        if (const auto timer = waiter.lock()) timer->cancel();
      });
    }
    --threads;
  }

  static bool submit(const std::shared_ptr<Shared>& self, Job job) {
    const std::scoped_lock lock(self->mutex);
    std::erase_if(self->queue, [](const Job& queued) { return queued.waiter.expired(); });
    if (self->queue.size() >= self->limits.queue) return false;
    if (self->threads < self->limits.threads) {
      std::thread([self] { self->work_off_queue(); }).detach();
      ++self->threads;
    }
    self->queue.push_back(std::move(job));
    return true;
  }
};

WorkerPool::WorkerPool(const Executor& executor, const Limits& limits)
    : shared_(new Shared{.executor = executor, .limits = limits}) {}

WorkerPool::~WorkerPool() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->closed = true;
  shared_->queue.clear();
}

Task<bool> WorkerPool::finish(std::function<void()> work) {
  const auto timer = std::make_shared<Timer>(shared_->executor, shared_->limits.deadline);
  if (!Shared::submit(shared_, {std::move(work), timer})) co_return false;
  ErrorCode error;
  co_await timer->async_wait(or_set(error));
  co_return error == asio::error::operation_aborted;
}

}  // namespace plimsoll::service
