"""A cgroup v2 kernel with a real Docker and containerd, watched as root and as an ordinary user."""

import json
import platform

import pytest

from harness import exposition
from harness.guest import Guest
from harness.program import eventually
from interop.debian import need_packages

MEBIBYTE = 1 << 20
IMAGE = "example.test/box:1.0"
PATIENCE = 240  # emulation is slow

START_DAEMONS = f"""
containerd >/tmp/containerd.log 2>&1 &
until [ -S /run/containerd/containerd.sock ]; do sleep 1; done
dockerd --containerd /run/containerd/containerd.sock --iptables=false >/tmp/docker.log 2>&1 &
mkdir -p /box/bin /box/data
cp /bin/busybox /box/bin
for applet in $(busybox --list); do [ $applet = busybox ] || ln -s busybox /box/bin/$applet; done
until [ -S /run/docker.sock ] && docker version; do
  kill -0 $! || {{ cat /tmp/docker.log; exit 1; }}
  sleep 1
done
tar -C /box -c . | docker import - {IMAGE}
"""
HOG = "dd if=/dev/zero of=/dev/null bs=64M count=1"


class Watcher:
    """The program, serving in the guest."""

    def __init__(self, guest, port, command):
        self._guest, self._port = guest, port
        guest.run(f"""
            {command.format(flags=f"--port={port}")} >/tmp/{port}.log 2>&1 &
            until wget -qO- http://127.0.0.1:{port}/healthz 2>/dev/null; do
              kill -0 $! || {{ cat /tmp/{port}.log; exit 1; }}
              sleep 1
            done
        """)

    def text(self, target):
        return self._guest.run(f"wget -qO- 'http://127.0.0.1:{self._port}{target}'")

    def json(self, target):
        return json.loads(self.text(target))

    def metrics(self, target="/metrics"):
        return exposition.parse(self.text(target))

    def spec(self, cgroup):
        return self.json(f"/api/v2.0/spec{cgroup}")[cgroup]

    def sample(self, cgroup):
        return self.json(f"/api/v2.1/stats{cgroup}?count=1")[cgroup]["stats"][-1]

    def events(self, cgroup):
        events = self.json("/api/v1.3/events?all_events=true&subcontainers=true&max_events=1000")
        return [event for event in events if event["container_name"] == cgroup]

    def cgroups(self):
        return set(self.json("/api/v2.0/spec?recursive=true"))


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    if platform.machine() != "x86_64":
        pytest.skip("the guest runs this machine's build of the program, and is x86-64")
    need_packages("e2fsprogs", "qemu-system-x86")
    with Guest(tmp_path_factory.mktemp("guest")) as booted:
        yield booted


@pytest.fixture(scope="module")
def daemons(guest):
    guest.run(START_DAEMONS)


@pytest.fixture(scope="module")
def watchers(guest, request):
    """Both start before the runtimes do. The ordinary user is in the group "docker"."""
    root = Watcher(guest, 8001, "plimsoll {flags}")
    user = Watcher(guest, 8002, "su watcher -c 'exec plimsoll {flags}'")
    request.getfixturevalue("daemons")
    return root, user


def run_container(guest, name, script, options=""):
    """Returns its cgroup."""
    output = guest.run(f"docker run -d --name {name} {options} {IMAGE} sh -c '{script}'")
    return f"/docker/{output.split()[-1]}"


def kernel_value(guest, cgroup, file, key=None):
    text = guest.run(f"cat /sys/fs/cgroup{cgroup}/{file}")
    return int(dict(map(str.split, text.splitlines()))[key] if key else text)


def wait_for_names(watchers, cgroup, name):
    for watcher in watchers:
        eventually(lambda w=watcher: name in w.spec(cgroup).get("aliases", []), PATIENCE)


def kinds(events):
    return [event["event_type"] for event in events]


