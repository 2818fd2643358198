"""Skipping and the cache never change what is deployed. Seeds and steps are as in tests/diff/test_skipping.py."""

import random

import pytest

from tests.diff.inputs import initial_files, random_edits, telling_edits
from tests.diff.test_skipping import SEEDS, SLOW_WAY, STEPS
from tests.support.repos import URL, make_repo

pytestmark = pytest.mark.slow

BRANCH = "env/all"
RULE = {"undry.yaml": {"version": 1, "hydrate": {"rules": [{"branch": BRANCH}]}}}


class Twins:
    """Two servers that get the same dry commits. One is always hydrated the slow way."""

    def __init__(self, undry, folder):
        self.undry, self.files = undry, initial_files()
        self.repo = make_repo(folder / "work", self.files | RULE)
        self.fast, self.slow = (self.repo.bare(folder / name) for name in ("fast.git", "slow.git"))

    def hydrate(self, server, *options):
        """The exit status, what became of each app, and the blob of each manifest."""
        self.repo.push(server, "main")
        go_on = ("--keep-going", "--prune", "--allow-empty")
        where = ("--offline", "--repo-map", f"{URL}={server}")
        result = self.undry("hydrate", "--push", "-o", "json", *go_on, *where, *options, cwd=self.repo)
        (branch,) = result.json()["branches"]
        listing = server.git("ls-tree", "-r", BRANCH).splitlines()
        manifests = [line for line in listing if line.endswith("/manifest.yaml")]
        return result.code, {app["name"]: app["change"] for app in branch["apps"]}, manifests

    def step(self, edits):
        self.repo.commit(edits)
        self.files = {path: content for path, content in (self.files | edits).items() if content is not None}
        outcome = self.hydrate(self.fast)
        assert outcome == self.hydrate(self.slow, *SLOW_WAY), edits
        return outcome[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_branch_gets_what_a_full_render_would_give_it(undry, tmp_path, seed):
    twins, chance = Twins(undry, tmp_path), random.Random(seed)
    first = twins.step({})
    assert set(first.values()) == {"added"}
    # A hydrated parent only points at its child's hydrated path, so the values that it feeds do not show in it.
    assert twins.step(telling_edits()) == dict.fromkeys(first, "modified") | {"parent": "unchanged"}
    changes = {change for _ in range(STEPS) for change in twins.step(random_edits(chance, twins.files)).values()}
    assert {"modified", "unchanged"} <= changes
