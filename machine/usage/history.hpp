#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "machine/usage/sample.hpp"

namespace plimsoll::machine {

// The newest `count` of the samples taken from `start` to `end`, both included.
struct SampleRange {
  std::size_t count = std::numeric_limits<std::size_t>::max();
  WallTime start = WallTime::min();
  WallTime end = WallTime::max();
};

// A container's recent samples, each stored as its difference from the one before. Copies are cheap
// and independent, because they share only blocks that no longer change.
class History {
 public:
  // Also drops what is older than `keep`.
  void append(const Sample& sample, Duration keep);

  bool empty() const { return size_ == 0; }
  const Sample& latest() const { return latest_; }

  // Oldest first. The sample is valid during the call only.
  void for_each(const SampleRange& range, const std::function<void(const Sample&)>& visit) const;

 private:
  // Decodes without any other block.
  struct Block {
    std::string bytes;
    std::size_t size = 0;
    SteadyTime newest;
  };

  template <class Visit>
  void replay(std::size_t skipped, const Visit& visit) const;

  std::vector<std::shared_ptr<const Block>> sealed_;
  Block open_;
  Sample latest_;
  std::size_t size_ = 0;
  SteadyTime horizon_;  // blocks go whole, so the first may begin with samples from before this
};

}  // namespace plimsoll::machine
