"""What earlier releases stored opens unchanged.

In `release-0.1/`, undry 0.1.0 locked one repository and hydrated the last commit but one of `gitops.gitbundle`. It made
`release-two.bundle` from the last commit. `deployments.gitbundle` has moved on since the lock pinned it.
"""

import json
from pathlib import Path

import pytest

from tests.hydrate.world import OTHER_URL, changes, statuses
from tests.support.repos import URL, make_bare

STORED = Path(__file__).parent / "release-0.1"


@pytest.fixture
def server(tmp_path):
    return restore(tmp_path, "gitops")


@pytest.fixture
def run(undry, server, tmp_path):
    work = server.clone(tmp_path / "work", url=URL)
    maps = ["--repo-map", f"{URL}={server}", "--repo-map", f"{OTHER_URL}={restore(tmp_path, 'deployments')}"]
    return lambda *args: undry(*args, *maps, cwd=work.path).ok()


def restore(folder, name):
    repo = make_bare(folder / f"{name}.git")
    repo.git("fetch", "--quiet", STORED / f"{name}.gitbundle", "refs/*:refs/*")
    return repo


def test_a_lock_still_pins(run):
    assert "value: pinned" in run("render", "--app", "base").stdout


def test_hydrating_a_branch_again_moves_nothing(run, server):
    server.git("update-ref", "refs/heads/main", "main~")
    before = server.refs()
    report = run("hydrate", "--push", "-o", "json").json()
    assert changes(report) == {"bank": "unchanged", "blog": "unchanged", "shop": "unchanged"}
    assert server.refs() == before
    for branch in ("env/dev", "env/prod", "env/prod-next"):
        run("verify", branch)


def test_a_branch_takes_the_next_dry_commit(run):
    report = run("hydrate", "--push", "-o", "json").json()
    assert changes(report) == {"bank": "modified", "blog": "unchanged", "shop": "modified"}


def test_a_version_1_index_takes_a_promotion_and_a_rollback_and_keeps_its_entries(run, server):
    before = json.loads(server.read("env/prod", "undry.index"))
    run("push", STORED / "release-two.bundle")
    run("promote", "env/prod", "--push")
    assert "value: two" in server.read("env/prod", "bank/manifest.yaml")
    run("rollback", "env/prod", "--app", "bank", "--push")
    after = json.loads(server.read("env/prod", "undry.index"))
    assert (before["version"], after["version"]) == (1, 2)
    assert after["paths"]["bank"].items() >= before["paths"]["bank"].items() and after["paths"]["bank"]["hold"]
    for branch in ("env/prod", "env/prod-next"):
        assert "value: one" in server.read(branch, "bank/manifest.yaml")
        run("verify", branch)


def test_a_bundle_is_pushed(run, server):
    report = run("push", STORED / "release-two.bundle", "-o", "json").json()
    assert statuses(report) == {"env/dev": "pushed", "env/prod-next": "pushed"}
    assert "value: two" in server.read("env/dev", "shop/manifest.yaml")
