"""--kubernetes_auth, against a mock API server."""

import base64
import http.server
import json
import ssl
import threading

import pytest
import yaml

from harness.certificates import AUTHORITY, CLIENT, SERVER, issue
from harness.program import run

MACHINE = "/api/v2.0/machine"
RIGHTS = {"admin": {"metrics", "stats", "proxy"}, "scraper": {"metrics"}, "nobody": set()}


class Reviewer(http.server.BaseHTTPRequestHandler):
    """Knows the token "NAME-secret" for each user in RIGHTS."""

    def do_POST(self):
        mock = self.server
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.reviews.append((self.path, review["spec"]))
        mock.callers.append(self.headers["Authorization"] or self.connection.getpeercert())
        if mock.hang:
            self.rfile.read()
            return
        if self.path.endswith("tokenreviews"):
            name = review["spec"]["token"].removesuffix("-secret")
            user = {"username": name, "uid": "7", "groups": ["staff"], "extra": {"a": ["b"]}}
            review["status"] = {"authenticated": True, "user": user} if name in RIGHTS else {}
        else:
            wanted = review["spec"]["resourceAttributes"]["subresource"]
            review["status"] = {"allowed": wanted in RIGHTS[review["spec"]["user"]]}
        status, body = mock.reply or (201, json.dumps(review).encode())
        self.wfile.write(
            b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n" % (status, len(body)) + body
        )


class MockApiServer(http.server.ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Reviewer)
        self.folder = folder
        self.reviews, self.callers, self.reply, self.hang = [], [], None, False
        self.authority = issue(folder, "ca", AUTHORITY)
        identity = issue(folder, "apiserver", SERVER, self.authority)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(identity.certificate, identity.key)
        context.load_verify_locations(self.authority.certificate)
        context.verify_mode = ssl.CERT_OPTIONAL
        self.socket = context.wrap_socket(self.socket, server_side=True)

    def flags(self, cluster=None, user=None):
        cluster = {"certificate-authority": "ca.crt"} if cluster is None else cluster
        cluster["server"] = f"https://127.0.0.1:{self.server_port}/"
        config = {
            "current-context": "here",
            "contexts": [
                {"name": "there", "context": {"cluster": "other", "user": "other"}},
                {"name": "here", "context": {"cluster": "mock", "user": "me"}},
            ],
            "clusters": [{"name": "mock", "cluster": cluster}],
            "users": [{"name": "me", "user": user or {"token": "own-secret"}}],
        }
        path = self.folder / "kubeconfig"
        path.write_text(yaml.safe_dump(config))
        return "--kubernetes_auth", f"--kubeconfig={path}", "--node_name=node-7"


@pytest.fixture
def api(tmp_path):
    with MockApiServer(tmp_path) as mock:
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        mock.shutdown()


def status(server, user, target=MACHINE, method="GET"):
    return server.request(target, method, headers={"Authorization": f"Bearer {user}-secret"}).status


def test_unknown_and_unauthorized_users_are_told_apart(serve, api):
    server = serve(*api.flags())
    assert server.request(MACHINE).status == 401
    assert server.text("/healthz") == "ok"
    assert not api.reviews
    for _ in range(2):
        assert [status(server, user) for user in ("admin", "nobody", "stranger")] == [200, 403, 401]
        assert len(api.reviews) == 5


def test_the_reviews_are_the_kubelets(serve, api):
    assert status(serve(*api.flags()), "nobody", "/stats/summary?x=1", "POST") == 403
    attributes = {"verb": "create", "version": "v1", "resource": "nodes", "subresource": "stats"}
    user = {"user": "nobody", "uid": "7", "groups": ["staff"], "extra": {"a": ["b"]}}
    assert api.reviews == [
        ("/apis/authentication.k8s.io/v1/tokenreviews", {"token": "nobody-secret"}),
        (
            "/apis/authorization.k8s.io/v1/subjectaccessreviews",
            {**user, "resourceAttributes": {**attributes, "name": "node-7"}},
        ),
    ]
    assert api.callers == ["Bearer own-secret"] * 2


def test_a_right_to_metrics_opens_nothing_else(serve, api):
    server = serve(*api.flags())
    assert status(server, "scraper", "/metrics") == 200
    for target in (MACHINE, "/stats/summary", "/metricsx", "/metrics/../api/v2.0/machine"):
        assert status(server, "scraper", target) == 403, target


@pytest.mark.parametrize("reply", [(403, b"admin-secret"), (201, b"admin-secret"), (201, b"[]")])
def test_a_failing_api_server_lets_no_one_in(serve, api, reply):
    server = serve(*api.flags())
    api.reply = reply
    assert status(server, "admin") == status(server, "admin") == 503
    assert server.log.count("cannot ask the Kubernetes API server") == 1
    assert "secret" not in server.log
    api.reply = None
    assert status(server, "admin") == 200


def test_a_silent_api_server_is_given_up_on(serve, api):
    server = serve(*api.flags())
    api.hang = True
    assert status(server, "admin") == 503
    assert "no answer within 4s" in server.log


def test_the_api_server_is_verified_unless_the_kubeconfig_says_not_to(serve, api, tmp_path):
    foreign = issue(tmp_path, "foreign", AUTHORITY)
    server = serve(*api.flags({"certificate-authority": str(foreign.certificate)}))
    assert status(server, "admin") == 503
    assert not api.reviews
    api.flags({"insecure-skip-tls-verify": True})
    assert status(server, "admin") == 200


def test_certificates_may_be_given_in_place(serve, api, tmp_path):
    def data(path):
        return base64.b64encode(path.read_bytes()).decode()

    own = issue(tmp_path, "own", CLIENT, api.authority)
    cluster = {"certificate-authority-data": data(api.authority.certificate)}
    user = {"client-certificate-data": data(own.certificate), "client-key-data": data(own.key)}
    assert status(serve(*api.flags(cluster, user)), "admin") == 200
    assert api.callers[0]["subject"] == ((("commonName", "own"),),)


def test_a_rotated_token_is_used(serve, api, tmp_path):
    (tmp_path / "token").write_text("old\n")
    server = serve(*api.flags(user={"tokenFile": "token"}))
    (tmp_path / "token").write_text("new\n")
    assert status(server, "admin") == 200
    assert api.callers == ["Bearer new"] * 2


def test_unusable_settings_stop_the_start(api):
    def error(*flags, wrapper=()):
        result = run("--port=0", *flags, wrapper=wrapper)
        assert result.returncode != 0
        return result.stderr

    assert "exec: not supported" in error(*api.flags(user={"exec": {"command": "true"}}))
    assert "expected base64" in error(*api.flags({"certificate-authority-data": "!"}))
    assert "gone: No such file" in error(*api.flags(user={"tokenFile": "gone"}))
    assert "without --kubernetes_auth" in error(*api.flags()[1:])
    outside_a_pod = ("env", "-u", "KUBERNETES_SERVICE_HOST", "-u", "KUBERNETES_SERVICE_PORT")
    assert "needs --kubeconfig" in error("--kubernetes_auth", wrapper=outside_a_pod)
