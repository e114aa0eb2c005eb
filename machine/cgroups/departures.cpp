#include "machine/cgroups/departures.hpp"

namespace plimsoll::machine {
namespace {

constexpr std::chrono::seconds longest_wait(2);

}  // namespace

void Departures::add(std::shared_ptr<const ContainerSpec> spec, Sample last, Instant now,
                     std::uint64_t later_kills) {
  waiting_.push_back({std::move(spec), std::move(last), now, later_kills});
}

void Departures::settle(SteadyTime now, bool with_ooms, UsageSink& sink,
                        const Successor& successor) {
  std::vector<Departure> departures = std::exchange(waiting_, {});
  for (Departure& each : departures) {
    const std::string& name = each.spec->name;
    const RuntimeEnding ending = names_a_container(name) ? runtimes_.ending(name) : RuntimeEnding();
    const std::optional<WallTime> succeeded = successor(name);
    if (ending.pending && now - each.time.steady < longest_wait && !succeeded) {
      waiting_.push_back(std::move(each));
      continue;
    }

    // Events are listed by time, and this one's end must come before its successor's start.
    each.time.wall = std::min(each.time.wall, succeeded.value_or(WallTime::max()));
    sink.record(each.spec, SteadyRun{each.time.steady});  // in case it was never sampled

    // The runtime tells only whether there was a kill, perhaps one that is counted already.
    Readings<Counter>& counters = each.last.counters;
    const std::uint64_t counted = counters.or_zero(Counter::oom_kills);
    const auto kills =
        std::max<std::uint64_t>(counted + each.later_kills, ending.oom_killed ? 1 : 0);
    if (with_ooms && kills > counted) {
      counters.set(Counter::oom_kills, kills);
      counters.set(Counter::ooms, std::max(kills, counters.or_zero(Counter::ooms)));
      each.last.time = each.time;
      sink.record(each.spec, each.last);
    }
    sink.end(name, {each.time, ending.exit_code});
    runtimes_.forget(name);
  }
}

}  // namespace plimsoll::machine
