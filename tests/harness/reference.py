"""Recordings of real machines. They are kept beside the repository, and may be absent."""

import subprocess

import pytest

from harness.program import REPOSITORY

FOLDER = REPOSITORY.parent / "shared"


def names(kind):
    """Test parameters: the recordings of "machines" or "nodes", or one visible skip."""
    found = sorted(path.name.removesuffix(".tar.xz") for path in FOLDER.glob(f"{kind}/*.tar.xz"))
    return found or [pytest.param(None, marks=pytest.mark.skip(reason=f"no ../shared/{kind}"))]


def unpack(kind, name, folder):
    subprocess.run(["tar", "-xf", FOLDER / kind / f"{name}.tar.xz", "-C", folder], check=True)
    return folder / name
