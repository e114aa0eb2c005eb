#pragma once

#include "machine/documents/document.hpp"
#include "machine/scenario/pattern.hpp"

namespace plimsoll::machine {

// The furthest that a scenario's times, and its clock, may be from its beginning.
inline constexpr Seconds longest_scenario_span = std::chrono::hours(24) * 3650;

inline constexpr std::uint64_t largest_byte_amount = std::uint64_t{256} << 40;

// Whole seconds, in Go's spelling with days added: "90s", "-1h30m", "7d".
Seconds read_offset(const DocumentNode& node);

// The same, but not negative.
Seconds read_span(const DocumentNode& node);

using AmountReader = std::uint64_t (*)(const DocumentNode&);

// These refuse amounts so large that sums of them could overflow.
std::uint64_t read_cpu_amount(const DocumentNode& node);
std::uint64_t read_byte_amount(const DocumentNode& node);

// One amount, or a map with one of the keys steps, ramp, wave and noise.
Pattern read_pattern(const DocumentNode& node, AmountReader read_amount);

}  // namespace plimsoll::machine
