"""Runs plimsoll.exe in the Wine prefix that scripts/test-windows has started."""

import os
import signal
import subprocess
from pathlib import Path

from harness.program import REPOSITORY, Server

EXE = REPOSITORY / "build" / "windows" / "plimsoll.exe"


def prefix():
    return Path(os.environ["WINEPREFIX"])


def wine(*command):
    """Its output is bytes, so that line endings stay as they are."""
    return subprocess.run(["wine", *command], capture_output=True, timeout=120, check=False)


def windows_path(path):
    """How Windows spells a path of this machine."""
    drive_c = prefix() / "drive_c"
    inside = path.is_relative_to(drive_c)
    return (f"C:/{path.relative_to(drive_c)}" if inside else f"Z:{path}").replace("/", "\\")


class WindowsServer(Server):
    def __init__(self, *flags, **options):
        super().__init__(*flags, wrapper=["wine"], program=EXE, **options)
        self.process.terminate = self.press_ctrl_c  # Wine takes SIGTERM for TerminateProcess

    def press_ctrl_c(self):
        self.process.send_signal(signal.SIGINT)
