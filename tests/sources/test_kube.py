"""The Kubernetes client, against the lab's API server and, for what the lab cannot show, a local stand-in."""

import base64
import json
import ssl
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.documents import config_map
from tests.support.labs import unique
from undry.model.problems import InputError, MissingInputError
from undry.model.resources.kinds import is_cluster_scoped
from undry.sources import kube
from undry.sources.kube import client as client_module


@pytest.fixture
def admin(lab):
    return kube.from_kubeconfig(path=lab.kubeconfig)


@pytest.fixture
def client(admin):
    with kube.KubeClient(admin) as client:
        yield client


@pytest.fixture
def namespace(lab):
    lab.ensure("Namespace", name := unique("kube"))
    return name


def encoded(path):
    return base64.b64encode(path.read_bytes()).decode()


def cluster_secret(lab, server, **config):
    config["tlsClientConfig"] = {"caData": encoded(lab.run / "ca.pem")} | config.get("tlsClientConfig", {})
    return {
        "metadata": {"name": "prod"},
        "stringData": {"name": "prod", "server": server, "config": json.dumps(config)},
    }


@contextmanager
def stand_in(answer, tls=None):
    """A server that gives `answer(request) -> (status, body)` to every GET."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(self)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_discovery_agrees_with_kubectl(lab, client):
    assert client.server_version() == json.loads(lab.kubectl("version", "-ojson"))["serverVersion"]["gitVersion"]
    assert {"v1", "v1/Pod", "apps/v1", "apps/v1/Deployment", "autoscaling/v1"} <= set(client.api_versions().names)
    assert client.resource("autoscaling", "HorizontalPodAutoscaler").api_version == "autoscaling/v2"


def test_our_table_of_scopes_agrees_with_the_server(lab, client):
    custom = {
        crd["spec"]["group"] for crd in client.list_objects("apiextensions.k8s.io", "CustomResourceDefinition")[0]
    }
    kinds = [entry.rsplit("/", 1) for entry in client.api_versions().names if entry.rpartition("/")[2][0].isupper()]
    built_in = [
        (group, kind)
        for version, kind in kinds
        if "k8s.io" in (group := version.rpartition("/")[0]) or "." not in group
    ]
    assert len(built_in) > 50
    for group, kind in built_in:
        if group not in custom:
            assert is_cluster_scoped(group, kind) != client.resource(group, kind).namespaced, kind


def test_absent_objects_and_kinds_are_none(client):
    assert client.get("", "Namespace", "default")["status"]["phase"] == "Active"
    assert client.get("", "ConfigMap", unique(), "default") is None
    assert client.get("nothing.example.com", "Widget", "a") is None
    assert client.get("nothing.example.com", "Widget", "a", version="v1") is None


@pytest.mark.parametrize("name", ["", "..", "../secrets/a", "a%2Fb"])
def test_a_name_cannot_change_the_path(client, name):
    with pytest.raises(kube.RejectedError):
        client.get("", "ConfigMap", name, "default")


def test_lists_are_paged_and_can_be_watched(client, namespace, monkeypatch):
    monkeypatch.setattr(client_module, "_PAGE_SIZE", "2")
    maps = [config_map(name, text="a\u2028b") for name in "abcd"]
    for obj in maps:
        obj["metadata"] |= {"namespace": namespace, "labels": {"ours": "yes"}}
    for obj in maps[:3]:
        client.apply(obj)
    found, version = client.list_objects("", "ConfigMap", namespace, selector="ours=yes")
    assert [(obj["kind"], obj["metadata"]["name"]) for obj in found] == [("ConfigMap", name) for name in "abc"]
    client.apply(maps[3])
    events = list(client.watch("", "ConfigMap", namespace, since=version, seconds=1))
    assert [(event, obj["data"]) for event, obj in events if event != "BOOKMARK"] == [("ADDED", maps[3]["data"])]


def test_a_dry_run_validates_and_stores_nothing(client, namespace):
    obj = config_map("a") | {"metadata": {"name": "a", "namespace": namespace}}
    assert client.dry_run(obj)["metadata"]["uid"]
    assert client.get("", "ConfigMap", "a", namespace) is None
    with pytest.raises(kube.RejectedError, match="daat"):
        client.dry_run(obj | {"daat": {}})
    with pytest.raises(kube.RejectedError, match="base64"):
        client.dry_run(obj | {"binaryData": {"a": "not base64"}})


def test_a_refused_token_is_not_absence(lab, admin):
    connection = kube.from_cluster_secret(cluster_secret(lab, admin.server, bearerToken="wrong"))
    with kube.KubeClient(connection) as client, pytest.raises(kube.ForbiddenError, match="refused our credentials"):
        client.get("", "ConfigMap", "a", "default")


def test_a_cluster_secret_with_a_token(lab, admin):
    secret = cluster_secret(lab, admin.server, bearerToken=admin.user["token"] + "\n")
    connection = kube.from_cluster_secret(secret)
    assert admin.user["token"] not in repr(connection)
    with kube.KubeClient(connection) as client:
        assert client.get("", "Namespace", "default")


def test_the_pods_service_account(lab, admin, tmp_path, monkeypatch):
    (tmp_path / "token").write_text(admin.user["token"])
    (tmp_path / "namespace").write_text("argocd\n")
    (tmp_path / "ca.crt").write_bytes((lab.run / "ca.pem").read_bytes())
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
    monkeypatch.setenv("KUBERNETES_SERVICE_PORT", admin.server.rpartition(":")[2])
    with kube.KubeClient(kube.from_service_account(tmp_path)) as client:
        assert client.get("", "ConfigMap", "argocd-cm")


PLUGIN = """
import json, os, pathlib, sys
info = json.loads(os.environ["KUBERNETES_EXEC_INFO"])
marker = pathlib.Path(sys.argv[1])
token = os.environ["TOKEN"] if marker.exists() else "expired"
marker.touch()
print(json.dumps({"apiVersion": info["apiVersion"], "kind": "ExecCredential", "status": {"token": token}}))
"""


@pytest.mark.parametrize("version", ["v1", "v1beta1"])
def test_a_credential_program_runs_only_if_allowed_and_again_when_refused(lab, admin, tmp_path, version):
    program = {
        "apiVersion": f"client.authentication.k8s.io/{version}",
        "command": sys.executable,
        "args": ["-c", PLUGIN, str(tmp_path / "ran")],
        "env": {"TOKEN": admin.user["token"]},
    }
    secret = cluster_secret(lab, admin.server, execProviderConfig=program)
    with pytest.raises(InputError, match="would run"):
        kube.from_cluster_secret(secret)
    assert not (tmp_path / "ran").exists()
    with kube.KubeClient(kube.from_cluster_secret(secret, allow_exec=True)) as client:
        assert client.get("", "Namespace", "default")


def test_client_certificates_and_passwords_are_sent(lab):
    certificate, key = lab.run / "127.0.0.1.pem", lab.run / "127.0.0.1.key"
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=lab.run / "ca.pem")
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_cert_chain(certificate, key)
    with stand_in(lambda request: (200, json.dumps({"gitVersion": request.headers["Authorization"]})), tls) as url:
        pair = {"certData": encoded(certificate), "keyData": encoded(key)}
        secret = cluster_secret(lab, url, username="a", password="b", tlsClientConfig=pair)
        with kube.KubeClient(kube.from_cluster_secret(secret)) as client:
            assert client.server_version() == "Basic YTpi"


FORBIDDEN = {"kind": "Status", "message": 'configmaps "a" is forbidden: User "u" cannot get resource "configmaps"'}


@pytest.mark.parametrize(
    ("status", "body", "expected"),
    [
        pytest.param(403, json.dumps(FORBIDDEN), kube.ForbiddenError, id="forbidden"),
        pytest.param(404, "<h1>Not Found</h1>", kube.UnreachableError, id="a-proxy-answers"),
        pytest.param(200, "<h1>Log in</h1>", kube.UnreachableError, id="a-login-page"),
        pytest.param(503, '{"kind": "Status"}', kube.UnreachableError, id="outage"),
    ],
)
def test_other_failures_are_never_absence(status, body, expected):
    with (
        stand_in(lambda _: (status, body)) as url,
        kube.KubeClient(kube.Connection("c", {"server": url}, {})) as client,
        pytest.raises(expected),
    ):
        client.get("", "ConfigMap", "a")


def test_a_stopped_server_is_unreachable():
    with stand_in(lambda _: (200, "")) as url:
        pass
    with kube.KubeClient(kube.Connection("c", {"server": url}, {})) as client, pytest.raises(kube.UnreachableError):
        client.server_version()


def test_kubeconfigs_merge_and_paths_start_at_their_file(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    (tmp_path / "a").write_text("current-context: prod\ncontexts: [{name: prod, context: {cluster: c, user: u}}]")
    (tmp_path / "more/b").write_text(
        "current-context: other\nclusters: [{name: c, cluster: {server: 'https://c.example.com'}}]\n"
        "users: [{name: u, user: {tokenFile: token}}]"
    )
    monkeypatch.setenv("KUBECONFIG", f"{tmp_path}/a:{tmp_path}/missing:{tmp_path}/more/b")
    connection = kube.from_kubeconfig()
    assert (connection.server, connection.user) == ("https://c.example.com", {"tokenFile": f"{tmp_path}/more/token"})
    with pytest.raises(InputError, match="did you mean 'prod'"):
        kube.from_kubeconfig("prd")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightkube.config", None)
    with pytest.raises(MissingInputError, match="`kube` extra"):
        kube.KubeClient(kube.Connection("c", {"server": "https://c.example.com"}, {})).server_version()
