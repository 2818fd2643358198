"""`--comment`, against a real Gitea and a mock of GitHub. tests/sources/forge has the other forges."""

import re

import pytest

from tests.diff.manifests import deployment, resource
from tests.support.documents import application, config_map
from tests.support.forges.github import GitHub
from tests.support.forges.hosting import TOKEN, Pull
from tests.support.forges.server import serve
from tests.support.repos import make_repo
from tools.lab import wait
from undry.diff.report import encode_report
from undry.diff.summary import compare_outputs


@pytest.fixture
def host():
    with serve(GitHub(pull := Pull(7), permissions={TOKEN: {"pull-requests": "write"}})) as service:
        service.comments = pull.notes
        yield service


def github(url):
    place = {"GITHUB_API_URL": f"{url}/api/v3", "GITHUB_REPOSITORY": "acme/gitops", "GITHUB_REF": "refs/pull/7/merge"}
    return place | {"GITHUB_TOKEN": TOKEN}


def post(undry, outputs, env, *options):
    """From a saved report, in a folder that is no repository."""
    (undry.home / "report.json").write_bytes(encode_report(compare_outputs(outputs)))
    return undry("diff", "--report", "report.json", "--comment", *options, env=env)


def new_image(image):
    return {"shop": ([deployment()], [deployment(image=image)])}


def test_one_comment_is_kept_up_to_date(undry, host):
    assert [post(undry, new_image(image), github(host.url)).code for image in ("shop:2", "shop:3")] == [1, 1]
    (comment,) = host.comments
    assert "shop:1 → shop:3" in comment.text


def test_named_comments_stay_apart(undry, host):
    for name in ("eu", "eu-2", "eu"):
        post(undry, new_image(name), github(host.url), "--comment-name", name, "--exit-zero", "--offline").ok()
    assert len(host.comments) == 2


def test_comment_does_not_outlive_a_push_that_cannot_be_compared(undry, host, tmp_path):
    post(undry, new_image("shop:2"), github(host.url))
    repo = make_repo(tmp_path, {"undry.yaml": "nonsense: true"})
    assert undry("diff", "--comment", cwd=repo, env=github(host.url)).code == 2
    (comment,) = host.comments
    assert "unknown key 'nonsense'" in comment.text


def test_large_report_fits_and_keeps_its_risks(undry, host):
    outputs = {f"app-{n}": ([deployment()], [deployment(image=f"shop:2.{n}")]) for n in range(600)}
    assert post(undry, outputs | {"z": ([resource("Namespace", "archive")], [])}, github(host.url)).code == 1
    (comment,) = host.comments
    assert "Namespace archive" in comment.text
    assert re.search(r"left out .*\d+ resource diffs", comment.text)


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
