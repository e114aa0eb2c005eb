"""schemathesis finds no crash, and no answer outside the description."""

import subprocess
import sys

import pytest

from harness import openapi
from harness.program import REPOSITORY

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


def test_every_route(schemathesis, serve, tmp_path):
    server = serve("--storage_duration=3s")
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    command = [schemathesis, "run", openapi.FILE, f"--url={server.url}", f"--checks={CHECKS}"]
    bounds = ["--phases=examples,coverage,fuzzing", "--max-examples=10", "--seed=1"]
    subprocess.run([*command, *bounds], cwd=tmp_path, check=True, timeout=1500)
    assert "a request failed" not in server.log
    assert server.text("/healthz") == "ok"
