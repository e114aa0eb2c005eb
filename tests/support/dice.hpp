#pragma once

#include <cstdint>
#include <random>

namespace plimsoll::tests {

// For property tests. A seed gives the same numbers with any standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t between(std::uint64_t least, std::uint64_t most) {
    return least + engine_() % (most - least + 1);
  }
  bool one_in(std::uint64_t chances) { return between(1, chances) == 1; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace plimsoll::tests
