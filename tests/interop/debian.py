"""Installs Debian's packages as the scripts do."""

import subprocess

from harness.program import REPOSITORY


def need_packages(*names):
    script = 'source scripts/packages.sh && need_packages "$@"'
    subprocess.run(["bash", "-c", script, "-", *names], cwd=REPOSITORY, check=True)
