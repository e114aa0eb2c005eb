#include "machine/scenario/workload.hpp"

#include <algorithm>

namespace plimsoll::machine {
namespace {

using Patterns = Measures<Pattern>;

struct Measure {
  Pattern Patterns::* pattern;
  std::uint64_t Usage::* usage;
  std::uint64_t scale;  // of a rate's integral; 0 for a level
};

constexpr auto measures = std::to_array<Measure>({
    {&Patterns::cpu, &Usage::cpu, cpu_nanoseconds_per_millicore_second},
    {&Patterns::denied_cpu, &Usage::denied_cpu, cpu_nanoseconds_per_millicore_second},
    {&Patterns::throttled, &Usage::throttled, 1000},
    {&Patterns::received, &Usage::received, 1},
    {&Patterns::transmitted, &Usage::transmitted, 1},
    {&Patterns::read, &Usage::read, 1},
    {&Patterns::written, &Usage::written, 1},
    {&Patterns::memory, &Usage::memory, 0},
    {&Patterns::stored, &Usage::stored, 0},
    {&Patterns::processes, &Usage::processes, 0},
});

Pattern capped(const Pattern& pattern, std::uint64_t cap) {
  return pattern.mapped([cap](std::uint64_t value) { return std::min(value, cap); });
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  for (const Measure& measure : measures) this->*measure.usage += other.*measure.usage;
  return *this;
}

Usage Usage::since(const Usage& origin) const {
  Usage usage = *this;
  for (const Measure& measure : measures) {
    if (measure.scale > 0) usage.*measure.usage -= origin.*measure.usage;
  }
  return usage;
}

Usage Workload::usage_at(Duration time) const {
  Usage usage;
  for (const Measure& measure : measures) {
    const Pattern& pattern = patterns.*measure.pattern;
    usage.*measure.usage = measure.scale > 0 ? integral(pattern, start, time, measure.scale)
                                             : level_at(pattern, time).value;
  }
  return usage;
}

Pattern::Level Workload::level_at(const Pattern& pattern, Duration time) const {
  if (time < start) return {0, start};
  if (time >= stop) return {0, Duration::max()};
  const Pattern::Level level = pattern.at(time);
  return {level.value, std::min(level.until, stop)};
}

std::uint64_t Workload::integral(const Pattern& pattern, Duration from, Duration to,
                                 std::uint64_t scale) const {
  return pattern.integral(std::clamp(from, start, stop), std::clamp(to, start, stop), scale);
}

void Workload::limit(std::optional<std::uint64_t> millicores, std::optional<std::uint64_t> memory) {
  if (memory) patterns.memory = capped(patterns.memory, *memory);
  if (!millicores) return;
  patterns.denied_cpu = patterns.cpu.mapped(
      [&](std::uint64_t wanted) { return wanted - std::min(wanted, *millicores); });
  patterns.throttled = capped(patterns.denied_cpu, 1);
  patterns.cpu = capped(patterns.cpu, *millicores);
}

std::size_t Workload::step_count() const {
  std::size_t count = 0;
  for (const Measure& measure : measures) count += (patterns.*measure.pattern).step_count();
  return count;
}

}  // namespace plimsoll::machine
