#include "api/prometheus/exporter.hpp"

#include "api/look_ahead.hpp"
#include "api/prometheus/families.hpp"
#include "api/prometheus/service_families.hpp"

namespace plimsoll::api {
namespace {

using machine::Container;
using machine::NodeView;

struct Exporter {
  PrometheusSettings settings;
  machine::KubeletSettings kubelet;
  Labeller labeller;
  ContainerFamilies container_families{settings.groups};
  FamilyTable<machine::MachineInfo> machine_families{settings.groups};
};

Subjects<Container> container_subjects(const Exporter& exporter, const NodeView& view,
                                       Scrape& scrape) {
  const auto labels = std::make_shared<std::deque<std::string>>();
  scrape.keep<std::deque<std::string>>(labels);
  Subjects<Container> subjects;
  subjects.reserve(view.containers.size() + view.oom_killed.size());
  const auto add = [&](const Container& container, machine::WallTime time, bool departed) {
    subjects.push_back({&container, labels->emplace_back(exporter.labeller(view, container)),
                        exporter.settings.timestamps ? timestamp_text(time) : "", departed});
  };
  for (const auto& container : view.containers) {
    look_ahead(view.containers, subjects.size());
    add(*container, container->latest().time.wall, false);
  }
  // Prometheus ignores a sample whose time it has seen, so these carry the present one.
  for (const auto& container : view.oom_killed) add(*container, view.time.wall, true);
  return subjects;
}

std::string machine_labels(const machine::MachineInfo& info) {
  return label_list({{"boot_id", info.boot_id.value_or("")},
                     {"machine_id", info.machine_id.value_or("")},
                     {"system_uuid", info.system_uuid.value_or("")}});
}

Response export_all(const std::shared_ptr<const Exporter>& shared, const Call& call) {
  Scrape scrape;
  const Exporter& exporter = scrape.keep(shared);
  const NodeView& view = scrape.keep(call.view);
  const machine::MachineInfo& info = view.machine->info;
  scrape.add(exporter.container_families.rows(), container_subjects(exporter, view, scrape));
  scrape.add_one(exporter.machine_families.rows(), info, machine_labels(info));
  scrape.add_one(status_families(), view);
  scrape.add_one(capacity_families(), scrape.hold(compute_capacity(info, exporter.kubelet)));
  if (exporter.settings.process_metrics) {
    scrape.add_one(process_families(), scrape.hold(platform::process_usage()));
  }
  return std::move(scrape).response();
}

}  // namespace

Route exporter_route(std::string path, const PrometheusSettings& settings,
                     const machine::KubeletSettings& kubelet, Labeller labeller) {
  auto exporter = std::make_shared<Exporter>(Exporter{settings, kubelet, std::move(labeller)});
  for (const auto add : {add_spec_families, add_cpu_families, add_memory_families,
                         add_disk_families, add_network_families}) {
    add(exporter->container_families);
  }
  add_machine_families(exporter->machine_families);
  return {.path = std::move(path),
          .handler = [exporter](const Call& call) { return export_all(exporter, call); },
          .basis = Basis::usage,
          .compressible = true};
}

std::string_view display_name(const Container& container) {
  const auto& identity = container.spec->identity;
  return identity && !identity->aliases.empty() ? identity->aliases.front() : std::string_view();
}

std::string_view image_name(const Container& container) {
  const auto& identity = container.spec->identity;
  return identity ? identity->image : std::string_view();
}

}  // namespace plimsoll::api
