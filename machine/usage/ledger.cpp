#include "machine/usage/ledger.hpp"

#include <utility>

namespace plimsoll::machine {
namespace {

// Three scrapes at Prometheus' default interval.
constexpr std::chrono::minutes oom_counter_life(3);
constexpr std::size_t most_oom_counters = 1000;
constexpr std::uint64_t most_events_per_sample = 100;

}  // namespace

Ledger::Account& Ledger::open(const std::shared_ptr<const ContainerSpec>& spec, SteadyTime time) {
  auto found = accounts_.find(spec->name);
  if (found == accounts_.end()) {
    found = accounts_.emplace(spec->name, Account{Summarizer(interval_)}).first;
    events_.add({EventType::creation, spec->name, spec->creation_time()}, time);
    // What a container went through before we watched makes no events, since it has no time.
    if (watching_) found->second.ooms = found->second.oom_kills = 0;
    std::erase_if(oom_killed_,
                  [&](const Departure& each) { return each.container->name() == spec->name; });
  }
  Account& account = found->second;
  if (std::exchange(account.published, false)) {
    account.container = std::make_shared<Container>(*account.container);
  }
  account.container->spec = spec;
  return account;
}

void Ledger::record(const std::shared_ptr<const ContainerSpec>& spec, const Sample& sample) {
  Account& account = open(spec, sample.time.steady);
  account.container->history.append(sample, history_);
  account.summarizer.add(sample);
  note_growth(EventType::oom, sample.counters[Counter::ooms], account.ooms, *account.container);
  note_growth(EventType::oom_kill, sample.counters[Counter::oom_kills], account.oom_kills,
              *account.container);
}

void Ledger::record(const std::shared_ptr<const ContainerSpec>& spec, const SteadyRun& run) {
  open(spec, run.first).summarizer.add(run, round_time_);
}

void Ledger::note_growth(EventType type, std::optional<std::uint64_t> count,
                         std::optional<std::uint64_t>& known, const Container& container) {
  if (!count) {
    known = known.value_or(0);  // so that a kill that only the runtime saw makes an event
    return;
  }
  const std::uint64_t growth = *count - std::min(*count, known.value_or(*count));
  known = count;
  const Instant time = container.latest().time;
  for (std::uint64_t i = 0; i < std::min(growth, most_events_per_sample); ++i) {
    events_.add({type, container.name(), time.wall}, time.steady);
  }
}

void Ledger::end(std::string_view name, const Ending& ending) {
  const auto found = accounts_.find(name);
  if (found == accounts_.end()) return;
  events_.add({EventType::deletion, found->first, ending.time.wall, ending.exit_code},
              ending.time.steady);
  if (found->second.oom_kills.value_or(0) > 0) {
    const Container& gone = *found->second.container;
    auto remains = std::make_shared<Container>(Container{.spec = gone.spec});
    remains->history.append(gone.latest(), history_);
    oom_killed_.push_back({ending.time.steady, std::move(remains)});
    if (oom_killed_.size() > most_oom_counters) oom_killed_.pop_front();
  }
  accounts_.erase(found);
}

void Ledger::clear() {
  accounts_.clear();
  oom_killed_.clear();
  watching_ = false;
  events_.clear();
}

void Ledger::publish(NodeView& view) {
  watching_ = true;
  view.containers.reserve(accounts_.size());
  for (auto& [name, account] : accounts_) {
    if (account.container->history.empty()) continue;
    if (!std::exchange(account.published, true)) {
      account.container->summary = account.summarizer.summary();
    }
    view.containers.push_back(account.container);
  }

  std::erase_if(oom_killed_, [&](const Departure& each) {
    return view.time.steady - each.time > oom_counter_life;
  });
  for (const Departure& each : oom_killed_) view.oom_killed.push_back(each.container);
  events_.expire(view.time.steady);
}

}  // namespace plimsoll::machine
