"""Webhooks in the forms that GitHub's and GitLab's documentation gives. Gitea's come from the real one elsewhere."""

import contextlib
import hashlib
import hmac
import json
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from undry.controller.server.endpoints import Endpoints, Server
from undry.controller.server.webhooks import is_authentic

SECRET = b"sesame"
GITHUB = json.dumps(
    {"repository": {"clone_url": "https://github.com/Acme/gitops.git", "ssh_url": "git@github.com:Acme/gitops.git"}}
).encode()
GITLAB = json.dumps({"project": {"git_http_url": "https://gitlab.com/acme/infra/gitops.git"}}).encode()
FORM = urlencode({"payload": GITHUB}).encode()


def github(body, event="push", secret=SECRET):
    signature = hmac.new(secret, body, hashlib.sha256).hexdigest()
    return {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={signature}"}


def deliver(body, headers, secret=SECRET):
    """The status, and the repositories that would be polled."""
    polled = set()
    endpoints = Endpoints(str, str, lambda names: polled.update(names) or len(polled), secret, 1000)
    with (
        Server(("127.0.0.1", 0), endpoints) as server,
        contextlib.closing(HTTPConnection(*server.server_address)) as http,
    ):
        http.request("POST", "/api/webhook", body, headers)
        with http.getresponse() as response:
            server.shutdown()
            return response.status, polled


def test_the_signature_in_githubs_documentation():
    headers = {"x-hub-signature-256": "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}
    assert is_authentic(headers, b"Hello, World!", b"It's a Secret to Everybody")
    assert not is_authentic(headers, b"Hello, World?", b"It's a Secret to Everybody")


@pytest.mark.parametrize(
    ("body", "headers", "repository"),
    [
        pytest.param(GITHUB, github(GITHUB), "github.com/acme/gitops", id="github"),
        pytest.param(
            FORM,
            github(FORM) | {"Content-Type": "application/x-www-form-urlencoded"},
            "github.com/acme/gitops",
            id="github-form",
        ),
        pytest.param(
            GITLAB,
            {"X-Gitlab-Event": "Tag Push Hook", "X-Gitlab-Token": "sesame"},
            "gitlab.com/acme/infra/gitops",
            id="gitlab",
        ),
    ],
)
def test_a_push_names_its_repository(body, headers, repository):
    assert deliver(body, headers) == (200, {repository})


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        pytest.param(GITHUB, github(GITHUB, "ping"), 200, id="another-event"),
        pytest.param(GITHUB, github(GITHUB, secret=b"other"), 401, id="another-secret"),
        pytest.param(GITHUB, {"X-GitHub-Event": "push"}, 401, id="unsigned"),
        pytest.param(GITLAB, {"X-Gitlab-Event": "Push Hook", "X-Gitlab-Token": "sésame"}, 401, id="another-token"),
        pytest.param(b"[1", github(b"[1"), 400, id="not-json"),
        pytest.param(b"", {"Content-Length": "1001"}, 413, id="too-large-to-be-read"),
        pytest.param(b"", {"Content-Length": "many"}, 411, id="no-length"),
    ],
)
def test_nothing_else_is_polled_for(body, headers, status):
    assert deliver(body, headers) == (status, set())


def test_without_a_secret_every_delivery_is_refused():
    assert deliver(b"", github(b"", secret=b""), secret=b"") == (403, set())
