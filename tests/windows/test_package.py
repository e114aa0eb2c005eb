"""The zip, unpacked outside the checkout."""

import json
import os
import subprocess
import zipfile

from harness.program import REPOSITORY


def test_the_zip_holds_all_that_the_program_needs(tmp_path):
    subprocess.run(["cpack", "-B", tmp_path], cwd=REPOSITORY / "build/windows", check=True)
    [package] = tmp_path.glob("*.zip")
    with zipfile.ZipFile(package) as archive:
        archive.extractall(tmp_path / "unpacked")
    [program] = (tmp_path / "unpacked").glob("*/plimsoll.exe")
    environment = {name: value for name, value in os.environ.items() if name != "WINEPATH"}
    shown = subprocess.check_output(["wine", program, "show", "--json"], env=environment)
    assert json.loads(shown)["num_cores"] == os.cpu_count()
