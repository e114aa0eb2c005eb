#include "service/server/worker_pool.hpp"

#include <boost/asio/post.hpp>

#include <deque>
#include <future>
#include <mutex>
#include <thread>

namespace plimsoll::service {

struct WorkerPool::Job {
  std::packaged_task<api::Response()> work;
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
      job.work();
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

Task<api::Response> WorkerPool::run(std::function<api::Response()> work) {
  const auto timer = std::make_shared<Timer>(shared_->executor, shared_->limits.deadline);
  Job job{std::packaged_task<api::Response()>(std::move(work)), timer};
  std::future<api::Response> result = job.work.get_future();
  if (!Shared::submit(shared_, std::move(job))) co_return overloaded("too many slow requests");

  ErrorCode cancelled;
  co_await timer->async_wait(or_set(cancelled));
  co_return cancelled ? result.get() : overloaded("the answer took too long");
}

api::Response overloaded(std::string reason) {
  api::Response response = api::failure(503, std::move(reason));
  response.headers.emplace_back("Retry-After", "1");
  return response;
}

}  // namespace plimsoll::service
