"""Plimsoll alone, on scenarios of growing size."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from bench import report
from bench.contender import Contender
from bench.side_by_side import GZIP, REQUESTS, SMALL_TARGETS, first_answer

SIZES = (10, 100, 1_000, 10_000)
KUBELET_REQUESTS = [("/metrics/resource", None), ("/stats/summary", None)]
OWN_REQUESTS = [("/metrics/cadvisor", GZIP), ("/capacity", None), ("/providers", None)]


def write_scenario(folder, pods):
    """A 256-CPU node with a day of history, and pods of two containers."""
    containers = [
        {"pod": f"shop/web-{pod}", "container": name, "cpu": f"{1 + pod % 19}m", "memory": "40Mi"}
        for pod in range(pods)
        for name in ("app", "sidecar")
    ]
    path = Path(folder, f"{pods}.json")
    scenario = {"machine": {"cpu": 256, "memory": "2Ti"}, "uptime": "25h", "containers": containers}
    path.write_text(json.dumps(scenario))
    return f"--scenario={path}"


def command_time(*command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def measure(plimsoll, scenario):
    """The cells of one size, by row."""
    cells = {
        "From exec to the first answer": report.milliseconds(
            first_answer(plimsoll, scenario, runs=3)
        ),
        "`show`": report.milliseconds(command_time(plimsoll, "show", scenario)),
        "`snapshot`": report.milliseconds(command_time(plimsoll, "snapshot", scenario)),
    }
    requests = REQUESTS + [(each, None) for each in SMALL_TARGETS] + KUBELET_REQUESTS + OWN_REQUESTS
    costs = []
    for tls in (False, True):
        with Contender(plimsoll, scenario, tls=tls) as server:
            costs.append(server.costs(requests, repeats=3))
            cells.setdefault("Resident memory", report.mebibytes(server.resident_bytes()))
    for request, (plain, _), (secure, _) in zip(requests, *costs, strict=True):
        both = f"{report.rounded(plain * 1000)} / {report.milliseconds(secure)}"
        cells[report.request_label(*request)] = both
    return cells


def scale(plimsoll):
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(plimsoll, write_scenario(folder, size // 2)) for size in SIZES]
    report.table("Containers; requests are HTTP / TLS", *(f"{size:,}" for size in SIZES))
    for label in columns[0]:
        report.row(label, *(column[label] for column in columns))


def kubelet(plimsoll):
    report.table("110 pods of two containers", *(f"`{target}`" for target, _ in KUBELET_REQUESTS))
    with tempfile.TemporaryDirectory() as folder:
        for tls in (False, True):
            with Contender(plimsoll, write_scenario(folder, 110), tls=tls) as server:
                costs = server.costs(KUBELET_REQUESTS, repeats=9)
                warm = [server.cost_back_to_back(target) for target, _ in KUBELET_REQUESTS]
            scheme = "TLS" if tls else "HTTP"
            report.row(f"{scheme}, back to back", *map(report.milliseconds, warm))
            report.row(f"{scheme}, after a pause", *(report.milliseconds(cpu) for cpu, _ in costs))
