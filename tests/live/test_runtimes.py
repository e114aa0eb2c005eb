"""Containers get their names from each runtime, and a runtime in trouble costs only its own."""

import json
import os
import shutil
import ssl
import subprocess

import pytest

from harness import exposition, folders
from harness.certificates import AUTHORITY, CLIENT, issue
from harness.docker import MockDocker, container, container_id
from harness.program import eventually

FAST = "--housekeeping_interval=100ms"
WEB = container_id("web")
UID = "1cd9d231-f434-63b1-90c0-eedccfad417a"
POD_SLICE = f"kubepods-burstable-pod{UID.replace('-', '_')}.slice"
CGROUPFS_POD = f"/kubepods/burstable/pod{UID}"
SYSTEMD_POD = f"/kubepods.slice/kubepods-burstable.slice/{POD_SLICE}"
KIND_POD = (
    "/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-burstable.slice/kubelet-" + POD_SLICE
)
POD_LABELS = {
    "io.kubernetes.pod.name": "shop",
    "io.kubernetes.pod.namespace": "default",
    "io.kubernetes.pod.uid": UID,
    "io.kubernetes.container.name": "app",
}


class Node:
    """A cgroup v2 machine in a folder."""

    def __init__(self, folder):
        self.folder = folder
        self.flags = [f"--rootfs={folder}", FAST]
        self.write("/proc/meminfo", "MemTotal: 1048576 kB\nMemFree: 524288 kB\n")
        self.write("/sys/devices/system/cpu/online", "0-1\n")
        self.write("/sys/fs/cgroup/cgroup.controllers", "cpu memory\n")
        device = folder.stat().st_dev
        mount = f"1 0 {os.major(device)}:{os.minor(device)} / / rw - ext4 /dev/vda rw\n"
        for process in ("1", "self"):
            self.write(f"/proc/{process}/mountinfo", mount)

    def path(self, name):
        return self.folder / name.lstrip("/")

    def write(self, name, text):
        folders.write(self.folder, {name: text})

    def add_cgroup(self, name):
        self.write(f"/sys/fs/cgroup{name}/cpu.stat", "usage_usec 2000000\n")
        self.write(f"/sys/fs/cgroup{name}/memory.current", "8192\n")
        self.write(f"/sys/fs/cgroup{name}/memory.stat", "inactive_file 4096\n")
        self.write(f"/sys/fs/cgroup{name}/memory.events", "oom 0\noom_kill 0\n")
        return name

    def remove_cgroup(self, name):
        shutil.rmtree(self.path(f"/sys/fs/cgroup{name}"))

    def add_bundle(self, folder, annotations, pid_file):
        config = {"annotations": annotations, "process": {"env": ["APP_MODE=live", "SECRET=1"]}}
        self.write(f"{folder}/config.json", json.dumps(config))
        self.write(f"{folder}/{pid_file}", "4242")

    def add_containerd_task(self, identifier, state="/run/containerd"):
        annotations = {
            "container-type": "container",
            "container-name": "app",
            "sandbox-name": "shop",
            "sandbox-namespace": "default",
            "sandbox-uid": UID,
        }
        self.add_bundle(
            f"{state}/io.containerd.runtime.v2.task/k8s.io/{identifier}",
            {f"io.kubernetes.cri.{key}": value for key, value in annotations.items()},
            "init.pid",
        )


@pytest.fixture
def node(tmp_path_factory):
    return Node(tmp_path_factory.mktemp("node"))  # short, as a socket's path must be


def specs(server):
    return server.json("/api/v2.0/spec?recursive=true")


def named(server, cgroup):
    """Waits for the cgroup's spec to have a name."""
    return eventually(lambda: "aliases" in (spec := specs(server).get(cgroup, {})) and spec)


def metric(server, family, target="/metrics", **labels):
    return exposition.parse(server.text(target)).find(family, **labels)


def wait_for_metric(server, value, family, **labels):
    eventually(lambda: metric(server, family, **labels) == [value])


def wait_for_pod(server):
    labels = {"target": "/metrics/resource", "namespace": "default", "pod": "shop"}
    wait_for_metric(server, 2, "container_cpu_usage_seconds_total", container="app", **labels)


