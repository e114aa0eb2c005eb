#pragma once

#include <array>
#include <optional>

#include "machine/scenario/pattern.hpp"

namespace plimsoll::machine {

// One T for each thing that a scenario can have a container use.
template <class T>
struct Measures {
  // Patterns give rates, in millicores and bytes a second. Usage is nanoseconds and bytes so far.
  T cpu{};
  T denied_cpu{};  // wanted beyond the limit
  T throttled{};   // 1 while CPU is denied; as usage, milliseconds
  T received{};
  T transmitted{};
  T read{};
  T written{};
  // Levels, in patterns and usage alike.
  T memory{};
  T stored{};
  T processes{};
};

struct Usage : Measures<std::uint64_t> {
  Usage& operator+=(const Usage& other);

  // With counters that were at zero at the time of `origin`.
  Usage since(const Usage& origin) const;
};

inline constexpr std::uint64_t cpu_nanoseconds_per_millicore_second = 1'000'000;

// What a container uses by itself. Its replicas share one.
struct Workload {
  Measures<Pattern> patterns;
  Duration start{};
  Duration stop = Duration::max();

  // Counters run from `start` to `stop`, across restarts. Levels are zero outside that span.
  Usage usage_at(Duration time) const;

  Pattern::Level level_at(const Pattern& pattern, Duration time) const;
  std::uint64_t integral(const Pattern& pattern, Duration from, Duration to,
                         std::uint64_t scale) const;

  // Holds usage down to the limits, and notes the CPU that is denied.
  void limit(std::optional<std::uint64_t> millicores, std::optional<std::uint64_t> memory);

  std::size_t step_count() const;
};

}  // namespace plimsoll::machine