def test_a_docker_container_appears_is_counted_and_goes(guest, watchers):
    work = (
        "dd if=/dev/zero of=/data/f bs=1M count=12 conv=fsync;"
        "dd if=/dev/zero of=/dev/shm/m bs=1M count=6; ping -c 2 -s 1000 172.17.0.1; exec sleep 9999"
    )
    options = "--label tier=front -e SECRET=1 -m 256m --cpus 0.5 --cpu-shares 512 --pids-limit 100"
    cgroup = run_container(guest, "web", work, options)
    wait_for_names(watchers, cgroup, "web")
    (told,) = json.loads(guest.run("docker inspect web"))
    pid = told["State"]["Pid"]
    eventually(lambda: guest.run(f"cat /proc/{pid}/comm") == "sleep\n", PATIENCE)

    def counts_agree(watcher):
        sample = watcher.sample(cgroup)
        used = kernel_value(guest, cgroup, "memory.current")
        idle = kernel_value(guest, cgroup, "memory.stat", "inactive_file")
        cpu = kernel_value(guest, cgroup, "cpu.stat", "usage_usec")
        assert sample["cpu"]["usage"]["total"] == cpu * 1000
        assert sample["memory"]["usage"] == used > 18 * MEBIBYTE
        assert sample["memory"]["working_set"] == used - idle
        page = watcher.metrics()
        sent = int(guest.run(f"awk '/eth0/ {{ print $10 }}' /proc/{pid}/net/dev"))
        assert page.find("container_network_transmit_bytes_total", name="web") == [sent]
        assert sent > 2000
        written = page.find("container_fs_writes_bytes_total", name="web", device="/dev/nvme0n1")
        assert sum(written) >= 12 * MEBIBYTE
        throttled = kernel_value(guest, cgroup, "cpu.stat", "nr_throttled")
        assert page.find("container_cpu_cfs_throttled_periods_total", name="web") == [throttled]
        waited = int(guest.run(f"cat /sys/fs/cgroup{cgroup}/cpu.pressure").split()[4][6:])
        waiting = page.find("container_pressure_cpu_waiting_seconds_total", name="web")
        assert waiting == [pytest.approx(waited / 1e6)]
        whole = sum(kernel_value(guest, "", "memory.stat", key) for key in ("anon", "file"))
        assert page.find("container_memory_usage_bytes", id="/") == [pytest.approx(whole, rel=0.05)]
        assert page.find("plimsoll_runtime_up", runtime="docker") == [1]
        return True

    for watcher in watchers:
        spec = watcher.spec(cgroup)
        assert (spec["namespace"], spec["image"]) == ("docker", IMAGE)
        assert spec["labels"] == {"tier": "front"}
        assert "envs" not in spec
        assert spec["start_time"] == told["State"]["StartedAt"]
        assert spec["memory"]["limit"] == 256 * MEBIBYTE
        assert (spec["cpu"]["limit"], spec["cpu"]["quota"]) == (512, 50000)
        eventually(lambda w=watcher: counts_agree(w), PATIENCE)
        (process,) = watcher.json(f"/api/v2.0/ps{cgroup}")
        assert (process["pid"], process["cmd"], process["user"]) == (pid, "sleep", "root")

    root, user = watchers
    layer = 1024 * int(guest.run(f"du -sk {told['GraphDriver']['Data']['UpperDir']}").split()[0])
    eventually(
        lambda: root.sample(cgroup).get("filesystem", {}).get("baseUsageBytes") == layer, PATIENCE
    )
    assert user.metrics().find("container_fs_usage_bytes", name="web") == []

    guest.run("docker kill web")
    for watcher in watchers:
        eventually(lambda w=watcher: cgroup not in w.cgroups(), PATIENCE)
        assert kinds(watcher.events(cgroup)) == ["containerCreation", "containerDeletion"]
        assert watcher.metrics().find("container_cpu_usage_seconds_total", name="web") == []


def test_a_container_that_outlives_an_oom_kill(guest, watchers):
    cgroup = run_container(
        guest, "survivor", f'trap "{HOG}" USR1; sleep 9999 & wait; wait', "-m 16m"
    )
    wait_for_names(watchers, cgroup, "survivor")
    guest.run("docker kill -s USR1 survivor")
    for watcher in watchers:
        eventually(lambda w=watcher: "oomKill" in kinds(w.events(cgroup)), PATIENCE)
        assert kinds(watcher.events(cgroup)).count("oomKill") == 1
        assert watcher.metrics().find("container_oom_events_total", name="survivor") == [1]
    guest.run("docker rm -f survivor")


def test_an_oom_kill_is_told_of_a_container_that_is_removed_at_once(guest, watchers):
    script = f'trap "exec {HOG}" USR1; while :; do sleep 1; done'
    cgroup = run_container(guest, "victim", script, "--rm -m 16m")
    wait_for_names(watchers, cgroup, "victim")
    guest.run("docker kill -s USR1 victim")
    for watcher in watchers:
        eventually(lambda w=watcher: "containerDeletion" in kinds(w.events(cgroup)), PATIENCE)
        assert kinds(watcher.events(cgroup)).count("oomKill") == 1
        assert watcher.metrics().find("container_oom_events_total", name="victim") == [1]
        assert cgroup not in watcher.cgroups()


