import pytest

from tests.hydrate.world import OTHER_URL, World, changes, plain, statuses
from tests.promote import by_hand
from tests.promote.by_hand import LIVE, STAGING
from tests.support.documents import application
from tests.support.repos import URL, make_bare
from undry import Options, hold_apps, promote_apps, roll_back_apps, status_of_apps

pytestmark = pytest.mark.slow


def test_it_shows_first_and_then_copies_the_staged_files_though_the_dry_branch_is_broken(staged):
    staged.merge({"undry.yaml": "{", "src/cart/map.yaml": "{"})
    before = staged.server.refs()
    result = staged.run("promote", LIVE).ok()
    assert "+ cart (cart)" in result.stdout and "Nothing was pushed" in result.stderr
    assert staged.server.refs() == before
    assert changes(staged.move("promote")) == {"cart": "added", "till": "added"}
    assert staged.server.sha(f"{LIVE}^{{tree}}") == staged.server.sha(f"{STAGING}^{{tree}}")
    assert staged.server.sha(f"{LIVE}^2") == before[f"refs/heads/{STAGING}"]
    assert statuses(staged.move("promote")) == {LIVE: "current"}


def test_the_branch_names_a_dry_commit_only_once_every_app_has_it(live):
    live.ship("three")
    assert changes(live.move("promote", "--app", "cart")) == {"cart": "modified"}
    assert live.values() == ["three", "two"]
    assert live.json_file("hydrator.metadata", LIVE)["drySha"] == live.note(LIVE)["drySha"] == live.shas["two"]
    assert live.note(LIVE)["undry"]["paths"] == {live.shas["three"]: ["cart"]}
    live.verify()
    live.move("promote", "--app", "till")
    assert live.note(LIVE) == {"drySha": live.json_file("hydrator.metadata", LIVE)["drySha"]}
    assert live.note(LIVE) == {"drySha": live.shas["three"]}


def test_the_first_promotion_may_be_of_one_app_and_a_removal_is_promoted_like_a_change(staged):
    staged.move("promote", "--app", "till")
    assert staged.values() == ["one"] and "hydrator.metadata" not in staged.server.files(LIVE)
    staged.verify()
    staged.merge({"apps/till.yaml": None})
    staged.push("--prune")
    assert (staged.status("--app", "till")["till"]["staged"], staged.status()["till"]["awaitsPromotion"]) == (
        None,
        True,
    )
    assert changes(staged.move("promote", "--app", "till")) == {"till": "pruned"}
    by_hand.merge(staged.server)
    assert [name for name in staged.server.files(LIVE) if name.endswith(".yaml")] == ["cart/manifest.yaml"]


def test_what_cannot_be_meant_is_refused_and_moves_nothing(staged):
    before = staged.server.refs()
    for args, words in [
        (["promote", "env/prud"], "did you mean"),
        (["promote", STAGING], "is a staging branch"),
        (["promote", "main"], "cannot tell what stages main"),
        (["promote", "main", "--staging", STAGING], "is not hydrated for main"),
        (["promote", LIVE, "--app", "kart"], "did you mean"),
        (["promote", LIVE, "-l", "tier=web"], "only by name"),
        (["rollback", LIVE, "--app", "cart", "--rev", "main"], "--to"),
        (["hold", LIVE], "no app is named"),
        (["rollback", LIVE, "--app", "cart"], "matches the selection"),
    ]:
        result = staged.run(*args, "--push")
        assert result.code == 2 and words in result.stderr, result.stderr
    assert staged.run("promote", LIVE, env={"UNDRY_PUSH": "1"}).code == 0
    assert staged.server.refs() == before


def test_a_branch_without_staging_has_nothing_to_promote(direct):
    assert "has no staging branch" in direct.run("promote", LIVE, "--push").stderr


def test_a_branch_in_another_repository_is_found_through_its_apps(undry, tmp_path):
    rules = {"hydrate": {"rules": [{"repoURL": OTHER_URL, "branch": LIVE, "stagingBranch": STAGING}]}}
    world = World(
        undry, tmp_path, plain("cart") | {"apps/cart.yaml": application("cart", "src/cart"), "undry.yaml": rules}
    )
    world.map(OTHER_URL, target := make_bare(tmp_path / "target.git"))
    world.push()
    world.run("promote", LIVE, "--push").ok()
    assert "value: one" in target.read(LIVE, "cart/manifest.yaml")


def test_the_python_functions_do_what_the_commands_do(live, tmp_path, home):
    options = Options(directory=live.work.path, repo_map={URL: live.server.path}, cache_dir=tmp_path / "cache")
    assert statuses(roll_back_apps(LIVE, "cart", options=options)) == {LIVE: "pending"}
    roll_back_apps(LIVE, "cart", push=True, options=options)
    hold_apps(LIVE, "till", reason="Stocktaking", push=True, options=options)
    assert live.values() == ["one", "two"]
    assert status_of_apps(options=options) == live.run("status", "-o", "json").json()
    hold_apps(LIVE, "*", release=True, push=True, options=options)
    assert changes(promote_apps(LIVE, push=True, options=options)) == {"cart": "modified", "till": "unchanged"}
