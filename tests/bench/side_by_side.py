"""Plimsoll and cAdvisor in one run, with default flags."""

import contextlib
import statistics
import subprocess
import time

from bench import report
from bench.contender import Contender, read_all
from harness.cgroups import UNIFIED, Cgroup

GZIP = {"Accept-Encoding": "gzip"}
TURNS = 25  # short and many, since the speed of a shared machine drifts within seconds
WAKE_EACH_SECOND = ["perl", "-e", "sleep 1 while 1"]
REQUESTS = [
    ("/metrics", None),
    ("/metrics", GZIP),
    ("/api/v2.1/stats?recursive=true&count=1", None),
    ("/api/v2.0/summary?recursive=true", None),
    ("/api/v1.3/subcontainers", None),
    ("/api/v2.0/spec?recursive=true", None),
    ("/api/v2.0/stats?recursive=true&count=2", None),
    ("/api/v2.1/machinestats", None),
    ("/api/v1.3/containers/", None),
]
# A request that costs cAdvisor less than this is lost in its sampling, unless it is timed in bulk.
SAMPLING_NOISE = 0.020
SMALL_TARGETS = [
    "/api/v1.3/docker",
    "/api/v1.3/events?all_events=true&subcontainers=true&max_events=100",
    "/api/v2.0/ps",
    "/api/v2.0/storage",
    "/api/v2.0/attributes",
    "/api/v2.0/machine",
    "/validate/",
]


def first_answer(program, *flags, runs):
    times = []
    for _ in range(runs):
        with Contender(program, *flags) as server:
            times.append(server.first_answer)
    return statistics.median(times)


def host(plimsoll, cadvisor, rootfs):
    report.comparison("This host")
    starts = first_answer(cadvisor, runs=1), first_answer(plimsoll, runs=21)
    report.compare("From exec to the first answer", *starts, report.milliseconds)
    if rootfs:
        start = first_answer(plimsoll, f"--rootfs={rootfs}", runs=21)
        report.row("The same, with `--rootfs`", "", report.milliseconds(start), "")
    with Contender(cadvisor) as theirs, Contender(plimsoll) as ours:
        time.sleep(3)
        for target in ("/api/v2.0/machine", "/api/v2.0/summary"):
            runs = [
                [each.requests_per_cpu_second(target) for each in (theirs, ours)]
                for _ in range(TURNS)
            ]
            rates = map(statistics.median, zip(*runs, strict=True))
            report.compare(f"`{target}`, requests per CPU-second", *rates, report.rounded, True)


def kernel_bytes(cgroup):
    if not UNIFIED:
        return int(cgroup.file("memory.kmem.usage_in_bytes").read_text())
    lines = cgroup.file("memory.stat").read_text().splitlines()
    return int(dict(line.split() for line in lines)["kernel"])


def slowest_answer_during(server, large_target):
    """How long small requests wait at most while a large answer is streamed."""
    # In a process of its own, since a thread would hold up ours for Python's lock.
    fetch = ["curl", "-sfo", "/dev/null", f"http://127.0.0.1:{server.port}{large_target}"]
    with contextlib.closing(server.connect()) as small, subprocess.Popen(fetch) as download:
        waits = []
        while download.poll() is None or not waits:
            for target in ("/healthz", "/api/v2.0/machine"):
                started = time.perf_counter()
                read_all(small, target)
                waits.append(time.perf_counter() - started)
            time.sleep(0.002)
    assert download.returncode == 0
    return max(waits)


def start_inside(node, name, program, stack):
    """Starts a program that sees `node` as its root, in a child that tells its kernel memory."""
    own = node.child(name)
    move = "".join(f"echo $$ > /sys/fs/cgroup/{key}/{name}/cgroup.procs\n" for key in own.folders)
    wrapper = [*node.as_root(), "sh", "-ec", f'{move}exec "$@"', "-"]
    return stack.enter_context(Contender(program, wrapper=wrapper)), own


@contextlib.contextmanager
def loaded_node(plimsoll, cadvisor, count, history):
    """Yields both servers, their cgroups, and the share of a core that each takes to sample."""
    with Cgroup() as node, contextlib.ExitStack() as stack:
        for index in range(count):
            node.child(f"load/c{index}").spawn(WAKE_EACH_SECOND)
        node.child("plimsoll")  # cAdvisor can fail to summarize a cgroup that is made as it runs
        theirs, their_cgroup = start_inside(node, "cadvisor", cadvisor, stack)
        ours, our_cgroup = start_inside(node, "plimsoll", plimsoll, stack)
        both = theirs, ours

        window = min(30, history)
        time.sleep(history - window)
        before = [each.cpu_seconds() for each in both]
        time.sleep(window)
        shares = [
            (each.cpu_seconds() - cpu) / window for each, cpu in zip(both, before, strict=True)
        ]
        # cAdvisor samples all the time, so that share is taken off. Plimsoll gets no such credit.
        theirs.idle_share = shares[0]
        yield both, (their_cgroup, our_cgroup), shares


def small_answers(plimsoll, cadvisor):
    with loaded_node(plimsoll, cadvisor, count=100, history=10) as (both, _, _):
        report.comparison("100 containers, back to back")
        for target in SMALL_TARGETS:
            costs = [each.cost_back_to_back(target) for each in both]
            report.compare(f"`{target}`", *costs, report.milliseconds)


def containers(plimsoll, cadvisor, count, history):
    with loaded_node(plimsoll, cadvisor, count, history) as (both, cgroups, shares):
        resident = [each.resident_bytes() for each in both]
        kernel = [kernel_bytes(each) for each in cgroups]

        report.comparison(f"{count:,} containers")
        report.compare("Sampling, share of a core", *shares, report.percent)
        report.compare("Resident memory", *resident, report.mebibytes)
        with_kernel = map(sum, zip(resident, kernel, strict=True))
        report.compare("The same, with the kernel's memory for it", *with_kernel, report.mebibytes)

        costs = [each.costs(REQUESTS) for each in both]
        after = [each.resident_bytes() for each in both]
        report.compare("Resident memory after the requests below", *after, report.mebibytes)
        for request, (their_cpu, _), (our_cpu, _) in zip(REQUESTS, *costs, strict=True):
            if their_cpu < SAMPLING_NOISE:
                their_cpu = both[0].cost_back_to_back(request[0], seconds=3)
            report.compare(report.request_label(*request), their_cpu, our_cpu, report.milliseconds)
        waits = [slowest_answer_during(each, "/api/v1.3/subcontainers") for each in both]
        report.compare("Slowest small answer during `subcontainers`", *waits, report.milliseconds)
