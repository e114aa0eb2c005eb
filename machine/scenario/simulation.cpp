#include "machine/scenario/simulation.hpp"

#include <algorithm>
#include <utility>

#include "machine/paths.hpp"
#include "machine/scenario/sample_maker.hpp"

namespace plimsoll::machine {
namespace {

using namespace std::chrono_literals;

constexpr int oom_exit_code = 137;

// One round's walk of the cgroup tree. Children come first, since a parent is their sum.
class Narrator {
 public:
  Narrator(const Scenario& scenario, MetricGroups groups, const TickRange& round,
           std::optional<Tick> told, UsageSink& sink)
      : scenario_(scenario), groups_(groups), round_(round), told_(told), sink_(sink) {}

  // Adds the cgroup's usage to `parent`.
  void visit(const StagedCgroup& cgroup, Trace& parent) {
    Trace trace = own_trace(cgroup.workload.get());
    for (const std::size_t child : cgroup.children) visit(scenario_.cgroups[child], trace);
    parent += trace;
    if (cgroup.is_sandbox) {
      for (std::size_t i = 0; i < trace.samples.size(); ++i) {
        trace.samples[i].received = parent.samples[i].received;
        trace.samples[i].transmitted = parent.samples[i].transmitted;
      }
    }

    const Duration now = round_.time_of(round_.last);
    const Duration since = round_.time_of(told_.value_or(round_.first));
    auto life = std::ranges::upper_bound(cgroup.lives, since, {}, &Life::end);
    for (; life != cgroup.lives.end() && life->end <= now; ++life) tell_end(cgroup, *life);
    if (life != cgroup.lives.end() && life->begin <= now) tell_usage(cgroup, *life, trace);
  }

 private:
  // Replicas mostly follow one another, so remembering the last result shares the work.
  Trace own_trace(const Workload* workload) {
    if (workload == nullptr) return Trace(round_);
    if (std::exchange(traced_, workload) != workload) trace_.emplace(round_, *workload);
    return *trace_;
  }

  void tell_past(const Life& life, const Past& past, Tick first) {
    if (first >= round_.first_sample) return;
    const bool idle = past == Past{};  // as a sandbox is, between two replicas
    Runs& runs = idle ? idle_runs_ : busy_runs_;
    if (runs.first != first || runs.past != past) {
      runs = {first, past, runs_of(past, round_, first, scenario_.start.steady)};
    }
    for (const SteadyRun& run : runs.list) sink_.record(life.spec, run);
  }

  void tell_usage(const StagedCgroup& cgroup, const Life& life, const Trace& trace) {
    const Tick born = round_.first_tick_from(life.begin);
    Tick tick = std::max(born, round_.first);
    if (tick < round_.first_sample && (!told_ || born > *told_)) {
      // A life's first tick has no CPU rate, which a run cannot say.
      Sample sample{.time = scenario_.start + round_.time_of(tick)};
      sample.counters.set(Counter::memory_working_set, trace.past.memory.at(tick));
      sink_.record(life.spec, sample);
      ++tick;
    }
    tell_past(life, trace.past, tick);

    SampleMaker maker(scenario_, groups_, cgroup, life);
    for (tick = std::max(tick, round_.first_sample); tick <= round_.last; ++tick) {
      const Usage& usage = trace.samples[static_cast<std::size_t>(tick - round_.first_sample)];
      sink_.record(life.spec, maker.make(round_.time_of(tick), usage));
    }
  }

  // Nothing but events and the OOM counter outlasts a life, so its last moment is enough.
  void tell_end(const StagedCgroup& cgroup, const Life& life) {
    const Instant end = scenario_.start + life.end;
    if (life.oom_killed && groups_.has(MetricGroup::oom_event)) {
      SampleMaker maker(scenario_, groups_, cgroup, life);
      Sample& sample = maker.make(life.end, cgroup.workload->usage_at(life.end));
      sink_.record(life.spec, sample);
      sample.counters.set(Counter::ooms, 1);
      sample.counters.set(Counter::oom_kills, 1);
      sink_.record(life.spec, sample);
    } else {
      sink_.record(life.spec, SteadyRun{end.steady});
    }
    const std::optional exit_code = life.oom_killed ? oom_exit_code : 0;
    sink_.end(life.spec->name, {end, life.spec->identity ? exit_code : std::nullopt});
  }