def test_a_recorded_node_gets_cadvisors_names(serve, recorded_node):
    expected = json.loads((recorded_node / "cadvisor/v2.0-spec.json").read_text())
    with MockDocker.recorded(recorded_node) as docker:
        server = serve(f"--rootfs={recorded_node}/rootfs", docker.flag, FAST)
        for cgroup, theirs in expected.items():
            if "aliases" not in theirs:
                continue
            ours = named(server, cgroup)
            fields = ["aliases", "namespace"]
            if theirs["namespace"] == "docker":
                fields += ["image", "labels", "creation_time", "start_time"]
            elif theirs["labels"]["io.cri-containerd.kind"] == "container":
                fields += ["image", "labels"]
            else:  # A pod's own labels and its sandbox's image are only in containerd's database.
                assert ours["labels"] == {
                    key: value for key, value in theirs["labels"].items() if key.startswith("io.")
                }
            assert {f: ours[f] for f in fields} == {f: theirs[f] for f in fields}
        assert server.json("/api/v2.0/attributes")["docker_version"] == docker.version["Version"]


@pytest.mark.parametrize("api", [("1.44", "1.52"), ("1.12", "1.39"), ("1.50", "1.55")])
def test_the_api_version_is_one_that_the_daemon_takes(serve, node, api):
    cgroup = node.add_cgroup(f"/system.slice/docker-{WEB}.scope")
    with MockDocker([container("web")], api=api) as docker:
        assert named(serve(*node.flags, docker.flag), cgroup)["aliases"] == ["web", WEB]


def test_the_socket_is_found_through_an_absolute_link_under_the_root(serve, node):
    cgroup = node.add_cgroup(f"/docker/{WEB}")
    node.path("/var").mkdir()
    node.path("/var/run").symlink_to("/elsewhere")
    with MockDocker([container("web")], path=node.path("/elsewhere/docker.sock")):
        assert named(serve(*node.flags), cgroup)["aliases"][0] == "web"


def test_docker_over_tcp(serve, node):
    cgroup = node.add_cgroup(f"/docker/{WEB}")
    with MockDocker([container("web")], tcp=True) as docker:
        assert named(serve(*node.flags, docker.flag), cgroup)["aliases"][0] == "web"


@pytest.mark.parametrize(
    ("address", "authority", "trusted"),
    [("127.0.0.1", "own", True), ("127.0.0.2", "own", False), ("127.0.0.1", "foreign", False)],
)
def test_docker_over_tls(serve, node, tmp_path, address, authority, trusted):
    issuers = {name: issue(tmp_path, name, AUTHORITY) for name in ("own", "foreign")}
    daemon = issue(tmp_path, "daemon", [f"subjectAltName=IP:{address}"], issuers[authority])
    client = issue(tmp_path, "client", CLIENT, issuers["own"])
    files = {"ca": issuers["own"].certificate, "cert": client.certificate, "key": client.key}
    flags = [f"--docker-tls-{flag}={file}" for flag, file in files.items()]
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=files["ca"])
    context.load_cert_chain(daemon.certificate, daemon.key)
    context.verify_mode = ssl.CERT_REQUIRED
    cgroup = node.add_cgroup(f"/docker/{WEB}")
    with MockDocker([container("web")], tls=context) as docker:
        server = serve(*node.flags, docker.flag, "--docker-tls", *flags)
        if trusted:
            assert named(server, cgroup)["aliases"][0] == "web"
        else:
            eventually(lambda: "certificate verify failed" in server.log)
            assert docker.requests == []


def test_rootless_podman_is_one_named_container(serve, node):
    user = "/user.slice/user-1000.slice/user@1000.service/user.slice"
    scope = node.add_cgroup(f"{user}/libpod-{WEB}.scope")
    node.add_cgroup(f"{scope}/container")
    node.add_cgroup(f"{user}/libpod-conmon-{WEB}.scope")
    socket = node.path("/run/user/1000/podman/podman.sock")
    with MockDocker([container("web", labels=POD_LABELS)], path=socket):
        server = serve(*node.flags)
        assert named(server, scope)["namespace"] == "podman"
        assert metric(server, "container_cpu_usage_seconds_total", name="web") == [2]
        assert f"{scope}/container" not in specs(server)
        wait_for_metric(server, 1, "plimsoll_runtime_up", runtime="podman")
        assert server.json("/stats/summary")["pods"] == []  # whatever a user's labels say


