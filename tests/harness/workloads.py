"""A node made of real cgroups, with pods on it that use a known amount."""

import json
import subprocess
import sys

from harness.docker import container_id

MEBIBYTE = 1 << 20


def burner(mebibytes):
    """A command that holds that much memory and uses all the CPU that it is allowed."""
    program = f"held = b'x' * {mebibytes * MEBIBYTE}\nprint(flush=True)\nwhile True: pass"
    return [sys.executable, "-IS", "-c", program]


class LoadedNode:
    """A program run by `wrapper` sees `cgroup` as the whole node, and `run` as its /run."""

    def __init__(self, cgroup, run):
        self.cgroup = cgroup
        self.run = run
        run.mkdir(exist_ok=True)
        # Loads are set by quotas, which they must be able to reach on a busy machine.
        cgroup.favour()

    @property
    def wrapper(self):
        script = 'mount --bind "$0" /run; exec "$@"'
        return [*self.cgroup.as_root(), "sh", "-ec", script, str(self.run)]

    def load(self, path, cores, mebibytes):
        cgroup = self.cgroup.child(path)
        process = cgroup.spawn(burner(mebibytes), stdout=subprocess.PIPE)
        with process.stdout:
            assert process.stdout.readline(), "the load did not start"
        cgroup.limit_cpu(cores)
        return process

    def add_pod(self, namespace, name, containers):
        """`containers` gives each one's cores and mebibytes. It is described as containerd does."""
        uid = container_id(f"{namespace}/{name}")[:32]
        for container, load in {"": None, **containers}.items():
            identifier = container_id(f"{uid}/{container}")
            path = f"kubepods/burstable/pod{uid}/{identifier}"
            annotations = {
                "container-type": "container" if container else "sandbox",
                "sandbox-name": name,
                "sandbox-namespace": namespace,
                "sandbox-uid": uid,
            }
            if container:
                annotations |= {"container-name": container, "image-name": "example.test/box:1.0"}
            config = {
                "annotations": {f"io.kubernetes.cri.{k}": v for k, v in annotations.items()},
                "linux": {"cgroupsPath": f"/{path}"},
            }
            bundle = self.run / "containerd/io.containerd.runtime.v2.task/k8s.io" / identifier
            bundle.mkdir(parents=True)
            (bundle / "config.json").write_text(json.dumps(config))
            if load:
                process = self.load(path, *load)
            else:
                process = self.cgroup.child(path).spawn(["sleep", "infinity"])
            (bundle / "init.pid").write_text(str(process.pid))
