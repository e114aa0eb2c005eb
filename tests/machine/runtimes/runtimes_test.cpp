#include "machine/runtimes/runtimes.hpp"

#include <boost/test/unit_test.hpp>

#include "machine/runtimes/cgroup_names.hpp"
#include "machine/runtimes/document.hpp"
#include "machine/runtimes/registry.hpp"
#include "tests/support/eventually.hpp"
#include "tests/support/temporary_root.hpp"

using namespace plimsoll::machine;
using namespace std::chrono_literals;
using plimsoll::tests::eventually;

namespace {

const std::string id(64, 'a');
const std::string other_id(64, 'b');

struct Node {
  plimsoll::tests::TemporaryRoot root;
  std::optional<Runtimes> runtimes;

  void start() { runtimes.emplace(HostSettings{.root = root}); }

  std::shared_ptr<const RuntimeFacts> wait_for_facts(const std::string& cgroup) {
    BOOST_REQUIRE(eventually([&] { return runtimes->facts(cgroup) != nullptr; }));
    return runtimes->facts(cgroup);
  }
};

Description running(int pid, WallTime started) { return {{.started = started}, pid}; }

}  // namespace

BOOST_AUTO_TEST_CASE(only_a_runtimes_forms_name_a_container) {
  for (const std::string& leaf :
       {id, "docker-" + id + ".scope", "cri-containerd-" + id + ".scope", "crio-" + id,
        "libpod-" + id + ".scope", "libpod-payload-" + id, "a.slice:cri-containerd:" + id}) {
    BOOST_TEST(container_id("/parent/" + leaf) == id);
  }
  for (const std::string& leaf :
       {id + "a", id.substr(1), std::string(64, 'g'), "crio-conmon-" + id + ".scope",
        "libpod-conmon-" + id + ".scope", "run-docker-" + id + ".mount", id + "/init.scope"}) {
    BOOST_TEST(!names_a_container("/parent/" + leaf), leaf);
  }
  BOOST_TEST(is_runtime_plumbing("/libpod-" + id + ".scope/container"));
  BOOST_TEST(!is_runtime_plumbing("/system.slice/container"));
}

BOOST_AUTO_TEST_CASE(a_document_reads_what_is_missing_or_of_another_type_as_empty) {
  const Document document(R"({"a": null, "b": 5, "c": ["x", 1], "d": {"k": "v", "n": 2}})");
  BOOST_TEST(document.text("/b").empty());
  BOOST_TEST(!document.integer("/a/deeper"));
  BOOST_TEST(!document.is_true("/b"));
  BOOST_TEST(document.texts("/c") == std::vector<std::string>{"x"});
  BOOST_TEST(document.text_map("/d").size() == 1);
  BOOST_CHECK_THROW(Document(std::string(50000, '[')), std::runtime_error);
}

BOOST_AUTO_TEST_CASE(a_start_time_changes_only_with_a_new_run) {
  Record record;
  record.set(running(7, WallTime(10s)));
  const auto first = record.facts;
  record.set(running(7, WallTime(11s)));
  BOOST_TEST(record.facts == first);
  record.set(Description());
  BOOST_TEST(record.facts->identity == first->identity);
  record.set(running(8, WallTime(20s)));
  BOOST_TEST((record.facts->identity->started == WallTime(20s)));
}

BOOST_FIXTURE_TEST_CASE(a_node_without_runtimes_lists_none, Node) {
  start();
  BOOST_TEST(!runtimes->facts("/docker/" + id));
  BOOST_TEST(runtimes->status().empty());
  BOOST_TEST(!runtimes->ending("/docker/" + id).pending);
}

BOOST_FIXTURE_TEST_CASE(containerd_is_followed_from_a_half_written_bundle_to_the_end, Node) {
  const std::string bundle = "/run/containerd/io.containerd.runtime.v2.task/k8s.io/" + id;
  const std::string cgroup = "/kubepods/pod1/" + id;
  root.write(bundle + "/config.json", R"({"linux": {)");
  start();
  BOOST_TEST(!runtimes->facts(cgroup));
  root.write(bundle + "/config.json", R"({"linux": {"resources": {"cpu": {"shares": 307}}}})");
  const auto facts = wait_for_facts(cgroup);
  BOOST_TEST(facts->cpu_shares.value() == 307U);
  BOOST_TEST(!facts->identity->started);

  root.write(bundle + "/init.pid", "42");
  BOOST_TEST(eventually([&] { return runtimes->facts(cgroup)->pid == 42; }));
  BOOST_TEST(runtimes->facts(cgroup)->identity->started.has_value());

  root.remove(bundle);
  root.write("/var/lib/containerd/io.containerd.grpc.v1.cri/containers/" + id + "/status",
             R"({"FinishedAt": 5, "ExitCode": 137, "Reason": "OOMKilled"})");
  BOOST_TEST(eventually([&] { return !runtimes->ending(cgroup).pending; }));
  BOOST_TEST(runtimes->ending(cgroup).exit_code.value() == 137);
  BOOST_TEST(runtimes->ending(cgroup).oom_killed);
  runtimes->forget(cgroup);
  BOOST_TEST(!runtimes->facts(cgroup));
}

BOOST_FIXTURE_TEST_CASE(a_crio_sandbox_without_a_process_borrows_one_of_its_pod, Node) {
  const auto add = [&](const std::string& container, const std::string& name) {
    const std::string folder = "/var/lib/containers/storage/overlay-containers/" + container;
    root.write(folder + "/userdata/config.json",
               R"({"annotations": {"io.kubernetes.pod.name": "shop",
                                   "io.kubernetes.pod.namespace": "default",
                                   "io.kubernetes.container.name": ")" +
                   name + "\"}}");
    return folder;
  };
  add(id, "POD");
  root.write(add(other_id, "app") + "/userdata/pidfile", "42");
  start();
  const std::string sandbox = "/kubepods/pod1/crio-" + id;
  BOOST_TEST(wait_for_facts(sandbox)->owns_network);
  BOOST_TEST(!wait_for_facts("/kubepods/pod1/crio-" + other_id)->owns_network);
  BOOST_TEST(eventually([&] { return runtimes->facts(sandbox)->pid == 42; }));
}
