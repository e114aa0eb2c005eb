"""schemathesis finds no crash, and no answer outside the description."""

import subprocess
import sys

import pytest

from harness import openapi
from harness.program import REPOSITORY
from harness.scenarios import scenario_flag

TOOLS = REPOSITORY / "build" / "tools" / "schemathesis"

# A 500 is how cAdvisor refuses a request, so the log tells whether one was a crash instead.
CHECKS = "status_code_conformance,content_type_conformance,response_schema_conformance"

# A stream has no end, and so cannot be judged.
CONFIG = """
[parameters]
"query.stream" = "false"
"""


@pytest.fixture(scope="module")
def schemathesis():
    if not (TOOLS / "bin" / "schemathesis").exists():
        subprocess.run([sys.executable, "-m", "venv", TOOLS], check=True)
        subprocess.run([TOOLS / "bin" / "pip", "install", "-q", "schemathesis==4.32.5"], check=True)
    return TOOLS / "bin" / "schemathesis"


@pytest.mark.parametrize("on_scenario", [False, True], ids=["host", "control"])
def test_every_route(schemathesis, serve, tmp_path, on_scenario):
    # The control routes have a server to themselves, as they can spoil the others' answers.
    flags = [scenario_flag(tmp_path, "uptime: 1m")] if on_scenario else []
    paths = f"--{'include' if on_scenario else 'exclude'}-path-regex=^/control"
    server = serve("--storage_duration=3s", *flags)
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [schemathesis, "run", openapi.FILE, f"--url={server.url}", f"--checks={CHECKS}"]
    bounds = ["--phases=examples,coverage,fuzzing", "--max-examples=10", "--seed=1"]
    subprocess.run([*command, paths, *bounds], cwd=tmp_path, check=True, timeout=1500)
    assert "a request failed" not in server.log
    assert server.text("/healthz") == "ok"
