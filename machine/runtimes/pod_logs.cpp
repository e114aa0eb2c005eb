#include "machine/runtimes/pod_logs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/runtimes/bundle.hpp"
#include "machine/runtimes/cgroup_names.hpp"
#include "platform/links.hpp"
#include "platform/text.hpp"

namespace plimsoll::machine {
namespace {

using platform::take_until;

constexpr const char* links_folder = "/var/log/containers";

class PodLogs final : public Runtime {
 public:
  explicit PodLogs(platform::Root root) : root_(std::move(root)) {}

  std::string name() const override { return "the pods' logs"; }
  bool seems_present() const override { return exists(root_, links_folder); }
  bool containers_change() const override { return false; }
  RuntimeStatus probe(const std::stop_token&) override { return {name(), true}; }
  RuntimeEnding ending(const std::string&, const std::stop_token&) override { return {}; }

  std::optional<Description> describe(const std::string& cgroup, Duration,
                                      const std::stop_token&) override {
    const auto links = platform::list_directory(locate_through_links(root_, links_folder));
    if (!links) return std::nullopt;
    const std::string id(container_id(cgroup));
    const std::string suffix = fmt::format("-{}.log", id);
    const auto link =
        std::ranges::find_if(*links, [&](const auto& each) { return each.name.ends_with(suffix); });
    if (link == links->end()) return std::nullopt;

    // POD_NAMESPACE_CONTAINER-ID.log
    std::string_view stem = link->name;
    stem.remove_suffix(suffix.size());
    Description description;
    Identity& identity = description.identity;
    identity.runtime =
        possible_runtimes(cgroup).back() == RuntimeKind::crio ? "crio" : "containerd";
    identity.id = id;
    identity.aliases = {id, cgroup};
    identity.labels[pod_name_label] = take_until(stem, '_');
    identity.labels[pod_namespace_label] = take_until(stem, '_');
    identity.labels[container_name_label] = stem;
    identity.labels[pod_uid_label] = pod_uid(cgroup).value_or("");
    identity.pod = pod_membership(identity.labels);
    if (!identity.pod) return std::nullopt;
    add_pod_log(root_, description);
    return description;
  }

 private:
  platform::Root root_;
};

}  // namespace

void add_pod_log(const platform::Root& root, Description& description) {
  const PodMembership& pod = *description.identity.pod;
  const std::string folder =
      fmt::format("/var/log/pods/{}_{}_{}/{}", pod.pod_namespace, pod.pod, pod.uid, pod.container);
  const auto logs = platform::list_directory(locate_through_links(root, folder));
  if (!logs) return;
  // Each run's log is named after its restart count, and the newest run is the live one.
  std::optional<std::uint64_t> newest;
  for (const platform::DirectoryEntry& log : *logs) {
    std::string_view file = log.name;
    newest = std::max(newest, platform::parse_integer(take_until(file, '.')));
  }
  description.identity.set_restart_count(newest);
  if (newest) description.storage.logs = fmt::format("{}/{}.log", folder, *newest);
}

std::unique_ptr<Runtime> make_pod_logs(const HostSettings& settings) {
  return std::make_unique<PodLogs>(settings.root);
}

}  // namespace plimsoll::machine
