#include "machine/runtimes/containerd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "machine/paths.hpp"
#include "machine/runtimes/bundle.hpp"
#include "machine/runtimes/cgroup_names.hpp"
#include "machine/runtimes/pod_logs.hpp"
#include "platform/links.hpp"

namespace plimsoll::machine {
namespace {

struct Installation {
  std::string state;
  std::string data;
};

std::vector<Installation> known_installations(const std::string& socket) {
  std::vector<Installation> known{
      {"/run/containerd", "/var/lib/containerd"},
      {"/run/k3s/containerd", "/var/lib/rancher/k3s/agent/containerd"},
      {"/run/k3s/containerd", "/var/lib/rancher/rke2/agent/containerd"},
      {"/run/k0s/containerd", "/var/lib/k0s/containerd"},
      {"/var/snap/microk8s/common/run/containerd", "/var/snap/microk8s/common/var/lib/containerd"},
  };
  // A containerd that was moved keeps its state beside its socket, or in a folder there.
  const std::string beside(parent_of(socket.substr(socket.starts_with("unix://") ? 7 : 0)));
  if (beside != known.front().state) {
    known.push_back({beside, known.front().data});
    known.push_back({beside + "/containerd", known.front().data});
  }
  return known;
}

// The kubelet's labels are in containerd's database, but these annotations repeat them.
constexpr std::array<std::pair<const char*, const char*>, 5> annotation_labels{{
    {"io.kubernetes.cri.container-type", "io.cri-containerd.kind"},
    {"io.kubernetes.cri.container-name", container_name_label},
    {"io.kubernetes.cri.sandbox-name", pod_name_label},
    {"io.kubernetes.cri.sandbox-namespace", pod_namespace_label},
    {"io.kubernetes.cri.sandbox-uid", pod_uid_label},
}};

class Containerd final : public Runtime {
 public:
  explicit Containerd(const HostSettings& settings)
      : root_(settings.root),
        namespace_(settings.runtimes.containerd_namespace),
        known_(known_installations(settings.runtimes.containerd_socket)),
        measures_disks_(settings.metrics.has(MetricGroup::disk)),
        environment_(settings.runtimes.environment) {
    const auto& more = settings.runtimes.containerd_environment;
    environment_.insert(environment_.end(), more.begin(), more.end());
  }

  std::string name() const override { return "containerd"; }
  bool containers_change() const override { return false; }

  bool seems_present() const override {
    return std::ranges::any_of(known_, [&](const auto& each) { return in_use(each); });
  }

  RuntimeStatus probe(const std::stop_token&) override {
    found_.clear();
    RuntimeStatus status{.name = name(), .reachable = true};
    for (const Installation& each : known_) {
      if (!in_use(each)) continue;
      const auto listed = platform::list_directory(locate_through_links(root_, tasks(each)));
      if (!listed) {
        throw std::runtime_error(fmt::format("{}: {}", tasks(each), listed.error().message()));
      }
      found_.push_back(each);
      if (status.storage_folder.empty() && exists(root_, each.data)) {
        status.storage_folder = each.data;
      }
    }
    if (found_.empty()) throw std::runtime_error("no state in the namespace " + namespace_);
    return status;
  }

  std::optional<Description> describe(const std::string& cgroup, Duration,
                                      const std::stop_token&) override {
    const std::string id(container_id(cgroup));
    for (const Installation& each : found_) {
      const std::string folder = fmt::format("{}/{}", tasks(each), id);
      auto bundle = read_bundle(root_, folder, "init.pid", environment_);
      if (!bundle) continue;
      Description& description = bundle->description;
      description.identity.runtime = name();
      description.identity.id = id;
      description.identity.aliases = {id, cgroup};
      add_pod(description, bundle->annotations);
      if (measures_disks_ && description.pid) {
        description.storage.layer = layer(*description.pid, folder);
      }
      return std::move(description);
    }
    return std::nullopt;
  }

  RuntimeEnding ending(const std::string& cgroup, const std::stop_token&) override {
    const auto status = cri_status(container_id(cgroup));
    if (!status) return {};
    if (status->integer("/FinishedAt").value_or(0) == 0) return {.pending = true};
    return {.exit_code = status->integer("/ExitCode"),
            .oom_killed = status->text("/Reason") == "OOMKilled"};
  }

 private:
  std::string tasks(const Installation& installation) const {
    return fmt::format("{}/io.containerd.runtime.v2.task/{}", installation.state, namespace_);
  }

  bool in_use(const Installation& installation) const { return exists(root_, tasks(installation)); }

  // What containerd keeps of a pod's container, also after its end. Names do not depend on it.
  std::optional<Document> cri_status(std::string_view id) const {
    for (const Installation& each : found_) {
      const auto text = platform::read_file(locate_through_links(
          root_, fmt::format("{}/io.containerd.grpc.v1.cri/containers/{}/status", each.data, id)));
      if (text) return Document(*text);
    }
    return std::nullopt;
  }

  std::string layer(int pid, const std::string& bundle) const {
    // The host's table is long, but it also serves where the process is hidden or in a VM.
    const std::string own = overlay_layer(root_, pid, "/");
    return own.empty() ? overlay_layer(root_, 1, bundle + "/rootfs") : own;
  }

  void add_pod(Description& description,
               const std::map<std::string, std::string>& annotations) const {
    Identity& identity = description.identity;
    for (const auto& [annotation, label] : annotation_labels) {
      if (annotations.contains(annotation)) identity.labels[label] = annotations.at(annotation);
    }
    identity.pod = pod_membership(identity.labels);
    if (!identity.pod) return;
    const bool is_sandbox = identity.pod->container.empty();
    description.owns_network = is_sandbox;
    identity.image = value_of(annotations, is_sandbox ? "io.kubernetes.cri.podsandbox.image-name"
                                                      : "io.kubernetes.cri.image-name");
    if (!is_sandbox) add_pod_log(root_, description);
  }

  platform::Root root_;
  std::string namespace_;
  std::vector<Installation> known_;
  std::vector<Installation> found_;
  bool measures_disks_;
  std::vector<std::string> environment_;
};

}  // namespace

std::unique_ptr<Runtime> make_containerd(const HostSettings& settings) {
  return std::make_unique<Containerd>(settings);
}

}  // namespace plimsoll::machine
