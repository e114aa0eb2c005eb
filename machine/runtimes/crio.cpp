#include "machine/runtimes/crio.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "machine/paths.hpp"
#include "machine/runtimes/bundle.hpp"
#include "machine/runtimes/cgroup_names.hpp"
#include "platform/text.hpp"
#include "platform/time_text.hpp"

namespace plimsoll::machine {
namespace {

constexpr const char* run_folder = "/run/containers/storage";
constexpr const char* storage_folder = "/var/lib/containers/storage";

std::string bundle_folder(std::string_view storage, std::string_view id) {
  return fmt::format("{}/overlay-containers/{}/userdata", storage, id);
}

class Crio final : public Runtime {
 public:
  explicit Crio(const HostSettings& settings)
      : root_(settings.root), environment_(settings.runtimes.environment) {}

  std::string name() const override { return "crio"; }
  bool containers_change() const override { return false; }

  // Podman shares the storage, so that alone is no sign of CRI-O.
  bool seems_present() const override { return exists(root_, "/run/crio"); }

  RuntimeStatus probe(const std::stop_token&) override {
    const auto in_use = [&](const char* folder) {
      return exists(root_, fmt::format("{}/overlay-containers", folder));
    };
    if (!in_use(run_folder) && !in_use(storage_folder)) {
      throw std::runtime_error(
          fmt::format("{}/overlay-containers is missing, or we may not see it", run_folder));
    }
    return {.name = name(),
            .reachable = true,
            .storage_driver = "overlay",
            .storage_folder = storage_folder};
  }

  std::optional<Description> describe(const std::string& cgroup, Duration,
                                      const std::stop_token&) override {
    const std::string id(container_id(cgroup));
    for (const char* folder : {run_folder, storage_folder}) {
      if (auto bundle = read_bundle(root_, bundle_folder(folder, id), "pidfile", environment_)) {
        return annotated(id, std::move(*bundle));
      }
    }
    return std::nullopt;
  }

  RuntimeEnding ending(const std::string& cgroup, const std::stop_token&) override {
    const std::string folder = bundle_folder(storage_folder, container_id(cgroup));
    const auto text = read_state(root_, folder + "/state.json");
    if (!text) return {};
    const Document state(*text);
    if (state.text("/status") != "stopped") return {.pending = true};
    return {.exit_code = state.integer("/exitCode"), .oom_killed = state.is_true("/oomKilled")};
  }

 private:
  Description annotated(const std::string& id, Bundle bundle) const {
    const auto annotation = [&](const std::string& key) {
      return value_of(bundle.annotations, "io.kubernetes." + key);
    };
    Description description = std::move(bundle.description);
    Identity& identity = description.identity;
    identity.runtime = name();
    identity.id = id;
    if (const std::string given = annotation("cri-o.Name"); !given.empty()) {
      identity.aliases.push_back(given);
    }
    identity.aliases.push_back(id);
    identity.image = annotation("cri-o.ImageName");
    if (const auto created = platform::parse_event_time(annotation("cri-o.Created"))) {
      identity.created = created;
    }
    if (!identity.started) identity.started = identity.created;
    if (const std::string labels = annotation("cri-o.Labels"); !labels.empty()) {
      identity.labels = Document(labels).text_map("");
    }
    for (const char* label :
         {pod_name_label, pod_namespace_label, pod_uid_label, container_name_label}) {
      if (bundle.annotations.contains(label)) identity.labels[label] = bundle.annotations[label];
    }
    identity.pod = pod_membership(identity.labels);
    identity.set_restart_count(platform::parse_integer(annotation("container.restartCount")));
    description.owns_network = identity.pod && identity.pod->container.empty();

    const std::string mountpoint = annotation("cri-o.MountPoint");
    if (leaf_of(mountpoint) == "merged") {
      description.storage.layer = fmt::format("{}/diff", parent_of(mountpoint));
    }
    description.storage.logs = annotation("cri-o.LogPath");
    return description;
  }

  platform::Root root_;
  std::vector<std::string> environment_;
};

}  // namespace

std::unique_ptr<Runtime> make_crio(const HostSettings& settings) {
  return std::make_unique<Crio>(settings);
}

}  // namespace plimsoll::machine
