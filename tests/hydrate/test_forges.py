"""Credentials, protected branches and pull requests: on a real Gitea, and on mocks of GitHub and GitLab."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.hydrate.test_refusals import SECRET
from tests.hydrate.world import NOTES, content, note_of, plain, statuses
from tests.support.labs import unique
from tests.support.repos import make_repo


class Hosted:
    """A private dry repository on Gitea, and the shallow checkout that a CI job has of it."""

    def __init__(self, undry, gitea, folder, files):
        self.undry, self.gitea, self.folder = undry, gitea, folder
        self.url = gitea.create_repo(private=True)
        self.api = "repos/" + self.url.removeprefix(f"{gitea.url}/").removesuffix(".git")
        self.work = make_repo(folder / "work", files(self.url))
        self.merge({"README": "A second commit"})
        self.checkout = self.work.clone(folder / "checkout", "--depth=1", url=self.url)
        scopes = {"name": unique(), "scopes": ["read:repository"]}
        self.env = {"READ": gitea.api("POST", f"users/{gitea.user}/tokens", scopes)["sha1"], "WRITE": gitea.token}

    def merge(self, files):
        sha = self.work.commit(files)
        self.work.push(self.gitea.with_credentials(self.url), "main")
        return sha

    def run(self, *args, read="READ", write="WRITE"):
        host = urlsplit(self.url).netloc
        flags = [
            *(["--token", f"{host}={read}"] if read else []),
            *(["--push-token", f"{host}={write}"] if write else []),
        ]
        result = self.undry(*args, *flags, cwd=self.checkout.path, env=self.env | {"WRONG": "0" * 40})
        assert not any(token in result.stdout + result.stderr for token in self.env.values())
        return result

    def fetched(self):
        self.work.git(
            "fetch",
            "-q",
            self.gitea.with_credentials(self.url),
            "+refs/heads/env/*:refs/heads/env/*",
            f"+{NOTES}:{NOTES}",
        )
        return self.work


@pytest.mark.xdist_group("gitea")
def test_rejections_say_which_it_was_and_read_tokens_never_push(undry, gitea, tmp_path):
    repo = Hosted(undry, gitea, tmp_path, lambda url: plain("shop", url=url) | plain("bank", "env/prod", url=url))
    for tokens in ({"write": "WRONG"}, {"write": "READ"}, {"read": "WRITE", "write": None}):
        result = repo.run("hydrate", "--push", **tokens)
        assert result.code == 2 and "credentials were refused" in result.stderr and "--push-token" in result.stderr
    repo.run("hydrate", "--bundle", tmp_path / "bundle", write=None).ok()
    repo.run("push", tmp_path / "bundle", read=None).ok()

    gitea.api("POST", f"{repo.api}/branch_protections", {"rule_name": "env/prod"})
    first, second = repo.work.sha(), repo.merge(content("shop", "two") | content("bank", "two"))
    result = repo.run("hydrate", "--push", "-o", "json")
    assert statuses(result.json()) == {"env/dev": "pushed", "env/prod": "failed"}
    assert "the branch is protected" in result.stderr and "staging branch" in result.stderr
    assert [note_of(repo.fetched(), it)["drySha"] for it in ("env/dev", "env/prod")] == [second, first]
    branches = repo.run("status", "-o", "json", write=None).ok().json()["branches"]
    assert [branch["apps"][0]["live"]["behind"] for branch in branches] == [0, 1]
    repo.run("verify", "env/prod", write=None).ok()


@pytest.mark.xdist_group("gitea")
def test_one_pull_request_on_gitea_is_opened_then_updated(undry, gitea, tmp_path):
    repo = Hosted(undry, gitea, tmp_path, lambda url: plain("shop", url=url, staging="env/dev-next"))
    address = repo.run("hydrate", "--push", "--pr", "-o", "json").ok().json()["branches"][0]["pullRequest"]
    sha = repo.merge(content("shop", "second-value") | {"src/shop/secret.yaml": SECRET})
    assert address in repo.run("hydrate", "--push", "--pr", "--allow-secrets").ok().stdout
    [request] = gitea.api("GET", f"{repo.api}/pulls?state=all")
    assert (request["html_url"], request["title"]) == (address, f"Promote {sha[:7]} to env/dev")
    assert (request["head"]["ref"], request["base"]["ref"]) == ("env/dev-next", "env/dev")
    assert "shop" in request["body"] and "hunter2" not in request["body"]


class Forge(BaseHTTPRequestHandler):
    """The pull request calls of GitHub's and GitLab's REST documentation. It starts with a request from a fork."""

    def answer(self):
        kind, requests, (path, query) = self.server.kind, self.server.requests, urlsplit(self.path)[2:4]
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        base = {"github": "/api/v3/repos/acme/gitops/pulls", "gitlab": "/api/v4/projects/acme%2Fgitops/merge_requests"}
        if path == {"github": "/api/v3/meta", "gitlab": "/api/v4/version"}[kind]:
            return self.send(200, {})
        if not path.startswith(base[kind]):
            return self.send(404, {"message": "Not Found"})
        if self.headers.get("authorization") != "Bearer push-token":
            return self.send(401, {"message": "Bad credentials"})
        if self.command == "GET":
            assert dict(parse_qsl(query))["state"] == {"github": "open", "gitlab": "opened"}[kind]
            return self.send(200, requests)
        if self.command == "POST" and self.server.denials:
            return self.send(self.server.denials.pop(), {"message": "It has not taken note of the new branch yet"})
        if self.command == "POST":
            requests.append(as_listed(kind, len(requests) + 1, body, project=1))
            return self.send(201, requests[-1])
        assert self.command == {"github": "PATCH", "gitlab": "PUT"}[kind]
        requests[int(path.rpartition("/")[2]) - 1] |= body
        return self.send(200, {})

    do_GET = do_POST = do_PUT = do_PATCH = answer

    def send(self, status, body):
        self.send_response(status)
        self.send_header("content-length", str(len(data := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def as_listed(kind, number, body, project):
    if kind == "gitlab":
        return body | {"iid": number, "web_url": f"mr/{number}", "source_project_id": project, "target_project_id": 1}
    ends = {"head": {"ref": body["head"], "repo": {"id": project}}, "base": {"ref": body["base"], "repo": {"id": 1}}}
    return body | ends | {"number": number, "html_url": f"pull/{number}"}


@pytest.mark.parametrize(("kind", "text"), [("github", "body"), ("gitlab", "description")])
def test_pull_requests_on_github_and_gitlab(make_world, kind, text):
    world = make_world(plain("shop", staging="next") | plain("bank", "env/prod"))
    forks = {"head": "next", "base": "env/dev", "source_branch": "next", "target_branch": "env/dev", "title": "Theirs"}
    with ThreadingHTTPServer(("127.0.0.1", 0), Forge) as server:
        server.kind, server.requests = kind, [as_listed(kind, 1, forks, project=2)]
        server.denials = [404, 422]
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            host = f"127.0.0.1:{server.server_port}"
            flags = ("--pr", "--forge-url", f"http://{host}", "--push-token", f"{host}=TOKEN")
            report = world.push(*flags, env={"TOKEN": "expired"}, code=2)
            assert statuses(report) == {"env/prod": "pushed", "next": "pushed"} and len(server.requests) == 1
            world.push(*flags, env={"TOKEN": "push-token"})
            world.server.git("branch", "-f", "env/dev", "next")
            sha = world.merge(content("shop", "second-value"))
            world.push(*flags, "--forge", kind, env={"TOKEN": "push-token"})
        finally:
            server.shutdown()
    theirs, ours = server.requests
    assert theirs["title"] == "Theirs" and ours["title"] == f"Promote {sha[:7]} to env/dev"
    assert "second-value" in ours[text]
