import pytest

from tests.hydrate.world import changes, content
from tests.promote import by_hand
from tests.promote.by_hand import LIVE, STAGING
from tests.support.documents import application, config_map

pytestmark = pytest.mark.slow


def test_one_app_goes_back_and_stays_there_while_its_neighbour_proceeds(live):
    before = live.server.sha(f"{LIVE}~:cart")
    live.move("rollback", "--app", "cart")
    assert live.server.sha(f"{LIVE}:cart") == before
    assert changes(live.ship("three")) == {"cart": "held", "till": "modified"}
    by_hand.squash(live.server)
    assert live.values() == ["one", "three"]
    # gitops-promoter must not take the environment to have run either later commit.
    named = {live.json_file("hydrator.metadata", it)["drySha"] for it in (LIVE, STAGING)}
    assert named == {live.note(STAGING)["drySha"]} == {live.shas["one"]}
    assert changes(live.move("promote")) == {"cart": "held", "till": "unchanged"}
    live.verify()

    assert changes(live.move("hold", "--app", "cart", "--release")) == {"cart": "released"}
    assert live.values() == ["one", "three"]
    live.move("promote")
    assert live.values() == ["three", "three"]
    live.verify()
    live.push()
    assert live.note(STAGING) == {"drySha": live.json_file("hydrator.metadata", STAGING)["drySha"]}
    assert live.note(STAGING) == {"drySha": live.shas["three"]}


def test_each_rollback_goes_further_back_until_there_is_nothing(direct):
    direct.ship("two")
    direct.ship("three")
    for expected in ("two", "one"):
        direct.move("rollback", "--app", "cart")
        assert direct.values() == [expected, "three"]
    assert "had nothing on env/prod before" in direct.run("rollback", LIVE, "--app", "cart", "--push").stderr
    direct.move("hold", "--app", "cart", "--release")
    assert direct.push()["branches"][0]["apps"][0]["causes"] == []
    assert direct.values() == ["three", "three"]


def test_an_app_with_nothing_before_does_not_stop_the_others(direct):
    direct.ship("two", apps=["cart"])
    [branch] = direct.move("rollback", "--app", "*")["branches"]
    assert direct.values() == ["one", "one"] and "till had nothing" in branch["warnings"][0]["message"]


def test_to_takes_each_app_to_what_it_had_at_that_dry_commit(direct):
    direct.ship("two", apps=["cart"])
    direct.merge({"README": "Never hydrated"})
    direct.work.tag("v2")
    direct.work.push(direct.server)
    direct.ship("three")
    direct.ship("four")
    direct.move("rollback", "--app", "*", "--to", direct.shas["three"][:7])
    assert direct.values() == ["three", "three"]
    [branch] = direct.move("rollback", "--app", "*", "--to", "v2")["branches"]
    assert direct.values() == ["two", "one"] and direct.shas["two"][:7] in branch["warnings"][0]["message"]
    direct.verify()
    assert direct.run("rollback", LIVE, "--app", "cart", "--to", "nonsense").code == 2


def test_a_pruned_app_comes_back_and_is_not_pruned_again(direct):
    direct.merge({"apps/cart.yaml": None})
    direct.push("--prune")
    assert changes(direct.move("rollback", "--app", "cart")) == {"cart": "added"}
    assert changes(direct.push("--prune")) == {"cart": "held", "till": "unchanged"}
    assert direct.values() == ["one", "one"]
    direct.verify()


def test_a_folder_with_a_file_for_each_resource_goes_back_whole(direct):
    rules = {"hydrate": {"rules": [{"branch": LIVE, "filePerResource": True}]}}
    direct.merge({"undry.yaml": rules, "apps/cart.yaml": application("cart", "src/cart")})
    direct.push()
    before = direct.server.sha(f"{LIVE}:cart")
    direct.merge(content("cart", "two") | {"src/cart/more.yaml": config_map("more", value="two")})
    direct.push()
    assert len([name for name in direct.server.files(LIVE) if name.startswith("cart/configmap-")]) == 2
    direct.move("rollback", "--app", "cart")
    assert direct.server.sha(f"{LIVE}:cart") == before
