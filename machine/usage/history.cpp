#include "machine/usage/history.hpp"

#include "machine/usage/sample_codec.hpp"

namespace plimsoll::machine {
namespace {

// Each block starts with a whole sample; longer ones would waste more on samples already expired.
constexpr std::size_t samples_per_block = 20;

}  // namespace

void History::append(const Sample& sample, Duration keep) {
  static const Sample blank;
  if (open_.size == samples_per_block) {
    // A copy has no spare capacity, and the open block keeps its own for reuse.
    sealed_.push_back(std::make_shared<const Block>(open_));
    open_.bytes.clear();
    open_.size = 0;
  }
  encode_difference(open_.size == 0 ? blank : latest_, sample, open_.bytes);
  ++open_.size;
  ++size_;
  open_.newest = sample.time.steady;
  latest_ = sample;

  horizon_ = sample.time.steady - keep;
  while (!sealed_.empty() && sealed_.front()->newest <= horizon_) {
    size_ -= sealed_.front()->size;
    sealed_.erase(sealed_.begin());
  }
}

// Visits the samples within the horizon, but for the first `skipped` of all that are stored.
template <class Visit>
void History::replay(std::size_t skipped, const Visit& visit) const {
  std::size_t index = 0;
  const auto replay_block = [&](const Block& block) {
    if (index + block.size <= skipped) {
      index += block.size;
      return;
    }
    Sample sample;
    const char* in = block.bytes.data();
    for (std::size_t i = 0; i < block.size; ++i, ++index) {
      apply_difference(in, sample);
      if (index >= skipped && sample.time.steady > horizon_) visit(sample);
    }
  };
  for (const auto& block : sealed_) replay_block(*block);
  replay_block(open_);
}

void History::for_each(const SampleRange& range,
                       const std::function<void(const Sample&)>& visit) const {
  if (empty() || range.count == 0) return;
  if (range.start == WallTime::min() && range.end == WallTime::max()) {
    if (range.count == 1) {
      visit(latest_);
    } else {
      replay(size_ - std::min(range.count, size_), visit);
    }
    return;
  }

  const auto in_range = [&](const Sample& sample) {
    return sample.time.wall >= range.start && sample.time.wall <= range.end;
  };
  std::size_t left = 0;
  replay(0, [&](const Sample& sample) { left += in_range(sample) ? 1 : 0; });
  replay(0, [&](const Sample& sample) {
    if (in_range(sample) && left-- <= range.count) visit(sample);
  });
}

}  // namespace plimsoll::machine