def test_health_names_and_restarts_follow_dockers_events(guest, watchers):
    cgroup = run_container(guest, "checked", "exec sleep 9999", "--restart always")
    wait_for_names(watchers, cgroup, "checked")
    first_start = watchers[0].spec(cgroup)["start_time"]
    guest.run("docker rename checked renamed")
    wait_for_names(watchers, cgroup, "renamed")
    assert watchers[0].spec(cgroup)["start_time"] == first_start

    guest.run(f"kill -9 $(cat /sys/fs/cgroup{cgroup}/cgroup.procs)")
    for watcher in watchers:
        eventually(
            lambda w=watcher: w.spec(cgroup).get("labels") == {"restartcount": "1"}, PATIENCE
        )
        eventually(lambda w=watcher: w.spec(cgroup).get("start_time", "") > first_start, PATIENCE)
    guest.run("docker rm -f renamed")

    check = "--health-cmd 'test -e /data/well' --health-interval 5s --health-retries 1"
    cgroup = run_container(guest, "patient", "exec sleep 9999", check)

    def health_is(value):
        return all(
            w.metrics().find("container_health_state", name="patient") == [value] for w in watchers
        )

    eventually(lambda: health_is(0), PATIENCE)
    guest.run("docker exec patient touch /data/well")
    eventually(lambda: health_is(1), PATIENCE)
    guest.run("docker rm -f patient")


def test_a_pods_container_under_containerd(guest, watchers):
    identifier, uid = "5d" * 32, "1cd9d231-f434-63b1-90c0-eedccfad417a"
    cgroup = f"/kubepods/burstable/pod{uid}/{identifier}"
    annotations = {
        "container-type": "container",
        "container-name": "app",
        "image-name": IMAGE,
        "sandbox-name": "shop",
        "sandbox-namespace": "default",
        "sandbox-uid": uid,
    }
    options = " ".join(f"--annotation io.kubernetes.cri.{k}={v}" for k, v in annotations.items())
    log = f"/var/log/pods/default_shop_{uid}/app/0.log"
    guest.run(f"""
        mkdir -p /var/log/containers $(dirname {log})
        touch {log}
        ln -s {log} /var/log/containers/shop_default_app-{identifier}.log
        docker save {IMAGE} | ctr -n k8s.io images import -
        ctr -n k8s.io run -d --null-io --cgroup {cgroup} {options} {IMAGE} {identifier} \
          sh -c 'dd if=/dev/zero of=/data/f bs=1M count=3; exec sleep 9999'
    """)
    wait_for_names(watchers, cgroup, identifier)

    def cpu_agrees(watcher):
        labels = {"namespace": "default", "pod": "shop", "container": "app"}
        told = watcher.metrics("/metrics/resource").find(
            "container_cpu_usage_seconds_total", **labels
        )
        return told == [pytest.approx(kernel_value(guest, cgroup, "cpu.stat", "usage_usec") / 1e6)]

    for watcher in watchers:
        eventually(lambda w=watcher: cpu_agrees(w), PATIENCE)
    # Only root may read containerd's state. The ordinary user goes by the name of the log.
    root, user = watchers
    assert root.spec(cgroup)["image"] == IMAGE
    assert root.metrics().find("plimsoll_runtime_up", runtime="containerd") == [1]
    assert user.metrics().find("plimsoll_runtime_up", runtime="containerd") == [0]

    def layer_bytes():
        (container,) = root.json("/stats/summary")["pods"][0]["containers"]
        return container.get("rootfs", {}).get("usedBytes", 0)

    eventually(lambda: 3 * MEBIBYTE <= layer_bytes() < 4 * MEBIBYTE, PATIENCE)

    guest.run(f"ctr -n k8s.io tasks rm -f {identifier}")
    for watcher in watchers:
        eventually(lambda w=watcher: cgroup not in w.cgroups(), PATIENCE)


@pytest.mark.usefixtures("daemons")
def test_in_a_container_it_reports_a_limited_node_or_with_a_root_the_host(guest):
    program = "-v /bin/plimsoll:/bin/plimsoll -v /lib:/lib -v /lib64:/lib64"
    run = f"docker run --rm --network host -e LD_LIBRARY_PATH=/lib {program}"
    limited = Watcher(guest, 8003, f"{run} --name node -m 256m --cpus 1 {IMAGE} plimsoll {{flags}}")
    machine = limited.json("/api/v2.0/machine")
    assert (machine["num_cores"], machine["memory_capacity"]) == (1, 256 * MEBIBYTE)
    cgroup = "/docker/" + guest.run("docker inspect -f '{{.Id}}' node").strip()
    (usage,) = eventually(lambda: limited.metrics().find("container_memory_usage_bytes", id="/"))
    assert usage == pytest.approx(kernel_value(guest, cgroup, "memory.current"), abs=8 * MEBIBYTE)

    # cAdvisor's usual mounts.
    mounts = "-v /:/rootfs:ro -v /var/run:/var/run:ro -v /sys:/sys:ro"
    host = Watcher(guest, 8004, f"{run} --name host -m 256m {mounts} {IMAGE} plimsoll {{flags}}")
    machine = host.json("/api/v2.0/machine")
    assert machine["num_cores"] == 2
    assert machine["memory_capacity"] > 1024 * MEBIBYTE
    wait_for_names([host], cgroup, "node")
    assert [process["cmd"] for process in host.json(f"/api/v2.0/ps{cgroup}")] == ["plimsoll"]
    guest.run("docker rm -f node host")
