"""Every call of cAdvisor's own Go clients decodes, with the right values."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import docker
from harness.program import REPOSITORY, eventually
from harness.scenarios import CLOCK, control, scenario_flag
from harness.workloads import MEBIBYTE, LoadedNode


@pytest.fixture(scope="module")
def clients():
    if not shutil.which("go"):
        pytest.skip("go is needed to build cAdvisor's clients")
    program = REPOSITORY / "build" / "tools" / "go_clients"
    source = Path(__file__).with_name("go_clients")
    subprocess.run(["go", "test", "-c", "-o", program], cwd=source, check=True)
    return program


def run_clients(program, server, make_container, **expected):
    environment = {name.upper(): str(value) for name, value in expected.items()}
    command = [program, "-test.v", "-test.timeout=2m"]
    with subprocess.Popen(command, env=os.environ | environment | {"URL": server.url}) as tests:
        for index in itertools.count():
            try:
                assert tests.wait(timeout=0.5) == 0
                return
            except subprocess.TimeoutExpired:
                make_container(f"brief{index}")


def test_against_a_real_load(clients, serve, cgroup, tmp_path):
    node = LoadedNode(cgroup, tmp_path / "run")
    path = f"docker/{docker.container_id('web')}"
    load = node.load(path, cores=0.25, mebibytes=200)
    with docker.MockDocker(
        [docker.container("web", pid=load.pid, labels={"tier": "front"})]
    ) as mock:
        server = serve(mock.flag, "--providers=procfs,sysfs", wrapper=node.wrapper)
        eventually(lambda: len(server.json("/api/v1.3/docker/web")[f"/{path}"]["stats"]) >= 5)
        run_clients(
            clients,
            server,
            cgroup.child,
            node_cores=os.sysconf("SC_NPROCESSORS_ONLN"),
            node_memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
            web_path=f"/{path}",
            web_cores=0.25,
            web_memory=200 * MEBIBYTE,
            tolerance=0.15,
        )


def test_against_a_scenario(clients, serve, tmp_path):
    scenario = """
    machine: {cpu: 48, memory: 192Gi}
    uptime: 2h  # within the age for which its creation event is kept
    containers:
      - name: /docker/web
        image: example.test/box:1.0
        labels: {tier: front}
        cpu: 750m
        memory: 300Mi
        limits: {cpu: 750m}
    """
    for second in range(1, 100):
        scenario += f"  - {{name: /brief{second}, start: {second}s}}\n    "
    server = serve(scenario_flag(tmp_path, scenario), CLOCK)
    run_clients(
        clients,
        server,
        lambda _: control(server, "clock", {"advance": "1s"}),
        node_cores=48,
        node_memory=192 << 30,
        web_path=next(iter(server.json("/api/v1.3/docker/web"))),
        web_cores=0.75,
        web_memory=300 * MEBIBYTE,
        tolerance=1e-6,
    )
