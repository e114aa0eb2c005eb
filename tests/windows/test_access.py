"""TLS, and each way of authentication."""

import base64
import subprocess

from harness.api_server import running_api_server
from harness.certificates import AUTHORITY, CLIENT, SERVER, client_context, issue
from harness.wine import windows_path


def status(server, authorization=None):
    headers = {"Authorization": authorization} if authorization else {}
    return server.request("/api/v2.0/machine", headers=headers).status


def basic(user, password):
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def test_tls_with_client_certificates_and_tokens(serve_windows, folder):
    authority = issue(folder, "ca", AUTHORITY)
    identity = issue(folder, "server", SERVER, authority)
    (folder / "tokens").write_bytes(b"secret\r\n")
    server = serve_windows(
        f"--tls_cert_file={windows_path(identity.certificate)}",
        f"--tls_key_file={windows_path(identity.key)}",
        f"--client_ca_file={windows_path(authority.certificate)}",
        f"--token_file={windows_path(folder / 'tokens')}",
        tls=client_context(authority),
    )
    assert [status(server, each) for each in (None, "Bearer x", "Bearer secret")] == [401, 401, 200]
    for issuer, expected in ((authority, 200), (None, 401)):
        server.tls = client_context(authority, issue(folder, "client", CLIENT, issuer))
        assert status(server) == expected


def test_passwords(serve_windows, folder):
    def apr1(password):
        command = ["openssl", "passwd", "-apr1", password]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    passwords = {"short": "x", "block": "0123456789abcdef", "long": "öffne:dich " * 7}
    hashes = {
        "bcrypt": "$2y$05$gBrZmCHy/k60qHrVdm88YeI5YImKCNHjLwFrEGU2H4baH6gGSxn56",
        "sha1": "{SHA}k5A+xr53n4Lxr/w+OtkhllTIZrk=",
        "cut": "$apr1$",
        **{user: apr1(password) for user, password in passwords.items()},
    }
    (folder / "htpasswd").write_text("".join(f"{user}:{hashes[user]}\n" for user in hashes))
    server = serve_windows(
        f"--http_auth_file={windows_path(folder / 'htpasswd')}",
        "--tls_self_signed",
        tls=client_context(),
    )
    for user, password in {**passwords, "sha1": "open:sesame"}.items():
        assert status(server, basic(user, password)) == 200, user
        for wrong in (password + "x", "", hashes[user]):
            assert status(server, basic(user, wrong)) == 401, user
    assert status(server, basic("cut", "")) == status(server, basic("bcrypt", "open:sesame")) == 401
    assert "htpasswd:1: ignored" in server.log


def test_kubernetes_reviews(serve_windows, folder):
    with running_api_server(folder) as api:
        flags = api.flags()
        kubeconfig = f"--kubeconfig={windows_path(folder / 'kubeconfig')}"
        server = serve_windows(*flags, kubeconfig)
        users = ("admin", "nobody", "stranger")
        assert [status(server, f"Bearer {user}-secret") for user in users] == [200, 403, 401]
