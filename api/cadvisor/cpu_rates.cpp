#include "api/cadvisor/cpu_rates.hpp"

namespace plimsoll::api::cadvisor {

void CpuRates::write(JsonWriter& json, const machine::Sample& sample) {
  using enum machine::Counter;
  const platform::Duration elapsed = sample.time.steady - time_;
  const auto nanocores = [elapsed](std::optional<std::uint64_t> before,
                                   std::optional<std::uint64_t> after) {
    constexpr double ceiling = 1e19;  // keeps the cast defined after a wild jump of the counter
    const double rate = machine::rate(before, after, elapsed).value_or(0);
    return static_cast<std::uint64_t>(std::min(rate, ceiling));
  };
  const auto& now = sample.counters;

  if (machine::rate(counters_[cpu_total], now[cpu_total], elapsed)) {
    json.begin_object("cpu_inst").begin_object("usage");
    json.field("total", nanocores(counters_[cpu_total], now[cpu_total]));
    if (!per_cpu_.empty() && per_cpu_.size() == sample.per_cpu.size()) {
      json.begin_array("per_cpu_usage");
      for (std::size_t cpu = 0; cpu < per_cpu_.size(); ++cpu) {
        json.value(nanocores(per_cpu_[cpu], sample.per_cpu[cpu]));
      }
      json.end_array();
    }
    json.field("user", nanocores(counters_[cpu_user], now[cpu_user]));
    json.field("system", nanocores(counters_[cpu_system], now[cpu_system]));
    json.end_object().end_object();
  }
  time_ = sample.time.steady;
  counters_ = now;
  per_cpu_ = sample.per_cpu;
}

}  // namespace plimsoll::api::cadvisor
