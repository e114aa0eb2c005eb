"""A Debian guest under QEMU: a real cgroup v2 kernel, Docker and containerd, and no network."""

import base64
import os
import re
import select
import shutil
import subprocess
import time
from pathlib import Path

from harness.program import PROGRAM, REPOSITORY

CACHE = REPOSITORY / "build" / "tools" / "guest"
PACKAGES = ["busybox-static", "docker.io", "containerd", "runc"]
LIBRARIES = ["libdevmapper1.02.1", "libseccomp2", "libsystemd0", "libudev1"]
PROGRAMS = ["dockerd", "docker", "docker-proxy", "containerd", "containerd-shim-runc-v2", "ctr"]
MODULES = ["overlay", "llc", "stp", "bridge", "veth"]

# The second serial port takes one command a line, and answers "STATUS OUTPUT". Texts are in base64.
COMMAND_LOOP = """
exec </dev/ttyS1 >/dev/ttyS1
stty raw -echo
echo 0
while read -r command; do
  sh -ec "$(echo "$command" | base64 -d)" </dev/null >/run/output 2>&1
  echo "$? $(base64 -w0 /run/output)"
done
"""
INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t devtmpfs devtmpfs /dev
exec </dev/console >/dev/console 2>&1
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t cgroup2 none /sys/fs/cgroup
mount -t tmpfs tmpfs /run
ip link set lo up
for module in {" ".join(MODULES)}; do insmod /modules/$module.ko; done
{COMMAND_LOOP}
"""
FILES = {
    "init": INIT,
    "etc/passwd": "root:x:0:0::/:/bin/sh\nwatcher:x:1000:1000::/:/bin/sh\n",
    "etc/group": "root:x:0:\nwatcher:x:1000:\ndocker:x:999:watcher\n",
    "etc/resolv.conf": "",
    "etc/os-release": 'PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"\n',
}


def _output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def _unpacked_packages():
    """Debian's packages, unpacked and not installed: this machine gains no daemon."""
    unpacked = CACHE / "unpacked"
    if not unpacked.exists():
        downloads = CACHE / "downloads"
        shutil.rmtree(downloads, ignore_errors=True)
        downloads.mkdir(parents=True)
        depends = _output("apt-cache", "depends", "linux-image-cloud-amd64")
        kernel = re.search(r"Depends: (linux-image-\S+)", depends)[1]
        _output("apt-get", "download", kernel, *PACKAGES, *LIBRARIES, cwd=downloads)
        for package in list(downloads.glob("*.deb")):
            _output("dpkg-deb", "--extract", package, downloads / "unpacked")
        (downloads / "unpacked").rename(unpacked)
        shutil.rmtree(downloads)
    return unpacked


def _add_program(program, unpacked, root):
    shutil.copy(program, root / "bin")
    folders = [f"{unpacked}/{prefix}lib/x86_64-linux-gnu" for prefix in ("", "usr/")]
    environment = {**os.environ, "LD_LIBRARY_PATH": ":".join(folders)}
    for library in re.findall(r"(/\S+) \(0x", _output("ldd", program, env=environment)):
        shutil.copy(library, root / ("lib64" if "ld-linux" in library else "lib"))


def busybox_disk(unpacked, folder, others=()):
    """Has Docker, containerd, Plimsoll and the `others` in /bin."""
    root = folder / "root"
    for name in [
        "bin",
        "lib",
        "lib64",
        "etc",
        "modules",
        "proc",
        "sys",
        "dev",
        "run",
        "tmp",
        "var",
    ]:
        (root / name).mkdir(parents=True)
    (root / "var/run").symlink_to("/run")
    for name, text in FILES.items():
        (root / name).write_text(text)
    (root / "init").chmod(0o755)
    shutil.copy(unpacked / "bin/busybox", root / "bin")
    for name in [*PROGRAMS, "runc"]:
        _add_program(next(unpacked.glob(f"usr/*bin/{name}")), unpacked, root)
    for program in (PROGRAM, *others):
        _add_program(program, unpacked, root)
    for name in MODULES:
        shutil.copy(next(unpacked.glob(f"lib/modules/**/{name}.ko")), root / "modules")
    disk = folder / "disk.img"
    _output("/sbin/mke2fs", "-q", "-t", "ext4", "-d", root, disk, "2G")
    shutil.rmtree(root)
    return disk


class Guest:
    """Two CPUs and 1.5 GiB, in software emulation."""

    def __init__(self, folder, make_disk=busybox_disk):
        unpacked = _unpacked_packages()
        self._disk = make_disk(unpacked, Path(folder))
        self._console = Path(folder) / "console.log"
        options = {
            "-accel": "tcg",
            "-smp": "2",
            "-m": "1536",
            "-display": "none",
            "-kernel": next(unpacked.glob("boot/vmlinuz-*")),
            "-append": "root=/dev/nvme0n1 rootwait rw init=/init console=ttyS0 panic=-1 "
            "mitigations=off cryptomgr.notests",
            "-drive": f"file={self._disk},format=raw,if=none,id=disk,cache=unsafe",
            "-device": "nvme,drive=disk,serial=1",
        }
        command = ["qemu-system-x86_64", "-nodefaults", "-no-reboot"]
        command += [word for option in options.items() for word in option]
        command += ["-serial", f"file:{self._console}", "-serial", "stdio"]
        self._qemu = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )

    def _answer(self, timeout=300):
        line, deadline = b"", time.monotonic() + timeout
        while not line.endswith(b"\n"):
            left = max(0, deadline - time.monotonic())
            ready, _, _ = select.select([self._qemu.stdout], [], [], left)
            if not ready or not (piece := self._qemu.stdout.read(1 << 16)):
                raise RuntimeError(f"the guest is silent: {self._console.read_text()[-3000:]}")
            line += piece
        status, _, output = line.partition(b" ")
        return int(status), base64.b64decode(output).decode(errors="replace")

    def run(self, script):
        """The output of a shell script, which must succeed."""
        self._qemu.stdin.write(base64.b64encode(script.encode()) + b"\n")
        status, output = self._answer()
        assert status == 0, f"{script}\n{output}"
        return output

    def __enter__(self):
        try:
            self._answer()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._qemu.kill()
        self._qemu.communicate()
        self._disk.unlink()
