"""A real Prometheus scrapes Plimsoll, and the usual dashboard queries return the load."""

import json
import subprocess
import sys
import urllib.parse
import urllib.request

import pytest

from harness import docker
from harness.daemons import daemon, free_port
from harness.program import eventually
from harness.workloads import MEBIBYTE, LoadedNode
from interop.debian import need_packages

# A megabyte a second, over a network namespace's own loopback device. That is renamed, since "lo"
# is never reported.
SENDER = """
import itertools, socket, subprocess, time
subprocess.run("ip link set lo name eth0 && ip link set eth0 up", shell=True, check=True)
sink = socket.socket(type=socket.SOCK_DGRAM)
sink.bind(("127.0.0.1", 0))
start = time.monotonic()
for sent in itertools.count():
    time.sleep(max(0, start + sent / 50 - time.monotonic()))
    sink.sendto(bytes(20000), sink.getsockname())
    sink.recv(20000)
"""

# What promtool says of cAdvisor's own names, which dashboards depend on.
INHERITED_FINDINGS = {
    "cadvisor_version_info label names should be written in 'snake_case' not 'camelCase'",
    "container_cpu_load_d_average_10s metric names should not contain abbreviated units",
    'container_fs_inodes_total non-counter metrics should not have "_total" suffix',
    'container_memory_failcnt counter metrics should have "_total" suffix',
}

AWKWARD = 'say "hi"\n\\ back, café'


@pytest.fixture(scope="module", autouse=True)
def programs():
    need_packages("iproute2", "prometheus")


@pytest.fixture
def server(serve, cgroup, tmp_path):
    node = LoadedNode(cgroup, tmp_path / "run")
    burner = node.load(f"docker/{docker.container_id('web')}", cores=0.2, mebibytes=200)
    sender = cgroup.child(f"docker/{docker.container_id('feed')}").spawn(
        ["unshare", "--net", sys.executable, "-c", SENDER]
    )
    containers = [
        docker.container("web", pid=burner.pid, labels={"my.note": AWKWARD}),
        docker.container("feed", pid=sender.pid),
    ]
    with docker.MockDocker(containers) as mock:
        yield serve(mock.flag, wrapper=node.wrapper)


@pytest.fixture
def query(server, tmp_path):
    """Gives each result's value, by its `name` label."""
    target = {"targets": ["{}:{}".format(*server.address)]}
    job = {"job_name": "cadvisor", "scrape_interval": "1s", "static_configs": [target]}
    (tmp_path / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    address = f"127.0.0.1:{free_port()}"

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        try:
            with urllib.request.urlopen(url, timeout=10) as answer:
                results = json.load(answer)["data"]["result"]
        except OSError:
            return {}
        return {each["metric"].get("name"): float(each["value"][1]) for each in results}

    command = [
        "prometheus",
        f"--config.file={tmp_path}/prometheus.yml",
        f"--storage.tsdb.path={tmp_path}/data",
        f"--web.listen-address={address}",
    ]
    with daemon(command, tmp_path / "prometheus.log"):
        yield ask


def test_dashboard_queries_return_the_load(query):
    def rate(family):
        return f'sum by (name) (rate(container_{family}_total{{image!=""}}[10s]))'

    for expression, name, expected in [
        (rate("cpu_usage_seconds"), "web", 0.2),
        ('container_memory_working_set_bytes{name=~".+"}', "web", 200 * MEBIBYTE),
        (rate("network_receive_bytes"), "feed", 1e6),
        (rate("network_transmit_bytes"), "feed", 1e6),
        (f"{rate('cpu_cfs_throttled_periods')} / {rate('cpu_cfs_periods')}", "web", 1),
        ("container_spec_cpu_quota / container_spec_cpu_period", "web", 0.2),
        (f"container_health_state{{container_label_my_note={json.dumps(AWKWARD)}}}", "web", -1),
    ]:

        def matches(expression=expression, name=name, expected=expected):
            assert query(expression).get(name) == pytest.approx(expected, rel=0.1), expression
            return True

        eventually(matches, timeout=60)
    assert query("min_over_time(up[5m])") == {None: 1}


@pytest.mark.parametrize("path", ["/metrics", "/metrics/cadvisor", "/metrics/resource"])
def test_promtool_finds_nothing_that_it_does_not_find_in_cadvisor(server, path):
    eventually(lambda: 'name="web"' in server.text("/metrics"))
    checked = subprocess.run(
        ["promtool", "check", "metrics"],
        input=server.text(path),
        capture_output=True,
        text=True,
        check=False,
    )
    assert set(checked.stderr.splitlines()) <= INHERITED_FINDINGS
