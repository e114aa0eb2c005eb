#include "machine/runtimes/docker.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "machine/runtimes/docker_api.hpp"
#include "platform/text.hpp"
#include "platform/time_text.hpp"

namespace plimsoll::machine {
namespace {

using namespace std::chrono_literals;

// {"type":["container"],"event":["start","die","oom","rename","update","health_status"]}
constexpr std::string_view events_path =
    "/events?filters=%7B%22type%22:%5B%22container%22%5D,%22event%22:%5B%22start%22,%22die%22,"
    "%22oom%22,%22rename%22,%22update%22,%22health_status%22%5D%7D";
constexpr std::size_t event_size_limit = std::size_t{4} << 20;
constexpr Duration ending_lifetime = 10s;

class Docker final : public Runtime {
 public:
  Docker(const HostSettings& settings, RuntimeKind kind, std::optional<unsigned> user)
      : api_(settings, kind, user),
        root_(settings.root),
        is_podman_(kind == RuntimeKind::podman),
        is_rootless_(user.has_value()),
        measures_disks_(settings.metrics.has(MetricGroup::disk)),
        environment_(settings.runtimes.environment) {
    const auto& more = settings.runtimes.docker_environment;
    environment_.insert(environment_.end(), more.begin(), more.end());
  }

  std::string name() const override { return is_podman_ ? "podman" : "docker"; }
  bool seems_present() const override { return api_.seems_present(); }
  bool containers_change() const override { return true; }

  RuntimeStatus probe(const std::stop_token& stop) override {
    // A daemon that was away may be another version by now.
    if (std::exchange(status_.reachable, false)) {
      api_.get("/_ping", 5s, stop);
    } else {
      connect(stop);
    }
    status_.reachable = true;
    return status_;
  }

  std::optional<Description> describe(const std::string& cgroup, Duration patience,
                                      const std::stop_token& stop) override {
    const std::string id(container_id(cgroup));
    const auto container = inspect(id, patience, stop);
    if (!container) return std::nullopt;
    Description description{
        .identity = identify(id, *container),
        .pid = if_positive<int>(container->integer("/State/Pid")),
        .owns_network = !container->text("/HostConfig/NetworkMode").starts_with("container:"),
        .cpu_shares = if_positive<std::uint64_t>(container->integer("/HostConfig/CpuShares")),
        .storage = {.layer = container->text("/GraphDriver/Data/UpperDir")},
    };
    // The containerd image store names no layer.
    if (measures_disks_ && description.storage.layer.empty() && description.pid) {
      description.storage.layer = overlay_layer(root_, *description.pid, "/");
    }
    if (!status_.storage_folder.empty()) {
      const std::string prefix = is_podman_ ? status_.storage_driver + "-" : "";
      description.storage.logs =
          fmt::format("{}/{}containers/{}", status_.storage_folder, prefix, id);
    }
    return description;
  }

  RuntimeEnding ending(const std::string& cgroup, const std::stop_token& stop) override {
    const std::string id(container_id(cgroup));
    // Only the events tell of a container that is already removed, or running again.
    RuntimeEnding told = told_ending(id);
    const auto container = inspect(id, 500ms, stop);
    if (container) {
      told.oom_killed = told.oom_killed || container->is_true("/State/OOMKilled");
      const bool ended =
          !container->is_true("/State/Running") || container->is_true("/State/Restarting");
      if (ended && !told.exit_code) told.exit_code = container->integer("/State/ExitCode");
    }
    told.pending = container && !told.exit_code;
    return told;
  }

  void follow(const std::function<void(std::string_view)>& changed,
              const std::stop_token& stop) override {
    std::string unread;
    bool begun = false;
    const auto receive = [&](std::string_view piece) {
      if (!std::exchange(begun, true)) changed({});
      unread += piece;
      if (unread.size() > event_size_limit) throw std::runtime_error("an event is too large");
      for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos;) {
        const Document event(std::string_view(unread).substr(0, end));
        unread.erase(0, end + 1);
        const std::string id = event.text("/Actor/ID");
        if (!id.empty() && !note_ending(id, event)) changed(id);
      }
    };
    api_.stream(events_path, receive, stop);
  }

