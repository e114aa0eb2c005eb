#pragma once

#include <functional>
#include <memory>

#include "api/http.hpp"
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

  // Gives what `work` returns or throws, or a 503 if the pool is full or the deadline passes.
  Task<api::Response> run(std::function<api::Response()> work);

 private:
  struct Job;
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// A 503 that invites the client to try again shortly.
api::Response overloaded(std::string reason);

}  // namespace plimsoll::service