@pytest.mark.parametrize(
    ("cgroup", "socket", "runtime"),
    [
        (f"/machine.slice/libpod-{WEB}.scope", "/run/podman/podman.sock", "podman"),
        (f"/libpod_parent/libpod-{WEB}", "/run/podman/podman.sock", "podman"),
        (f"/user.slice/user-7.slice/docker-{WEB}.scope", "/run/user/7/docker.sock", "docker"),
    ],
)
def test_other_daemons_are_found_in_their_usual_places(serve, node, cgroup, socket, runtime):
    node.add_cgroup(cgroup)
    with MockDocker([container("web")], path=node.path(socket)):
        assert named(serve(*node.flags), cgroup)["namespace"] == runtime


@pytest.mark.parametrize(
    ("cgroup", "state"),
    [
        (f"{CGROUPFS_POD}/{WEB}", "/run/containerd"),
        (f"{SYSTEMD_POD}/cri-containerd-{WEB}.scope", "/run/k3s/containerd"),
        (f"{KIND_POD}/cri-containerd-{WEB}.scope", "/run/containerd"),
        (f"/kubelet{CGROUPFS_POD}/{WEB}", "/var/snap/microk8s/common/run/containerd"),
        (f"/system.slice/containerd.service/{POD_SLICE}:cri-containerd:{WEB}", "/moved"),
    ],
)
def test_pods_under_containerd(serve, node, cgroup, state):
    node.add_cgroup(cgroup)
    node.add_containerd_task(WEB, state)
    server = serve(*node.flags, "--containerd=/moved/containerd.sock")
    assert named(server, cgroup)["aliases"] == [WEB, cgroup]
    wait_for_pod(server)


@pytest.mark.parametrize(
    "cgroup", [f"{CGROUPFS_POD}/crio-{WEB}", f"{SYSTEMD_POD}/crio-{WEB}.scope"]
)
def test_pods_under_crio(serve, node, cgroup):
    node.add_cgroup(cgroup)
    conmon = node.add_cgroup(cgroup.replace("crio-", "crio-conmon-"))
    annotations = POD_LABELS | {
        "io.kubernetes.cri-o.Name": "k8s_app_shop",
        "io.kubernetes.cri-o.ImageName": "example.test/box:1.0",
        "io.kubernetes.cri-o.Labels": '{"tier": "front"}',
        "io.kubernetes.cri-o.Created": "0001-01-01T00:00:00Z",
        "io.kubernetes.container.restartCount": "2",
    }
    bundle = f"/run/containers/storage/overlay-containers/{WEB}/userdata"
    node.add_bundle(bundle, annotations, "pidfile")
    server = serve(*node.flags)
    spec = named(server, cgroup)
    assert (spec["aliases"], spec["image"]) == (["k8s_app_shop", WEB], "example.test/box:1.0")
    assert spec["labels"] == POD_LABELS | {"tier": "front", "restartcount": "2"}
    assert spec["creation_time"] > "2000"
    assert "aliases" not in specs(server)[conmon]
    wait_for_pod(server)


def test_pods_under_docker_are_known_by_their_labels(serve, node):
    sandbox = container("pause", labels=POD_LABELS | {"io.kubernetes.container.name": "POD"})
    node.add_cgroup(f"{SYSTEMD_POD}/docker-{WEB}.scope")
    sandbox_cgroup = node.add_cgroup(f"{SYSTEMD_POD}/docker-{sandbox['Id']}.scope")
    with MockDocker([container("web", labels=POD_LABELS), sandbox]) as docker:
        server = serve(*node.flags, docker.flag)
        named(server, sandbox_cgroup)
        wait_for_pod(server)
        assert 'container="POD"' not in server.text("/metrics/resource")


def test_with_no_runtime_in_reach_a_pod_is_known_by_its_logs_name(serve, node):
    node.add_cgroup(f"{SYSTEMD_POD}/cri-containerd-{WEB}.scope")
    node.write(f"/var/log/containers/shop_default_app-{WEB}.log", "")
    server = serve(*node.flags)
    wait_for_pod(server)
    assert server.json("/stats/summary")["pods"][0]["podRef"]["uid"] == UID
    assert metric(server, "plimsoll_runtime_up", runtime="containerd") == [0]


