"""Which Secret serves whom, and what reaches the process that renders."""

import base64
import json
import pickle
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from tests.controller.clusters import URL, app, picture_of, project, secret
from undry.controller.workers.app_keys import AppKeys, worker_services
from undry.controller.workers.live import LiveAnswers
from undry.controller.workers.tasks import plan_task, push_task
from undry.model.options import Options
from undry.model.problems import InputError, MissingInputError
from undry.sources.memo import Memo
from undry.sources.services import Services

ORG = URL.rpartition("/")[0]


def stored(password, kind="repository", url=URL, **entries):
    return secret(password or "empty", kind, url=url, **({"password": password} if password else {}), **entries)


@pytest.mark.parametrize(
    ("secrets", "expected"),
    [
        pytest.param([stored("a"), stored("b", project="team")], "b", id="the-projects-own-wins"),
        pytest.param([stored("a"), stored("b", project="other")], "a", id="else-the-global-one"),
        pytest.param([stored("b", project="other")], None, id="never-another-projects"),
        pytest.param([stored("a", url=URL.upper().removesuffix(".GIT"))], "a", id="spelled-otherwise"),
        pytest.param([stored("a", url=ORG)], None, id="a-repository-is-no-template"),
        pytest.param(
            [stored("a", "repo-creds", ORG), stored("b", "repo-creds", f"{ORG}/git")], "b", id="longest-prefix"
        ),
        pytest.param([stored("a", "repo-creds", ORG), stored("")], "a", id="a-template-fills-in"),
        pytest.param([stored("a", "repo-creds", ORG), stored("b")], "b", id="but-does-not-override"),
        pytest.param([stored("a", "repo-creds", "https://git.example")], None, id="not-part-of-a-host"),
        pytest.param([stored("a", "repository-write"), stored("b", "repo-write-creds", ORG)], None, id="no-writer"),
    ],
)
def test_the_secret_to_read_with(secrets, expected):
    assert picture_of(*secrets).keyring.to_read(URL, "team").get("password") == expected


@pytest.fixture
def hand_over(tmp_path):
    """What the renderer and the pusher are given for the one branch of these objects."""
    with Services(Options()) as services:
        replica, keys = (
            SimpleNamespace(services=services, cache_dir=tmp_path, worker_options=Options(), config=None),
            AppKeys(services, Memo()),
        )

        def tasks(*objects):
            snapshot = picture_of(*objects)
            (branch,) = snapshot.branches.values()
            planning = plan_task(replica, snapshot, branch, keys, {}, tmp_path / "bundle", hard=False)
            return planning, push_task(replica, snapshot, branch, keys, planning)

        tasks.keys = keys
        yield tasks


def test_the_renderer_is_handed_no_credentials_to_write_or_for_a_cluster(hand_over):
    cluster = secret("far", "cluster", server="https://far.example.com", config='{"bearerToken": "for-a-cluster"}')
    others = stored("for-a-chart", url=f"{ORG}/charts"), stored("not-permitted", url="https://example.org/a")
    secrets = [stored("to-read"), stored("to-write", "repository-write"), cluster, *others]

    planning, pushing = hand_over(project(sourceRepos=[f"{ORG}/*"]), app("shop"), *secrets)

    handed = pickle.dumps(planning).decode("latin-1")
    assert "to-read" in handed
    assert "for-a-chart" in handed
    for hidden in ("to-write", "not-permitted", "for-a-cluster", cluster["data"]["config"]):
        assert hidden not in handed
    assert pushing.write_login["password"] == "to-write"


