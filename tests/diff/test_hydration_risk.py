"""A move to or from hydration changes what Argo CD syncs from, even where the output stays the same."""

import pytest

from tests.support.documents import application, config_map
from tests.support.repos import URL, make_repo


def by_rule(**rule):
    return {"undry.yaml": {"hydrate": {"rules": [{"branch": "live", "path": "web", **rule}]}}}


HYDRATOR = {
    "drySource": {"repoURL": URL, "targetRevision": "HEAD", "path": "web"},
    "syncSource": {"targetBranch": "live", "path": "web"},
}
BY_FIELD = {"web.yaml": application("web", sourceHydrator=HYDRATOR)}
PLAIN = {"web.yaml": application("web", "web"), "web/a.yaml": config_map("a"), "undry.yaml": "{}"}


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({}, BY_FIELD, "moves to hydration"),
        (BY_FIELD, {}, "leaves hydration"),
        ({}, by_rule(), "moves to hydration: Argo CD is to sync web on the branch live"),
        (by_rule(), {}, "leaves hydration"),
        (by_rule(), by_rule(branch="next"), "to web on the branch next"),
        (by_rule(stagingBranch="staged"), by_rule(), "no longer wait for a merge"),
    ],
)
def test_move_is_a_risk(undry, tmp_path, before, after, words):
    repo = make_repo(tmp_path, PLAIN | before)
    repo.write(PLAIN | after)
    result = undry("diff", "-o", "json", cwd=repo)
    [app] = result.json()["apps"]
    [risk] = app["risks"]
    assert (result.code, app["change"], app["resources"], risk["rule"]) == (1, "modified", [], "hydration-changed")
    assert words in risk["message"]