def test_only_the_listed_environment_is_shown(serve, node):
    pod = node.add_cgroup(f"{CGROUPFS_POD}/{'1' * 64}")
    node.add_containerd_task("1" * 64)
    web = node.add_cgroup(f"/docker/{WEB}")
    with MockDocker([container("web", env=["APP_MODE=a=b", "SECRET=1", "ZONE=x"])]) as docker:
        server = serve(*node.flags, docker.flag)
        assert "envs" not in named(server, web) | named(server, pod)
        flags = ["--env_metadata_whitelist=APP_,", "--docker_env_metadata_whitelist=ZONE"]
        server = serve(*node.flags, docker.flag, *flags)
        assert named(server, web)["envs"] == {"app_mode": "a=b", "zone": "x"}
        assert named(server, pod)["envs"] == {"APP_MODE": "live"}


@pytest.mark.parametrize("events", [True, False])
def test_health_and_restarts_show(serve, node, events):
    cgroup = node.add_cgroup(f"/docker/{WEB}")
    healthy = container("web", pid=7, State={"Health": {"Status": "healthy"}})
    with MockDocker([healthy], events=events) as docker:
        server = serve(*node.flags, docker.flag)
        wait_for_metric(server, 1, "container_health_state", name="web")
        docker.change(WEB, "health_status: unhealthy", State={"Health": {"Status": "unhealthy"}})
        wait_for_metric(server, 0, "container_health_state", name="web")
        restarted = {"Pid": 8, "StartedAt": "2024-05-02T00:00:00Z"}
        docker.change(WEB, "start", RestartCount=1, State=restarted)
        eventually(lambda: specs(server)[cgroup].get("labels") == {"restartcount": "1"})
        assert specs(server)[cgroup]["start_time"] == restarted["StartedAt"]


def test_a_quiet_container_is_not_asked_about_again(serve, node):
    containers = [container(f"web-{index}", pid=7) for index in range(50)]
    cgroups = [node.add_cgroup(f"/docker/{each['Id']}") for each in containers]
    with MockDocker(containers) as docker:
        server = serve(*node.flags, docker.flag)
        for cgroup in cgroups:
            named(server, cgroup)
        eventually(lambda: "/_ping" in docker.requests)
        # Once to learn its name, and once more when the events begin.
        assert all(docker.requests.count(f"/containers/{c['Id']}/json") <= 3 for c in containers)


def test_a_hung_daemon_delays_nothing(serve, node):
    web = node.add_cgroup(f"/docker/{WEB}")
    node.add_cgroup(f"{CGROUPFS_POD}/{'1' * 64}")
    node.add_containerd_task("1" * 64)
    with MockDocker([container("web")]) as docker:
        docker.hung = ("/",)
        leaver, stayer = serve(*node.flags, docker.flag), serve(*node.flags, docker.flag)
        wait_for_pod(stayer)
        assert metric(stayer, "container_cpu_usage_seconds_total", id=web) == [2]
        assert metric(stayer, "plimsoll_runtime_up", runtime="docker") == [0]
        assert stayer.text("/healthz") == "ok"
        assert leaver.stop() == 0
        docker.hung = ()
        named(stayer, web)


def test_one_stuck_container_costs_only_its_own_name(serve, node):
    stuck = node.add_cgroup(f"/docker/{WEB}")
    with MockDocker([container("web"), container("db")]) as docker:
        docker.hung = (f"/containers/{WEB}",)
        server = serve(*node.flags, docker.flag)
        eventually(lambda: f"/containers/{WEB}/json" in docker.requests)
        named(server, node.add_cgroup(f"/docker/{container_id('db')}"))
        assert "aliases" not in specs(server)[stuck]
        assert metric(server, "plimsoll_runtime_up", runtime="docker") == [1]