def test_projects_on_one_branch_render_apart_and_write_with_a_global_secret(hand_over):
    apps = [project(), project("other"), app("shop"), app("cart", project="other")]
    writers = stored("teams-writer", "repository-write", project="team"), stored("global", "repository-write")

    planning, pushing = hand_over(*apps, stored("teams", project="team"), *writers)

    passwords = {scope.apps[0].name: {login.get("password") for login in scope.logins} for scope in planning.scopes}
    assert passwords == {"argocd/shop": {"teams"}, "argocd/cart": {None}}
    assert len({scope.cache_dir for scope in planning.scopes}) == 2
    assert pushing.write_login["password"] == "global"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        pytest.param({}, "--allow-exec", id="exec-provider"),
        pytest.param({"destinations": []}, "is not permitted in project", id="destination"),
        pytest.param({"allowLiveParameters": False}, "does not allow reading", id="no-leave"),
        pytest.param({"namespaceReadOnlyAllowlist": []}, "does not allow reading", id="no-allowlist"),
    ],
)
def test_the_parent_refuses_a_live_read(spec, complaint, tmp_path):
    config = json.dumps({"execProviderConfig": {"command": "touch", "args": [str(tmp_path / "ran")]}})
    cluster = secret("far", "cluster", name="far", server="https://127.0.0.1:1", config=config)
    spec = {"allowLiveParameters": True, "namespaceReadOnlyAllowlist": [{"kind": "ConfigMap"}]} | spec
    snapshot = picture_of(project(**spec), cluster)
    apps = {"shop": json.dumps(app("shop", destination={"name": "far", "namespace": "shop"})).encode()}

    live = LiveAnswers(apps, snapshot.catalog, snapshot.projects, None, allow_exec=False)

    with live, pytest.raises(InputError, match=complaint):
        live.answer({"app": "shop", "resource": ["", "ConfigMap", "shop", "edge"]})
    assert not (tmp_path / "ran").exists()


class GitHub(BaseHTTPRequestHandler):
    """The two endpoints of "Authenticating as a GitHub App installation" in GitHub's documentation."""

    def do_GET(self):
        self.answer(f"/repos/acme/{self.path.split('/')[-2]}/installation", 200, {"id": 77})

    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer("/app/installations/77/access_tokens", 201, {"token": f"ghs_{len(self.server.asked)}"})

    def answer(self, path, status, body):
        signed, _, signature = self.headers["Authorization"].removeprefix("Bearer ").rpartition(".")
        header, claims = (json.loads(base64.urlsafe_b64decode(part + "==")) for part in signed.split("."))
        proof = base64.urlsafe_b64decode(signature + "==")
        self.server.public_key.verify(proof, signed.encode(), padding.PKCS1v15(), hashes.SHA256())
        is_valid = claims["iat"] <= time.time() < claims["exp"] <= time.time() + 600
        if not (is_valid and header["alg"] == "RS256" and claims["iss"] == "12"):
            status = 401
        self.send_response(status if self.path == f"/api/v3{path}" else 404)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def github(key):
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.public_key, server.asked = key.public_key(), []
        server.entries = {
            "githubAppID": "12",
            "githubAppPrivateKey": key.private_bytes(*form).decode(),
            "githubAppEnterpriseBaseUrl": f"http://127.0.0.1:{server.server_port}/api/v3",
        }
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.shutdown()


def test_one_github_app_gives_the_renderer_only_a_token_to_read(github, hand_over):
    secrets = [secret(kind, kind, url=ORG, **github.entries) for kind in ("repo-creds", "repo-write-creds")]

    planning, pushing = hand_over(project(), app("shop"), *secrets)

    def password(logins, url=URL):
        with worker_services(Options(), logins, lambda topic, question: hand_over.keys.answer(question)) as worker:
            return worker.credentials.for_git(url).password

    assert [password(planning.scopes[0].logins) for _ in range(2)] == ["ghs_1", "ghs_1"]
    assert password([pushing.write_login]) == "ghs_2"
    assert password(planning.scopes[0].logins, f"{ORG}/bases.git") == "ghs_3"
    reading = {"permissions": {"contents": "read"}}
    assert github.asked == [
        {"repositories": ["gitops"]} | reading,
        {"repositories": ["gitops"]},
        {"repositories": ["bases"]} | reading,
    ]
    assert b"PRIVATE KEY" not in pickle.dumps(planning)


def test_a_github_app_in_a_file_logs_git_in(github, tmp_path):
    def login(**entries):
        file = tmp_path / "secret.json"
        file.write_text(json.dumps(secret("app", "repository", url=URL, **github.entries | entries)))
        with Services(Options(repo_creds=(file,))) as services:
            return services.credentials.for_git(URL)

    assert login(githubAppInstallationID="77").password == "ghs_1"
    with pytest.raises(MissingInputError, match="check githubAppID"):
        login(githubAppID="13")
    with pytest.raises(InputError, match="not an RSA key"):
        login(githubAppPrivateKey="nonsense")
