"""`--comment`, against a real Gitea, and against mocks of GitHub and GitLab that follow their API references."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.diff.manifests import deployment, resource
from tests.support.documents import application, config_map
from tests.support.repos import make_repo
from tools.lab import wait
from undry.diff.report import encode_report
from undry.diff.summary import compare_outputs
from undry.model.problems import InputError
from undry.sources.forge.comments import PullRequest, find_pull_request

TOKEN = "token-for-comments"
MARKER = "<!-- undry diff: default -->"


class Host(BaseHTTPRequestHandler):
    """Comments on pull request 7. On GitHub the token is a workflow's, which may not ask who it is."""

    def answer(self):
        url, comments = urlsplit(self.path), self.server.comments
        is_github = url.path.startswith("/api/v3/")
        sent = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        listing = (
            "/api/v3/repos/acme/gitops/issues/7/comments" if is_github else "/api/v4/projects/42/merge_requests/7/notes"
        )
        editing = r"PATCH /api/v3/repos/acme/gitops/issues/comments/(\d+)" if is_github else rf"PUT {listing}/(\d+)"
        if self.headers["authorization"] != f"Bearer {TOKEN}":
            return self.send(401, {"message": "Bad credentials"})
        if len(sent.get("body", "")) > (65_536 if is_github else 1_000_000):
            return self.send(422, {"message": "Body is too long"})
        if url.path.endswith("/user"):
            return self.send(403, {"message": "Resource not accessible"}) if is_github else self.send(200, {"id": 1})
        if (self.command, url.path) == ("GET", listing):
            size, page = (int(parse_qs(url.query)[key][0]) for key in ("per_page", "page"))
            more = {"link": '<next>; rel="next"'} if page * size < len(comments) else {}
            return self.send(200, comments[(page - 1) * size : page * size], more)
        if (self.command, url.path) == ("POST", listing):
            author = {"user": {"id": 1, "type": "Bot"}} if is_github else {"author": {"id": 1}}
            comments.append({"id": len(comments), **author, **sent})
            return self.send(201, comments[-1])
        if match := re.fullmatch(editing, f"{self.command} {url.path}"):
            comments[int(match[1])].update(sent)
            return self.send(200, comments[int(match[1])])
        return self.send(404, {"message": "Not Found"})

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def send(self, status, body, headers=None):
        content = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        server.comments, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def github(url):
    place = {"GITHUB_API_URL": f"{url}/api/v3", "GITHUB_REPOSITORY": "acme/gitops", "GITHUB_REF": "refs/pull/7/merge"}
    return place | {"GITHUB_TOKEN": TOKEN}


