"""Plimsoll while cgroups come and go."""

import collections
import contextlib
import json
import time

from bench import report
from bench.contender import Contender
from harness.cgroups import Cgroup

PER_SECOND = 100
ALIVE = 200
REPORTS = 5


def container_count(server):
    with contextlib.closing(server.connect()) as connection:
        connection.request("GET", "/api/v2.0/spec?recursive=true")
        return len(json.load(connection.getresponse()))


def churn(plimsoll, seconds):
    report.table(f"{PER_SECOND} cgroups a second", "Resident memory", "Descriptors", "Containers")
    with Cgroup() as node, Contender(plimsoll, wrapper=node.as_root()) as server:

        def observe(label):
            memory = report.mebibytes(server.resident_bytes())
            report.row(label, memory, server.descriptors(), container_count(server))

        observe("Before")
        alive = collections.deque()
        started = time.monotonic()
        for index in range(1, seconds * PER_SECOND + 1):
            if len(alive) == ALIVE:
                alive.popleft().remove()
            # Every other one takes the name of the one that has just gone.
            alive.append(Cgroup(node.folders, f"c{index % ALIVE if index % 2 else index + ALIVE}"))
            time.sleep(max(0, started + index / PER_SECOND - time.monotonic()))
            if index % (seconds * PER_SECOND // REPORTS) == 0:
                observe(f"After {index // PER_SECOND} s")
        for cgroup in alive:
            cgroup.remove()
        time.sleep(3)
        observe("Once all are gone")
