"""Flags and `show`, through the real program."""

import re

from harness.program import REPOSITORY, run


def documented_flags(fate):
    manual = (REPOSITORY / "docs/from-cadvisor.md").read_text()
    cells = re.findall(rf"^\| {fate} \|(.*?)\|", manual, re.M)
    assert cells
    return re.findall("`(.*?)`", "".join(cells))


def test_each_flag_meets_the_fate_that_the_manual_gives_it():
    help_text = run("--help").stdout
    assert [name for name in documented_flags("Works") if f"--{name}" not in help_text] == []

    ignored = documented_flags("Ignored")
    result = run("show", *(f"-{name}=hunter2" for name in ignored))
    assert result.returncode == 0
    assert sorted(re.findall(r"--(\S+) is ignored", result.stderr)) == sorted(ignored)
    assert "hunter2" not in result.stderr

    for name in documented_flags("Refused"):
        result = run("show", f"-{name}=x")
        assert result.returncode == 2
        assert result.stderr.startswith(f"plimsoll: --{name}=x: ")


def test_an_unknown_provider_is_refused_with_the_known_ones():
    result = run("--providers=procfs,nope")
    assert result.returncode == 1
    assert "procfs, sysfs, cgroup, override" in result.stderr


def test_show_puts_capacity_reserved_and_allocatable_side_by_side(tmp_path):
    override = tmp_path / "node.yaml"
    override.write_text("cpu: 2500m\nmemory: 4Gi\n")
    result = run("show", f"--override_file={override}", "--kube-reserved=cpu=500m,memory=1Gi")
    rows = [line.split() for line in result.stdout.splitlines()]
    assert ["cpu", "2500m", "500m", "2"] in rows
    assert ["memory", "4Gi", "1Gi", "3Gi"] in rows
    assert "3 CPUs" in result.stdout


def test_with_no_history_the_newest_sample_is_still_served(serve):
    assert len(serve("--storage_duration=0").json("/api/v2.0/stats")["/"]) == 1