 private:
  struct ToldEnding {
    SteadyTime time;
    RuntimeEnding ending;
  };

  void connect(const std::stop_token& stop) {
    const Document version = api_.connect(stop);
    status_.name = name();
    status_.version = version.text("/Version");
    status_.api_version = version.text("/ApiVersion");
    try {
      const Document info(api_.get("/info", 10s, stop).value_or("{}"));
      status_.storage_driver = info.text("/Driver");
      status_.storage_folder = info.text("/DockerRootDir");
    } catch (const std::runtime_error&) {
      // Proxies that guard the socket often refuse this call, and names do not need it.
      status_.storage_folder.clear();
    }
  }

  std::optional<Document> inspect(const std::string& id, Duration deadline,
                                  const std::stop_token& stop) const {
    const auto answer = api_.get(fmt::format("/containers/{}/json", id), deadline, stop);
    return answer ? std::optional(Document(*answer)) : std::nullopt;
  }

  Identity identify(const std::string& id, const Document& container) const {
    Identity identity{
        .runtime = name(),
        .id = id,
        .aliases = {id},
        .image = container.text("/Config/Image"),
        .labels = container.text_map("/Config/Labels"),
        .created = platform::parse_event_time(container.text("/Created")),
        .health = container.text("/State/Health/Status"),
    };
    std::string given_name = container.text("/Name");
    if (given_name.starts_with('/')) given_name.erase(0, 1);
    if (!given_name.empty()) identity.aliases.insert(identity.aliases.begin(), given_name);
    // Until it runs, the time is that of its previous run.
    if (container.is_true("/State/Running") && !container.is_true("/State/Restarting")) {
      identity.started = platform::parse_event_time(container.text("/State/StartedAt"));
    }
    if (identity.health == "none") identity.health.clear();
    for (auto& [key, value] : listed_environment(container.texts("/Config/Env"), environment_)) {
      identity.environment[platform::lower_case(key)] = std::move(value);
    }
    // Any user could give a container of their own the labels of a pod.
    if (!is_rootless_) identity.pod = pod_membership(identity.labels);
    // The kubelet restarts a container by making another, so Docker's own count stays at 0.
    const auto kubelets = platform::parse_integer(
        value_of(identity.labels, "annotation.io.kubernetes.container.restartCount"));
    const auto own = if_positive<std::uint64_t>(container.integer("/RestartCount"));
    identity.set_restart_count(kubelets.value_or(own.value_or(0)));
    return identity;
  }

  // False if the event is of another kind.
  bool note_ending(const std::string& id, const Document& event) {
    const std::string action = event.text("/Action");
    if (action != "die" && action != "oom") return false;
    const SteadyTime now = std::chrono::steady_clock::now();
    const std::scoped_lock lock(endings_mutex_);
    std::erase_if(endings_,
                  [&](const auto& each) { return now - each.second.time > ending_lifetime; });
    ToldEnding& told = endings_[id];
    if (told.ending.exit_code && now - told.time > 100ms) told = {};  // that was an earlier run
    told.time = now;
    if (action == "oom") {
      told.ending.oom_killed = true;
    } else {
      told.ending.exit_code =
          platform::parse_integer<int>(event.text("/Actor/Attributes/exitCode"));
    }
    return true;
  }

  RuntimeEnding told_ending(const std::string& id) {
    const std::scoped_lock lock(endings_mutex_);
    const auto found = endings_.find(id);
    if (found == endings_.end()) return {};
    const auto [time, told] = found->second;
    if (told.exit_code) endings_.erase(found);
    return std::chrono::steady_clock::now() - time > ending_lifetime ? RuntimeEnding() : told;
  }

  DockerApi api_;
  platform::Root root_;
  bool is_podman_;
  bool is_rootless_;
  bool measures_disks_;
  std::vector<std::string> environment_;
  RuntimeStatus status_;
  std::mutex endings_mutex_;
  std::map<std::string, ToldEnding> endings_;
};

}  // namespace

std::unique_ptr<Runtime> make_docker(const HostSettings& settings, RuntimeKind kind,
                                     std::optional<unsigned> user) {
  return std::make_unique<Docker>(settings, kind, user);
}

}  // namespace plimsoll::machine
