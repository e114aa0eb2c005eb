"""Flags, commands and health, through the real program."""

import json
import re
import shutil

import pytest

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


def test_the_kubelets_map_flags_add_up_and_its_storage_switch_is_read(serve, tmp_path):
    (tmp_path / "node.yaml").write_text("machine: {cpu: 4, memory: 4Gi}")
    (tmp_path / "kubelet.yaml").write_text("localStorageCapacityIsolation: false")
    server = serve(
        f"--scenario={tmp_path}/node.yaml",
        f"--kubelet_config={tmp_path}/kubelet.yaml",
        *["--kube-reserved=cpu=1", "--kube-reserved=memory=1Gi", "--eviction-hard="],
    )
    allocatable = server.json("/capacity")["allocatable"]
    assert (allocatable["cpu"], allocatable["memory"]) == ("3", "3Gi")
    assert "ephemeral-storage" not in allocatable


def test_with_no_history_the_newest_sample_is_still_served(serve):
    assert len(serve("--storage_duration=0").json("/api/v2.0/stats")["/"]) == 1


def test_under_lxcfs_the_numa_nodes_share_the_memory_that_meminfo_shows(recorded_node, tmp_path):
    root = shutil.copytree(recorded_node / "rootfs", tmp_path / "root", symlinks=True)
    (root / "proc/meminfo").write_text("MemTotal: 524288 kB\n")
    machine = json.loads(run("show", "--json", f"--rootfs={root}").stdout)
    assert sum(node["memory"] for node in machine["topology"]) == 512 << 20


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("mem: 4Gi", 'did you mean "memory"?'),
        ("pods: 50", "the keys are cpu, memory"),
        (
            "{num_cores: 2, topology: [{node_id: 0, cores: [{thread_ids: [0]}]}]}",
            "leave out topology",
        ),
    ],
)
def test_a_slip_in_an_override_gets_advice_that_fits(tmp_path, text, said):
    (tmp_path / "node.yaml").write_text(text)
    assert said in run("show", f"--override_file={tmp_path}/node.yaml").stderr


def test_a_snapshot_of_a_guarded_server_keeps_a_fractional_limit(serve, tmp_path):
    (tmp_path / "node.json").write_text('{"$schema": "x", "machine": {"cpu": "2500m"}}')
    (tmp_path / "token").write_text("sesame\n")
    (tmp_path / "users").write_text("ada:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=\n")  # "secret"
    guards = [f"--token_file={tmp_path}/token", f"--http_auth_file={tmp_path}/users"]
    url = serve(f"--scenario={tmp_path}/node.json", "--tls_self_signed", *guards).url
    assert "401" in run("snapshot", "--insecure", f"--from={url}").stderr
    with_password = [f"--from={url.replace('://', '://ada:secret@')}"]
    for flags in (with_password, [f"--from={url}", f"--bearer={tmp_path}/token"]):
        assert "certificate" in run("snapshot", *flags).stderr
        (tmp_path / "copy.yaml").write_text(run("snapshot", "--insecure", *flags).stdout)
        assert "2500m" in run("show", f"--scenario={tmp_path}/copy.yaml").stdout
