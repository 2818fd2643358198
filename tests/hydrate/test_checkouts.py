"""Hydration reads the server's commits, however old the checkout is."""

import pytest

from tests.hydrate.world import content, plain
from tests.support.repos import make_repo
from tests.support.servers import free_port, serving

pytestmark = pytest.mark.slow


@pytest.fixture
def served(tmp_path):
    port = free_port()
    command = ["git", "daemon", "--export-all", "--enable=receive-pack", "--listen=127.0.0.1", f"--port={port}"]
    with serving([*command, f"--base-path={tmp_path}"], port, tmp_path / "daemon.log"):
        yield f"git://127.0.0.1:{port}"


@pytest.mark.parametrize("options", [(), ("--depth=1",), ("--filter=blob:none",)], ids=["full", "shallow", "partial"])
def test_a_checkout_that_is_behind_hydrates_the_tip_and_stays_as_it_is(undry, served, tmp_path, options):
    url = f"{served}/server.git"
    work = make_repo(tmp_path / "work", plain("shop", url=url, staging="env/dev-next"))
    server = work.bare(tmp_path / "server.git")
    server.git("config", "uploadpack.allowFilter", "true")
    checkout = server.clone(tmp_path / "checkout", *options, url=url)
    before = checkout.refs()
    for value in ("two", "three"):
        work.commit({"README": value})
        sha = work.commit(content("shop", value))
        work.push(server, "main")
        undry("hydrate", "--push", cwd=checkout.path).ok()
        undry("promote", "env/dev", "--push", cwd=checkout.path).ok()
    assert "value: three" in server.read("env/dev", "shop/manifest.yaml")
    undry("rollback", "env/dev", "--app", "shop", "--push", cwd=checkout.path).ok()
    undry("verify", "env/dev", cwd=checkout.path).ok()
    [app] = undry("status", "-o", "json", cwd=checkout.path).ok().json()["branches"][0]["apps"]
    assert (app["drySha"], app["live"]["behind"]) == (sha, 2)
    assert checkout.refs() == before


def test_a_fork_that_is_behind_is_not_hydrated_into_its_upstream(undry, served, tmp_path):
    fork_url, upstream_url = f"{served}/fork.git", f"{served}/upstream.git"
    work = make_repo(tmp_path / "work", plain("shop", url=upstream_url))
    upstream, fork = work.bare(tmp_path / "upstream.git"), work.bare(tmp_path / "fork.git")
    checkout = fork.clone(tmp_path / "checkout", url=fork_url)
    checkout.git("remote", "add", "--fetch", "upstream", upstream_url)
    for value in ("two", "three"):
        work.commit(content("shop", value))
    work.push(fork, "main")
    assert "pass --remote upstream" in undry("hydrate", "--push", cwd=checkout.path).stderr
    assert list(upstream.refs()) == ["refs/heads/main"]
