#include <boost/json.hpp>
#include <boost/test/unit_test.hpp>
#include <fmt/format.h>

#include "api/kubelet/routes.hpp"
#include "tests/support/exposition.hpp"
#include "tests/support/fake_node.hpp"

namespace plimsoll::tests {
namespace {

using namespace std::chrono_literals;
using machine::Counter;
using machine::FilesystemField;

constexpr std::uint64_t mebibyte = 1 << 20;

// A node with the pod prod/shop, whose containers are "app" and a sandbox.
struct Kubelet : FakeNode {
  const machine::WallTime start = clock.now().wall;
  Container& root = busy("/", 100, 1024);
  Container& all_pods = busy("/kubepods", 9, 90);
  Container& shop = busy("/kubepods/podu1", 3, 30);
  Container& sandbox = member("u1", "s", "", -60s);
  Container& app = member("u1", "c", "app", -50s);

  Kubelet() {
    router().add(
        api::kubelet_routes({.timestamps = false, .process_metrics = false}, {}, "node-a"));
  }

  Container& busy(const std::string& name, std::uint64_t seconds, std::uint64_t mebibytes) {
    Container& made = container(name);
    made.sample.counters.set(Counter::cpu_total, seconds * 1'000'000'000);
    made.sample.counters.set(Counter::memory_working_set, mebibytes * mebibyte);
    made.sample.counters.set(Counter::memory_swap, 4096);
    return made;
  }

  Container& member(const std::string& uid, const std::string& id, const std::string& name,
                    machine::Duration started, std::uint64_t seconds = 2) {
    Container& made = busy(fmt::format("/kubepods/pod{}/{}", uid, id), seconds, 20);
    made.spec.identity = std::make_shared<machine::Identity>(
        machine::Identity{.runtime = "containerd",
                          .aliases = {id},
                          .image = "box:1",
                          .labels = {{"k8s_pod", "misread"}},
                          .started = start + started,
                          .pod = machine::PodMembership{"shop", "prod", uid, name}});
    return made;
  }

  template <class Change>
  static void edit(Container& container, const Change& change) {
    auto identity = std::make_shared<machine::Identity>(*container.spec.identity);
    change(*identity);
    container.spec.identity = identity;
  }

  Exposition scrape(const std::string& path = "/metrics/resource") {
    tick();
    return Exposition(get(path).body);
  }

  void summarize(const std::string& query = "") {
    tick();
    summary_ = boost::json::parse(get("/stats/summary" + query).body);
  }

  // A part of the last summary, as JSON.
  std::string at(std::string_view pointer) const {
    boost::system::error_code error;
    const boost::json::value* found = summary_.find_pointer(pointer, error);
    return found != nullptr ? boost::json::serialize(*found) : "absent";
  }

 private:
  boost::json::value summary_;
};

std::string of(std::string_view family, std::string_view container = "app") {
  return fmt::format(R"(container_{}{{container="{}",namespace="prod",pod="shop"}})", family,
                     container);
}

BOOST_FIXTURE_TEST_SUITE(resource_metrics, Kubelet)

BOOST_AUTO_TEST_CASE(node_pod_and_container_are_there_and_the_sandbox_is_not) {
  const Exposition page = scrape();
  BOOST_TEST(page.value("node_cpu_usage_seconds_total") == "100");
  BOOST_TEST(page.value("node_memory_working_set_bytes") == "1073741824");
  BOOST_TEST(page.value(R"(pod_cpu_usage_seconds_total{namespace="prod",pod="shop"})") == "3");
  BOOST_TEST(page.value(of("cpu_usage_seconds_total")) == "2");
  BOOST_TEST(page.value(of("swap_usage_bytes")) == "4096");
  BOOST_TEST(page.count("container_cpu") == 1);
  BOOST_TEST(page.count("k8s_pod") == 0);
  BOOST_TEST(page.value("resource_scrape_error") == "0");
}

BOOST_AUTO_TEST_CASE(cpu_and_memory_share_a_timestamp_that_advances_and_the_start_stays) {
  edit(app, [&](auto& identity) { identity.started = start - 1500ms; });
  for (const auto* time : {"1893456001000", "1893456002000"}) {
    const Exposition page = scrape();
    BOOST_TEST(page.timestamp(of("cpu_usage_seconds_total")) == time);
    BOOST_TEST(page.timestamp(of("memory_working_set_bytes")) == time);
    BOOST_TEST(page.timestamp("node_cpu_usage_seconds_total") == time);
    BOOST_TEST(page.timestamp("node_memory_working_set_bytes") == time);
    BOOST_TEST(page.value(of("start_time_seconds")) == "1893455998.5");
    BOOST_TEST(page.timestamp(of("start_time_seconds")) == "absent");
  }
}

BOOST_AUTO_TEST_CASE(a_container_with_a_zero_or_missing_number_does_not_take_its_pod_with_it) {
  for (const Counter counter : {Counter::cpu_total, Counter::memory_working_set}) {
    for (const auto value : {std::optional<std::uint64_t>(0), std::optional<std::uint64_t>()}) {
      member("u1", "d", "init", -55s).sample.counters.set(counter, value);
      const Exposition page = scrape();
      BOOST_TEST(page.count(R"(container="init")") == 0);
      BOOST_TEST(page.value(of("cpu_usage_seconds_total")) == "2");
    }
  }
}

BOOST_AUTO_TEST_CASE(an_unknown_start_time_makes_no_line) {
  for (const auto started :
       {std::optional<machine::WallTime>(), std::optional(machine::WallTime::min())}) {
    edit(app, [&](auto& identity) { identity.started = started; });
    const Exposition page = scrape();
    BOOST_TEST(page.count("start_time") == 0);
    BOOST_TEST(page.value(of("cpu_usage_seconds_total")) == "2");
  }
}

BOOST_AUTO_TEST_CASE(a_container_without_a_pod_name_or_namespace_makes_no_line) {
  edit(member("u2", "x", "nameless", -5s), [](auto& identity) { identity.pod->pod = ""; });
  edit(member("u3", "y", "homeless", -5s),
       [](auto& identity) { identity.pod->pod_namespace = ""; });
  const Exposition page = scrape();
  BOOST_TEST(page.count("less") == 0);
  BOOST_TEST(page.count("pod_cpu") == 1);
}

BOOST_AUTO_TEST_CASE(a_restarted_container_appears_once_as_its_newest_self) {
  member("u1", "a", "app", -10s, 7);
  member("u1", "z", "app", -30s, 9);
  const Exposition page = scrape();
  BOOST_TEST(page.value(of("cpu_usage_seconds_total")) == "7");
  BOOST_TEST(page.value(of("start_time_seconds")) == "1893455990");
}

BOOST_AUTO_TEST_CASE(a_pod_made_again_under_its_name_replaces_the_old_one) {
  busy("/kubepods/podu0", 8, 1);
  member("u0", "n", "fresh", -1s);
  const Exposition page = scrape();
  BOOST_TEST(page.count(R"(container="app")") == 0);
  BOOST_TEST(page.value(of("cpu_usage_seconds_total", "fresh")) == "2");
  BOOST_TEST(page.value(R"(pod_cpu_usage_seconds_total{namespace="prod",pod="shop"})") == "8");
}

BOOST_AUTO_TEST_CASE(pods_of_one_name_in_two_namespaces_are_both_there) {
  edit(member("u2", "x", "app", -5s), [](auto& identity) { identity.pod->pod_namespace = "test"; });
  BOOST_TEST(scrape().count("container_cpu") == 2);
}

BOOST_AUTO_TEST_CASE(an_unreadable_node_is_an_error_that_keeps_the_pods) {
  root.sample.counters.set(Counter::memory_working_set, std::nullopt);
  BOOST_TEST(scrape().value("resource_scrape_error") == "1");
  containers.erase("/");
  const Exposition page = scrape();
  BOOST_TEST(page.count("node_") == 0);
  BOOST_TEST(page.value("resource_scrape_error") == "1");
  BOOST_TEST(page.value(of("cpu_usage_seconds_total")) == "2");
}

BOOST_AUTO_TEST_CASE(the_swap_limit_is_of_swap_alone) {
  app.spec.limits = {.memory = 1000, .swap = 1500, .swap_includes_memory = true};
  BOOST_TEST(scrape().value(of("swap_limit_bytes")) == "500");
  app.spec.limits.swap_includes_memory = false;
  BOOST_TEST(scrape().value(of("swap_limit_bytes")) == "1500");
  app.spec.limits.swap = machine::unlimited;
  BOOST_TEST(scrape().value(of("swap_limit_bytes")) == "0");
}

BOOST_AUTO_TEST_CASE(windows_has_no_swap) {
  info.os = machine::OperatingSystem::windows;
  const Exposition page = scrape();
  BOOST_TEST(page.count("swap") == 0);
  BOOST_TEST(page.count("working_set") == 3);
  BOOST_TEST(get("/stats/summary").body.find("swap") == std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(cadvisor_series_have_the_kubelets_six_labels, Kubelet) {
  app.sample.per_cpu = {1, 2};
  const Exposition page = scrape("/metrics/cadvisor");
  for (
      const auto* labels : {
          R"(container="",id="/kubepods",image="",name="",namespace="",pod="")",
          R"(container="",id="/kubepods/podu1",image="",name="",namespace="prod",pod="shop")",
          R"(container="",id="/kubepods/podu1/s",image="box:1",name="s",namespace="prod",pod="shop")",
          R"(container="app",id="/kubepods/podu1/c",image="box:1",name="c",namespace="prod",pod="shop")",
      }) {
    BOOST_TEST(page.count(fmt::format(R"(usage_seconds_total{{{},cpu="total"}})", labels)) == 1);
  }
  BOOST_TEST(page.count("machine_cpu_cores") == 1);
}

BOOST_FIXTURE_TEST_SUITE(stats_summary, Kubelet)

BOOST_AUTO_TEST_CASE(what_is_unknown_is_left_out) {
  app.sample.counters = {};
  summarize();
  BOOST_TEST(at("/node/nodeName") == R"("node-a")");
  BOOST_TEST(at("/pods/0/podRef") == R"({"name":"shop","namespace":"prod","uid":"u1"})");
  BOOST_TEST(at("/pods/0/startTime") == R"("2029-12-31T23:59:00Z")");
  BOOST_TEST(at("/pods/0/containers") == R"([{"name":"app","startTime":"2029-12-31T23:59:10Z"}])");
  for (const auto* path : {"/node/fs", "/node/rlimit", "/node/network", "/node/startTime",
                           "/pods/0/process_stats", "/pods/0/ephemeral-storage", "/pods/0/io"}) {
    BOOST_TEST(at(path) == "absent", path);
  }
}

BOOST_AUTO_TEST_CASE(a_node_without_pods_or_usage_is_still_valid) {
  containers.clear();
  summarize();
  BOOST_TEST(at("") == R"({"node":{"nodeName":"node-a","systemContainers":[]},"pods":[]})");
}

BOOST_AUTO_TEST_CASE(many_pods_with_odd_names_stay_valid_across_pieces) {
  for (int i = 0; i < 600; ++i) {
    edit(member(std::to_string(i), "c", "app", -1s),
         [&](auto& identity) { identity.pod->pod = fmt::format("\"\n\xff{:03}", i); });
  }
  summarize();
  BOOST_TEST(at("/pods/599/podRef/name") == R"("\"\n�599")");
  BOOST_TEST(at("/pods/600/podRef/name") == R"("shop")");
}

BOOST_AUTO_TEST_CASE(cpu_has_a_rate_and_pressure) {
  tick(500ms);
  app.sample.counters.add(Counter::cpu_total, 250'000'000);
  auto& pressure = row_for(app.sample.pressure, "cpu");
  pressure.set(machine::PressureField::some_total, 77);
  pressure.set(machine::PressureField::some_avg10, 425);
  summarize();
  const std::string cpu = "/pods/0/containers/0/cpu/";
  BOOST_TEST(at(cpu + "time") == R"("2030-01-01T00:00:01Z")");
  BOOST_TEST(at(cpu + "usageNanoCores") == "250000000");
  BOOST_TEST(at(cpu + "usageCoreNanoSeconds") == "2250000000");
  BOOST_TEST(at(cpu + "psi/some/total") == "77");
  BOOST_TEST(std::stod(at(cpu + "psi/some/avg10")) == 4.25);
  BOOST_TEST(at(cpu + "psi/full") == "absent");
}

BOOST_AUTO_TEST_CASE(available_memory_is_what_the_limit_leaves) {
  info.memory_capacity = 2048 * mebibyte;
  root.spec.limits.memory = 32768 * mebibyte;
  app.spec.limits.memory = 21 * mebibyte;
  shop.spec.limits.memory = machine::unlimited;
  all_pods.spec.limits.memory = mebibyte;
  summarize();
  BOOST_TEST(at("/node/memory/availableBytes") == "1073741824");
  BOOST_TEST(at("/pods/0/containers/0/memory/availableBytes") == "1048576");
  BOOST_TEST(at("/pods/0/memory/availableBytes") == "absent");
  BOOST_TEST(at("/node/systemContainers/0/memory/availableBytes") == "0");
}

BOOST_AUTO_TEST_CASE(system_containers_are_found_in_kinds_layout_too) {
  std::erase_if(containers, [](const auto& each) { return each.first != "/"; });
  busy("/a/inner/kubelet.slice/kubelet-kubepods.slice", 1, 1);
  busy("/kubelet.slice/kubelet-kubepods.slice", 5, 1);
  busy("/kubelet.slice/kubelet.service", 6, 1);
  status.system_containers = {{"kubelet", "/kubelet.slice/kubelet.service"}, {"runtime", "/gone"}};
  summarize();
  BOOST_TEST(at("/node/systemContainers/0/name") == R"("kubelet")");
  BOOST_TEST(at("/node/systemContainers/1/name") == R"("pods")");
  BOOST_TEST(at("/node/systemContainers/1/cpu/usageCoreNanoSeconds") == "5000000000");
}

BOOST_AUTO_TEST_CASE(storage_network_and_processes_are_there_unless_only_cpu_and_memory) {
  info.filesystems = {{.device = "/dev/a", .mountpoints = {"/"}},
                      {.device = "/dev/b", .mountpoints = {"/var/lib/kubelet"}}};
  info.max_pids = 32768;
  status.runtimes = {{.name = "containerd", .storage_folder = "/var/lib/containerd"}};
  row_for(root.sample.filesystems, "/dev/a").set(FilesystemField::capacity, 111);
  auto& disk = row_for(root.sample.filesystems, "/dev/b");
  disk.set(FilesystemField::capacity, 222);
  disk.set(FilesystemField::inodes, 50);
  disk.set(FilesystemField::inodes_free, 20);
  row_for(app.sample.filesystems, "/dev/a").set(FilesystemField::base_usage, 10);
  app.sample.counters.set(Counter::log_bytes, 5);
  app.sample.counters.set(Counter::processes, 3);
  sandbox.sample.counters.set(Counter::processes, 1);
  row_for(sandbox.sample.interfaces, "eth0").set(machine::InterfaceField::rx_bytes, 9);
  row_for(sandbox.sample.interfaces, "net1").set(machine::InterfaceField::rx_bytes, 8);
  const std::map<std::string, std::string> expected{
      {"/node/fs/capacityBytes", "222"},
      {"/node/fs/inodesUsed", "30"},
      {"/node/runtime/imageFs/capacityBytes", "111"},
      {"/node/rlimit/maxpid", "32768"},
      {"/pods/0/containers/0/rootfs/usedBytes", "10"},
      {"/pods/0/containers/0/logs/usedBytes", "5"},
      {"/pods/0/ephemeral-storage/usedBytes", "15"},
      {"/pods/0/process_stats/process_count", "3"},
      {"/pods/0/network/rxBytes", "9"},
      {"/pods/0/network/interfaces/1/rxBytes", "8"},
  };
  summarize();
  for (const auto& [path, value] : expected) BOOST_TEST(at(path) == value, path);
  summarize("?only_cpu_and_memory=true");
  for (const auto& [path, value] : expected) BOOST_TEST(at(path) == "absent", path);
  BOOST_TEST(at("/pods/0/containers/0/swap/swapUsageBytes") == "4096");
  BOOST_TEST(at("/pods/0/memory/workingSetBytes") == "31457280");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace plimsoll::tests
