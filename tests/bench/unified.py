"""Plimsoll and cAdvisor under cgroup v2, in an emulated guest, for hosts that have cgroup v1."""

import functools
import tempfile
import time
from pathlib import Path

from bench import report
from harness.guest import Guest, busybox_disk

COUNT = 100
WINDOW = 60
CONTROLLERS = "+cpu +cpuset +io +memory +pids"

LOAD = rf"""
cd /sys/fs/cgroup
mkdir load
echo {CONTROLLERS} | tee cgroup.subtree_control >load/cgroup.subtree_control
for index in $(seq {COUNT}); do
  mkdir load/c$index
  sh -c "echo \$\$ >load/c$index/cgroup.procs; exec tail -f -s 1 /etc/passwd" >/dev/null 2>&1 &
done
"""


def start(guest, program, port):
    """Returns its process id."""
    return guest.run(f"""
        {Path(program).name} -listen_ip=127.0.0.1 -port={port} >/dev/null 2>&1 &
        until wget -qO /dev/null http://127.0.0.1:{port}/healthz 2>/dev/null; do
          kill -0 $!
          sleep 1
        done
        echo $!
    """).strip()


def usage(guest, pid):
    """Its CPU time in seconds, and its resident memory in bytes."""
    fields = guest.run(f"cat /proc/{pid}/stat").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100, int(fields[21]) * 4096


def sampling(plimsoll, cadvisor, history):
    make_disk = functools.partial(busybox_disk, others=[cadvisor])
    with tempfile.TemporaryDirectory() as folder, Guest(folder, make_disk) as guest:
        guest.run(LOAD)
        pids = start(guest, cadvisor, 8001), start(guest, plimsoll, 8002)
        time.sleep(max(0, history - WINDOW))
        before = [usage(guest, pid) for pid in pids]
        time.sleep(WINDOW)
        after = [usage(guest, pid) for pid in pids]

    report.comparison(f"{COUNT} containers, cgroup v2, emulated")
    shares = [(end - begin) / WINDOW for (begin, _), (end, _) in zip(before, after, strict=True)]
    report.compare("Sampling, share of a core", *shares, report.percent)
    report.compare("Resident memory", *(resident for _, resident in after), report.mebibytes)