  struct Runs {
    std::optional<Tick> first;
    Past past;
    std::vector<SteadyRun> list;
  };

  const Scenario& scenario_;
  MetricGroups groups_;
  TickRange round_;
  std::optional<Tick> told_;
  UsageSink& sink_;
  const Workload* traced_ = nullptr;
  std::optional<Trace> trace_;
  Runs idle_runs_;
  Runs busy_runs_;
};

std::vector<RuntimeStatus> runtimes_of(const Scenario& scenario) {
  std::vector<RuntimeStatus> runtimes{
      {"docker", true, "", "27.5.1", "1.47", "overlay2", "/var/lib/docker"},
      {"podman", true, "", "5.4.0", "1.41", "overlay", "/var/lib/containers/storage"},
      {"containerd", true, "", "2.0.2", "", "", "/var/lib/containerd"},
      {"crio", true, "", "1.32.0", "", "", "/var/lib/containers/storage"},
  };
  std::erase_if(runtimes, [&](const RuntimeStatus& runtime) {
    return std::ranges::none_of(scenario.cgroups, [&](const StagedCgroup& cgroup) {
      const auto& identity = cgroup.lives.front().spec->identity;
      return identity && identity->runtime == runtime.name;
    });
  });
  return runtimes;
}

// "registry/team/api:2" runs "api".
std::string command_of(const ContainerSpec& spec) {
  if (spec.name == "/") return "init";
  const bool has_image = spec.identity && !spec.identity->image.empty();
  const std::string_view leaf = leaf_of(has_image ? spec.identity->image : spec.name);
  return std::string(leaf.substr(0, leaf.find_first_of(":@.")));
}

}  // namespace

Simulation::Simulation(std::shared_ptr<const Scenario> scenario, const SamplingSettings& settings,
                       MetricGroups groups)
    : scenario_(std::move(scenario)),
      interval_(settings.interval),
      sampled_span_(std::max<Duration>(settings.history, 1min)),
      groups_(groups),
      status_{.kind = "scenario", .runtimes = runtimes_of(*scenario_)} {}

void Simulation::catch_up(SteadyTime now, UsageSink& sink) {
  TickRange round{interval_};
  round.last = floor_divide(now - scenario_->start.steady, interval_);
  if (told_ >= round.last) return;

  const Tick boot = round.first_tick_from(scenario_->cgroups.front().lives.front().begin);
  const Tick untold = told_ ? *told_ + 1 : boot;
  round.first_sample = std::max(untold, round.last - round.first_tick_from(sampled_span_));
  round.first = std::clamp(round.last - round.first_tick_from(24h), untold, round.first_sample);

  Trace node(round);
  Narrator(*scenario_, groups_, round, told_, sink).visit(scenario_->cgroups.front(), node);
  status_.task_count = node.samples.back().processes;
  told_ = round.last;
}

SourceStatus Simulation::status() const { return status_; }

std::vector<Process> staged_processes(const Scenario& scenario, SteadyTime now,
                                      std::string_view container) {
  const Duration time = now - scenario.start.steady;
  std::vector<Process> processes;
  int pid = 0;
  for (const StagedCgroup& cgroup : scenario.cgroups) {
    ++pid;
    const Life* life = cgroup.life_at(time);
    if (life == nullptr || !cgroup.workload) continue;
    if (container != "/" && container != life->spec->name) continue;
    const Usage usage =
        cgroup.workload->usage_at(time).since(cgroup.workload->usage_at(life->begin));
    processes.push_back({.pid = pid,
                         .parent_pid = pid == 1 ? 0 : 1,
                         .user = "root",
                         .command = command_of(*life->spec),
                         .status = "Ss",
                         .cgroup = life->spec->name,
                         .started = life->spec->created,
                         .cpu_time = Duration(usage.cpu),
                         .resident_bytes = usage.memory,
                         .virtual_bytes = usage.memory,
                         .descriptors = 3});
  }
  return processes;
}

}  // namespace plimsoll::machine
