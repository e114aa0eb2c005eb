#pragma once

#include <deque>
#include <map>

#include "machine/node_view.hpp"
#include "machine/usage/events.hpp"
#include "machine/usage/summarizer.hpp"

namespace plimsoll::machine {

// Turns what a source finds into each container's history, summaries and events.
class Ledger final : public UsageSink {
 public:
  Ledger(Duration interval, Duration history, EventLog& events)
      : interval_(interval), history_(history), events_(events) {}

  void begin_round(SteadyTime now) { round_time_ = now; }

  void record(const std::shared_ptr<const ContainerSpec>& spec, const Sample& sample) override;
  void record(const std::shared_ptr<const ContainerSpec>& spec, const SteadyRun& run) override;
  void end(std::string_view name, const Ending& ending) override;
  void clear() override;

  // Fills in the view's containers, as of the view's time.
  void publish(NodeView& view);

 private:
  struct Account {
    Summarizer summarizer;
    std::shared_ptr<Container> container = std::make_shared<Container>();
    bool published = false;  // a view may hold `container`, so it must not change any more
    std::optional<std::uint64_t> ooms;
    std::optional<std::uint64_t> oom_kills;
  };

  struct Departure {
    SteadyTime time;
    std::shared_ptr<const Container> container;
  };

  Account& open(const std::shared_ptr<const ContainerSpec>& spec, SteadyTime time);
  void note_growth(EventType type, std::optional<std::uint64_t> count,
                   std::optional<std::uint64_t>& known, const Container& container);

  Duration interval_;
  Duration history_;
  EventLog& events_;
  std::map<std::string, Account, std::less<>> accounts_;
  std::deque<Departure> oom_killed_;
  SteadyTime round_time_;
  bool watching_ = false;  // once the first round is over
};

}  // namespace plimsoll::machine
