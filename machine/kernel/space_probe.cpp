#include "machine/kernel/space_probe.hpp"

#include <algorithm>
#include <condition_variable>
#include <thread>

namespace plimsoll::machine {

// Probes that threads take in turn. One thread is enough until it gets stuck.
class SpaceProbe::Batch {
 public:
  explicit Batch(std::vector<std::shared_ptr<SpaceProbe>> probes) : probes_(std::move(probes)) {}

  static void supervise(const std::shared_ptr<Batch>& batch, Duration patience) {
    constexpr Duration stuck_after = std::chrono::milliseconds(1);
    const SteadyTime deadline = std::chrono::steady_clock::now() + patience;
    const std::size_t count = batch->probes_.size();
    const auto all_answered = [&] { return batch->answered_ == count; };

    std::unique_lock lock(batch->mutex_);
    std::size_t threads = 0;
    for (std::size_t answered = 0; batch->taken_ < count;) {
      const bool all_stuck = batch->answered_ == answered && batch->taken_ - answered == threads;
      // Doubling gets past hundreds of hung mounts in a few steps.
      const std::size_t more = all_stuck ? std::min(threads + 1, count - batch->taken_) : 0;
      for (std::size_t i = 0; i < more; ++i, ++threads) {
        std::thread([batch] { batch->work(); }).detach();
      }
      answered = batch->answered_;
      batch->finished_.wait_for(lock, stuck_after, all_answered);
    }
    batch->finished_.wait_until(lock, deadline, all_answered);
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (taken_ < probes_.size()) {
      SpaceProbe& probe = *probes_[taken_++];
      lock.unlock();
      probe.measure();
      lock.lock();
      if (++answered_ == probes_.size()) finished_.notify_one();
    }
  }

  std::vector<std::shared_ptr<SpaceProbe>> probes_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::size_t taken_ = 0;
  std::size_t answered_ = 0;
};

std::optional<SpaceProbe::Answer> SpaceProbe::answer(Duration patience) const {
  const std::scoped_lock lock(mutex_);
  const bool hung = pending_since_ && std::chrono::steady_clock::now() - *pending_since_ > patience;
  return hung ? std::nullopt : answer_;
}

void SpaceProbe::run(const std::vector<std::shared_ptr<SpaceProbe>>& probes, Duration patience) {
  std::vector<std::shared_ptr<SpaceProbe>> idle;
  std::ranges::copy_if(probes, std::back_inserter(idle),
                       [](const auto& probe) { return !probe->is_pending(); });
  Batch::supervise(std::make_shared<Batch>(std::move(idle)), patience);
}

bool SpaceProbe::is_pending() const {
  const std::scoped_lock lock(mutex_);
  return pending_since_.has_value();
}

void SpaceProbe::measure() {
  std::unique_lock lock(mutex_);
  if (pending_since_) return;
  pending_since_ = std::chrono::steady_clock::now();
  lock.unlock();
  const Answer answered = measure_();
  lock.lock();
  answer_ = answered;
  pending_since_.reset();
}

}  // namespace plimsoll::machine