def gitlab(url):
    place = {"CI_SERVER_URL": url, "CI_API_V4_URL": f"{url}/api/v4", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7"}
    return place | {"GITLAB_TOKEN": TOKEN}


def post(undry, outputs, env, *options):
    """From a saved report, in a folder that is no repository."""
    (undry.home / "report.json").write_bytes(encode_report(compare_outputs(outputs)))
    return undry("diff", "--report", "report.json", "--comment", *options, env=env)


def new_image(image):
    return {"shop": ([deployment()], [deployment(image=image)])}


@pytest.mark.parametrize("variables", [github, gitlab])
def test_one_comment_is_kept_up_to_date_and_an_imitation_is_left_alone(undry, host, variables):
    stranger = {"user": {"id": 9, "type": "User"}} if variables is github else {"author": {"id": 9}}
    host.comments += [{"id": number, "body": f"{MARKER} mine", **stranger} for number in range(120)]
    assert post(undry, new_image("shop:2"), variables(host.url)).code == 1
    assert post(undry, new_image("shop:3"), variables(host.url)).code == 1
    *others, ours = (comment["body"] for comment in host.comments)
    assert others == [f"{MARKER} mine"] * 120
    assert "shop:1 → shop:3" in ours


def test_named_comments_stay_apart(undry, host):
    for name in ("eu", "eu-2", "eu"):
        post(undry, new_image(name), github(host.url), "--comment-name", name, "--exit-zero", "--offline").ok()
    assert len(host.comments) == 2


def test_comment_does_not_outlive_a_push_that_cannot_be_compared(undry, host, tmp_path):
    post(undry, new_image("shop:2"), github(host.url))
    repo = make_repo(tmp_path, {"undry.yaml": "nonsense: true"})
    assert undry("diff", "--comment", cwd=repo, env=github(host.url)).code == 2
    (comment,) = host.comments
    assert "unknown key 'nonsense'" in comment["body"]


def test_large_report_fits_and_keeps_its_risks(undry, host):
    outputs = {f"app-{n}": ([deployment()], [deployment(image=f"shop:2.{n}")]) for n in range(600)}
    assert post(undry, outputs | {"z": ([resource("Namespace", "archive")], [])}, github(host.url)).code == 1
    (comment,) = host.comments
    assert "Namespace archive" in comment["body"]
    assert re.search(r"left out \d+ resource diffs", comment["body"])


@pytest.mark.parametrize(("token", "words"), [(None, "needs a token"), ("wrong-token", "HTTP 401")])
def test_token_trouble_is_an_error(undry, host, token, words):
    result = post(undry, new_image("shop:2"), github(host.url) | {"GITHUB_TOKEN": token})
    assert (result.code, host.comments) == (2, [])
    assert words in result.stderr
    assert "wrong-token" not in result.stderr


@pytest.mark.slow
def test_comment_on_gitea(undry, gitea, tmp_path):
    repo = make_repo(tmp_path, {"apps.yaml": application("shop", "shop"), "shop/a.yaml": config_map("a", key="one")})
    repo.branch("edit")
    repo.commit({"shop/a.yaml": config_map("a", key="two")})
    project = gitea.create_repo(push=repo).removeprefix(f"{gitea.url}/").removesuffix(".git")
    # Gitea takes a push in after it has answered.
    wait("the push", lambda: not gitea.api("GET", f"repos/{project}")["empty"])
    number = gitea.api("POST", f"repos/{project}/pulls", {"title": "Edit", "head": "edit", "base": "main"})["number"]
    env = {
        "GITEA_ACTIONS": "true",
        "GITHUB_SERVER_URL": gitea.url,
        "GITHUB_REPOSITORY": project,
        "GITHUB_REF": f"refs/pull/{number}/head",
        "GITEA_TOKEN": gitea.token,
    }
    assert undry("diff", "--comment", cwd=repo, env=env).code == 1
    repo.write({"shop/a.yaml": config_map("a", key="```\n<h1>three</h1>")})
    assert undry("diff", "--comment", cwd=repo, env=env).code == 1
    (comment,) = gitea.api("GET", f"repos/{project}/issues/{number}/comments")
    assert "<h1>three</h1>" in comment["body"]
    assert "key: two" not in comment["body"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://hub.example/acme/gitops/pull/7/files", ("github", "https://hub.example", "acme/gitops", 7)),
        ("https://lab.example/a/b/c/-/merge_requests/7", ("gitlab", "https://lab.example", "a/b/c", 7)),
        ("https://tea.example/git/acme/gitops/pulls/7", ("gitea", "https://tea.example/git", "acme/gitops", 7)),
    ],
)
def test_pull_request_by_url(url, expected):
    assert find_pull_request({}, url) == PullRequest(*expected)


@pytest.mark.parametrize(
    "event",
    [
        {"pull_request": {"number": 7}},
        {"workflow_run": {"pull_requests": [{"number": 7}]}},
        {"issue": {"number": 7, "pull_request": {"url": "x"}}},
    ],
)
def test_pull_request_from_the_event(tmp_path, event):
    (tmp_path / "event").write_text(json.dumps(event))
    env = github("https://hub.example") | {
        "GITHUB_REF": "refs/heads/main",
        "GITHUB_EVENT_PATH": str(tmp_path / "event"),
    }
    assert find_pull_request(env).number == 7
    assert find_pull_request(env, "8").number == 8


def test_job_that_is_not_for_a_pull_request():
    with pytest.raises(InputError, match="--pr URL"):
        find_pull_request(github("https://hub.example") | {"GITHUB_REF": "refs/heads/main"})
