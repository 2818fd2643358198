"""`--expect-merged`, with a mock of GitHub that holds what each pull request's preview saved."""

import pytest

from tests.hydrate.world import content, plain, statuses
from tests.support.forges.github import GitHub
from tests.support.forges.hosting import TOKEN, Pull
from tests.support.forges.server import serve


@pytest.fixture
def world(make_world):
    world = make_world(plain("shop") | plain("cart"))
    with serve(forge := GitHub()) as service:

        def merge_reviewed(files):
            world.merge(files)
            report = world.run("diff", "HEAD~1", "--rev", "HEAD", "--exit-zero", "-o", "json").ok().stdout
            number, run = len(forge.pulls) + 1, {"undry-diff-default": {"diff.json": report}}
            forge.pulls.append(Pull(number, f"b{number}", state="merged", merged_at=f"2026-01-0{number}", runs=[run]))

        def ship(*args, token=TOKEN, **options):
            flags = ("--expect-merged", "--forge", "github", "--forge-url", service.url, "--token", f"{service.url}=T")
            service.requests.clear()
            return world.push(*flags, *args, env={"T": token}, **options)

        world.merge_reviewed, world.ship, world.service = merge_reviewed, ship, service
        ship()
        assert service.requests == [], "a new branch needs no report"
        yield world


def downloads(world):
    return sum(request.path.startswith("/storage/") for request in world.service.requests)


def test_as_many_reports_are_chained_as_the_branch_is_behind(world):
    for value in "two", "three":
        world.merge_reviewed(content("shop", value))
    world.ship()
    assert "three" in world.manifest("shop") and downloads(world) == 2

    world.merge_reviewed({"apps/cart.yaml": None})
    world.ship("--prune")
    assert "cart" not in world.server.git("ls-tree", "env/dev") and downloads(world) == 1


def test_an_output_that_was_reviewed_and_then_reverted_is_not_approved(world):
    for value in "two", "one":
        world.merge_reviewed(content("shop", value))
    world.merge(content("shop", "two"))
    report = world.ship(code=2)
    assert statuses(report) == {"env/dev": "failed"} and "not reviewed" in str(report)


def test_a_forge_that_refuses_lets_nothing_through(world):
    world.merge_reviewed(content("shop", "two") | content("cart", "two"))
    report = world.ship("--keep-going", token="expired", code=2)
    assert str(report).count("HTTP 401") >= 2 and "not reviewed" not in str(report)
    assert "two" not in world.manifest("shop") + world.manifest("cart")
