"""Fetching what the previews of merged pull requests saved."""

import pytest

from tests.sources.forge.places import PLACES
from tests.support.forges.hosting import Pull
from undry.model.problems import InputError
from undry.sources.forge.finder import ForgeChoice
from undry.sources.forge.reports import merged_reports


def saved(text):
    """Under the names that GitHub's artifact and GitLab's job have for it."""
    return {"diff.json": text, "undry-results/diff.json": text}


def merged(number, day, *runs, **fields):
    return Pull(number, f"change-{number}", state="merged", merged_at=f"2026-01-0{day}T00:00:00Z", runs=runs, **fields)


@pytest.fixture
def reports_of(finder_for):
    def fetch(name, *pulls):
        finder = finder_for(PLACES[name].mock(*pulls), PLACES[name].host)
        return merged_reports(finder.project(PLACES[name].clone_urls[0], ForgeChoice()), "main"), finder.service

    return fetch


@pytest.mark.parametrize("name", ["github", "gitlab"])
def test_the_last_preview_of_each_merged_request_last_merged_first(reports_of, name):
    shards = {"undry-diff-1": saved(b"shard 1"), "undry-diff-2": saved(b"shard 2"), "undry-check": saved(b"other")}
    found, service = reports_of(
        name,
        merged(1, 4, {"undry-diff": saved(b"first try")}, {"undry-diff": saved(b"second try")}, {"lint": {}}),
        merged(2, 3, shards, is_fork=True),
        merged(3, 2, {"undry-diff": None}),
        merged(4, 1),
        merged(5, 5, {"undry-diff": saved(b"another branch")}, target="release"),
        Pull(6, state="closed", runs=[{"undry-diff": saved(b"declined")}]),
        Pull(7, runs=[{"undry-diff": saved(b"open")}]),
    )
    assert next(found)[1] == [b"second try"]
    assert not any("/200/" in request.path for request in service.requests), "the next one was fetched too early"
    assert [reports for _, reports in found] == [[b"shard 1", b"shard 2"], [], []]


def test_a_forks_run_of_the_same_commit_is_not_the_merged_requests(reports_of):
    theirs = Pull(2, "change-1", is_fork=True, runs=[{"undry-diff": saved(b"theirs")}])
    found, _ = reports_of("github", merged(1, 1, {"undry-diff": saved(b"ours")}), theirs)
    assert [reports for _, reports in found] == [[b"ours"]]


def test_other_forges_say_what_to_do_instead(reports_of):
    with pytest.raises(InputError, match="--expect instead"):
        next(reports_of("azure")[0])
