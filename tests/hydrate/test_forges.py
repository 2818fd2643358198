"""Credentials, protected branches and pull requests, on a real Gitea. tests/sources/forge has the other forges."""

from urllib.parse import urlsplit

import pytest

from tests.hydrate.test_refusals import SECRET
from tests.hydrate.world import NOTES, content, note_of, plain, statuses
from tests.support.documents import config_map
from tests.support.forges.azure_devops import AzureDevOps
from tests.support.forges.hosting import TOKEN
from tests.support.forges.server import serve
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


def test_a_failed_pull_request_is_made_up_for_and_a_long_summary_fits(make_world):
    """Azure DevOps has the shortest descriptions, and no atomic push."""
    url = "https://dev.azure.com/acme/Our%20Shop/_git/gitops"
    world = make_world(plain("shop", url=url, staging="next") | plain("bank", "env/prod", url=url), url=url)
    world.server.git("config", "receive.advertiseAtomic", "false")
    with serve(forge := AzureDevOps()) as service:
        flags = ("--pr", "--forge", "azure-devops", "--forge-url", f"{service.url}/acme")
        flags += ("--push-token", f"{service.url}=TOKEN")
        report = world.push(*flags, env={"TOKEN": "expired"}, code=2)
        assert statuses(report) == {"env/prod": "pushed", "next": "pushed"} and not forge.pulls
        world.push(*flags, env={"TOKEN": TOKEN})
        sha = world.merge({"src/shop/more.yaml": [config_map(f"map-{it}", value="two") for it in range(100)]})
        world.push(*flags, env={"TOKEN": TOKEN})
    [ours] = forge.pulls
    assert (ours.source, ours.target, ours.title) == ("next", "env/dev", f"Promote {sha[:7]} to env/dev")
    assert "shop" in ours.body and "Shortened" in ours.body