def test_a_daemon_may_come_late_go_and_return_as_another_version(serve, node):
    web = node.add_cgroup(f"/docker/{WEB}")
    socket = node.path("/run/docker.sock")
    server = serve(*node.flags)
    assert metric(server, "plimsoll_runtime_up") == []
    with MockDocker([container("web")], path=socket, api=("1.12", "1.39")):
        named(server, web)
    wait_for_metric(server, 0, "plimsoll_runtime_up", runtime="docker")
    assert specs(server)[web]["aliases"][0] == "web"

    containers = [container("web", Name="/renamed"), container("db")]
    with MockDocker(containers, path=socket, api=("1.44", "1.52")):
        named(server, node.add_cgroup(f"/docker/{container_id('db')}"))
        eventually(lambda: specs(server)[web]["aliases"][0] == "renamed")
        wait_for_metric(server, 1, "plimsoll_runtime_up", runtime="docker")
        assert server.log.count("is missing") <= 1


@pytest.mark.parametrize("removed", [False, True])
def test_an_ending_is_told_and_the_series_end(serve, node, removed):
    cgroup = node.add_cgroup(f"/docker/{WEB}")
    with MockDocker([container("web", pid=7)]) as docker:
        server = serve(*node.flags, docker.flag)
        named(server, cgroup)
        if removed:  # as by "docker run --rm": only the events tell
            eventually(lambda: docker.listeners)
            docker.emit("oom", WEB)
            docker.emit("die", WEB, exitCode="137")
            docker.change(WEB, "rename", Name="/heard")
            eventually(lambda: specs(server)[cgroup]["aliases"][0] == "heard")
            del docker.containers[WEB]
        else:
            docker.containers[WEB]["State"] |= {
                "Running": False,
                "OOMKilled": True,
                "ExitCode": 137,
            }
        node.remove_cgroup(cgroup)
        target = "/api/v1.3/events?oom_kill_events=true&deletion_events=true&subcontainers=true"
        events = eventually(lambda: len(told := server.json(target)) == 2 and told)
        assert [event["event_type"] for event in events] == ["oomKill", "containerDeletion"]
        assert events[1]["event_data"]["container_deletion"]["exit_code"] == 137
        assert metric(server, "container_cpu_usage_seconds_total", id=cgroup) == []


def du(*paths):
    lines = subprocess.check_output(["du", "-scB1", *paths], text=True).splitlines()
    return int(lines[-1].split()[0])


@pytest.mark.parametrize("store", ["overlay2", "containerd"])
def test_disk_usage_is_the_writable_layer_and_the_logs(serve, node, store):
    node.add_cgroup(f"/docker/{WEB}")
    layer, logs = f"/var/lib/{store}/layer", f"/var/lib/docker/containers/{WEB}"
    node.write(f"{layer}/data/file", "x" * 100_000)
    node.write(f"{logs}/json.log", "x" * 20_000)
    data = {"UpperDir": layer} if store == "overlay2" else None
    if not data:
        mount = f"9 1 0:40 / / rw - overlay overlay rw,lowerdir=/l,upperdir={layer},workdir=/w\n"
        node.write("/proc/7/mountinfo", mount)
    web = container("web", labels={"tier": "front"}, pid=7, GraphDriver={"Data": data})
    labels = {"name": "web", "image": "example.test/box:1.0", "container_label_tier": "front"}
    with MockDocker([web]) as docker:
        server = serve(*node.flags, docker.flag)
        size = du(node.path(layer), node.path(logs))
        wait_for_metric(server, size, "container_fs_usage_bytes", **labels)


def test_a_pods_disk_usage_counts_the_logs_of_its_current_run(serve, node):
    cgroup = node.add_cgroup(f"{CGROUPFS_POD}/{WEB}")
    node.add_containerd_task(WEB)
    node.write("/snapshots/3/fs/file", "x" * 50_000)
    node.write("/proc/4242/mountinfo", "9 1 0:40 / / rw - overlay none upperdir=/snapshots/3/fs\n")
    logs = f"/var/log/pods/default_shop_{UID}/app"
    for name in ("9.log", "10.log", "10.log.20240501-100000.gz"):
        node.write(f"{logs}/{name}", "x" * 10_000)
    server = serve(*node.flags)
    assert named(server, cgroup)["labels"]["restartcount"] == "10"

    def measured():
        pods = server.json("/stats/summary")["pods"]
        return pods and "logs" in pods[0]["containers"][0] and pods[0]["containers"][0]

    app = eventually(measured)
    assert app["rootfs"]["usedBytes"] == du(node.path("/snapshots/3/fs"))
    assert app["logs"]["usedBytes"] == du(*node.path(logs).glob("10.log*"))
