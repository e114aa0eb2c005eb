#include "api/prometheus/routes.hpp"

#include <algorithm>
#include <unordered_set>

#include "api/prometheus/exporter.hpp"
#include "api/prometheus/exposition.hpp"

namespace plimsoll::api {
namespace {

// Adds labels whose names come from users, and so may be invalid or collide.
class UserLabels {
 public:
  explicit UserLabels(std::string& list) : list_(list) {}

  void add(std::string_view prefix, std::string_view key, std::string_view value) {
    if (value.empty()) return;  // to Prometheus, the same as no label
    name_ = prefix;
    for (const char c : key) {
      // A character of several bytes becomes one underscore.
      const bool continues_character = (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
      if (!continues_character) name_ += is_name_character(c) ? c : '_';
    }
    if (taken_.insert(name_).second) append_label(list_, {name_, value});
  }

 private:
  static bool is_name_character(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
  }

  std::string& list_;
  std::string name_;
  std::unordered_set<std::string> taken_;
};

std::string container_labels(const PrometheusSettings& settings,
                             const machine::Container& container) {
  std::string list = label_list({{"id", container.name()}});
  const auto& identity = container.spec->identity;
  if (!identity) return list;
  for (const Label& label :
       Labels{{"image", image_name(container)}, {"name", display_name(container)}}) {
    if (!label.value.empty()) append_label(list, label);
  }

  UserLabels labels(list);
  for (const auto& [key, value] : identity->labels) {
    if (settings.store_container_labels || std::ranges::count(settings.container_labels, key) > 0) {
      labels.add("container_label_", key, value);
    }
  }
  for (const auto& [key, value] : identity->environment) labels.add("container_env_", key, value);
  return list;
}

}  // namespace

Routes prometheus_routes(const PrometheusSettings& settings,
                         const machine::KubeletSettings& kubelet) {
  return {exporter_route(settings.endpoint, settings, kubelet,
                         [settings](const machine::NodeView&, const machine::Container& container) {
                           return container_labels(settings, container);
                         })};
}

}  // namespace plimsoll::api
