"""Serving over TLS: versions, certificates and their rotation."""

import shutil
import ssl
import subprocess

import pytest

from harness.certificates import AUTHORITY, SERVER, client_context, issue
from harness.program import eventually, run
from harness.wire import Wire, get


@pytest.fixture
def authority(tmp_path):
    return issue(tmp_path, "authority", AUTHORITY)


def served_name(server):
    with Wire(server) as wire:
        return wire.socket.getpeercert()["subject"][0][0][1]


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_requests_and_answers_of_many_records(serve, version):
    context = client_context()
    context.maximum_version = version
    server = serve("--tls_self_signed", tls=context)
    assert server.url.startswith("https://")
    upload = get("/healthz", "Content-Length: 300000") + b"x" * 300_000
    with Wire(server, upload + get("/" + "x" * 20_000) + get() * 100) as wire:
        assert [wire.answer().status for _ in range(102)] == [200, 404] + [200] * 100


def test_the_end_of_a_connection_is_announced(serve):
    server = serve("--tls_self_signed", tls=client_context())
    with Wire(server, b"GET /healthz HTTP/1.0\r\n\r\n") as wire:
        wire.socket.suppress_ragged_eofs = False
        assert wire.reader.read().endswith(b"\r\n\r\nok")


def test_tls_1_1_is_refused(serve):
    address = serve("--tls_self_signed").url.removeprefix("https://")
    command = ["openssl", "s_client", "-connect", address, "-tls1_1", "-cipher", "ALL:@SECLEVEL=0"]
    result = subprocess.run(command, input=b"", capture_output=True, timeout=30, check=False)
    assert b"alert protocol version" in result.stderr


def test_plain_http_is_told_what_is_wrong(serve):
    with Wire(serve("--tls_self_signed"), get(), bare=True) as wire:
        answer = wire.answer()
    assert answer.status == 400
    assert "HTTPS" in answer.text


def test_the_self_signed_certificate_names_the_node(serve):
    server = serve("--tls_self_signed", "--node_name=node-7", "--allowed_hosts=a.example")
    server.tls = ssl.create_default_context(cadata=ssl.get_server_certificate(server.address))
    with Wire(server) as wire:
        names = {name for _, name in wire.socket.getpeercert()["subjectAltName"]}
    assert names >= {"node-7", "a.example", "localhost", "127.0.0.1"}


def test_intermediate_certificates_are_served(serve, tmp_path, authority):
    middle = issue(tmp_path, "middle", AUTHORITY, authority)
    leaf = issue(tmp_path, "leaf", SERVER, middle)
    leaf.certificate.write_text(leaf.certificate.read_text() + middle.certificate.read_text())
    assert served_name(serve(*leaf.flags, tls=client_context(authority))) == "leaf"


def test_a_rotated_pair_is_served_once_it_is_whole(serve, tmp_path, authority):
    old, new = (issue(tmp_path, name, SERVER, authority) for name in ("old", "new"))
    server = serve(*old.flags, tls=client_context(authority))
    with Wire(server) as earlier:
        shutil.copy(new.certificate, old.certificate)
        eventually(lambda: "the key is not the certificate's" in server.log)
        assert served_name(server) == "old"
        shutil.copy(new.key, old.key)
        eventually(lambda: served_name(server) == "new")
        assert earlier.ask(get()).status == 200


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tls_cert_file={0.certificate}", "needed together"),
        ("--tls_key_file={0.key}", "needed together"),
        ("--tls_cert_file={0.certificate} --tls_key_file={0.key} --tls_self_signed", "exclude"),
        ("--tls_cert_file={0.certificate} --tls_key_file={0.key}.gone", "No such file"),
        ("--tls_cert_file={0.key} --tls_key_file={0.key}", "no certificate"),
        ("--tls_cert_file={0.certificate} --tls_key_file={0.certificate}", "private key"),
        ("--client_ca_file={0.certificate}", "needs --tls_cert_file"),
        ("--client_ca_file={0.key} --tls_self_signed", "no certificate"),
    ],
)
def test_unusable_settings_stop_the_start(authority, flags, message):
    result = run("--port=0", *(flag.format(authority) for flag in flags.split()))
    assert result.returncode != 0
    assert message in result.stderr
