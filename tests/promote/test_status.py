import pytest

from tests.hydrate.world import OTHER_URL, World, content
from tests.promote import by_hand
from tests.promote.by_hand import LIVE
from tests.support.documents import application
from tests.support.repos import make_repo

pytestmark = pytest.mark.slow


def pod(image):
    spec = {"containers": [{"name": "web", "image": image}]}
    return {"src/cart/pod.yaml": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec}}


def test_only_an_app_whose_output_differs_is_behind(staged):
    by_hand.merge(staged.server)
    staged.merge({"src/till/NOTES.txt": "No part of the output"})
    staged.ship("two", apps=["cart"])
    staged.merge({"src/till/map.yaml": "# A comment\n" + staged.work.read("HEAD", "src/till/map.yaml")})
    apps = staged.status()
    lag = {
        name: [(it[side]["behind"], it[side]["current"]) for side in ("staged", "live")] for name, it in apps.items()
    }
    assert lag == {"cart": [(0, True), (3, False)], "till": [(0, True), (0, True)]}
    # The merge has the fixed date of the tests' commits, and hydration has today's.
    assert apps["cart"]["live"]["since"] == "2026-01-02T03:04:05Z" != apps["cart"]["staged"]["since"]
    assert apps["cart"]["held"] is None and "history" not in apps["cart"]


def test_an_app_is_outdated_once_its_source_in_another_repository_moves(undry, tmp_path):
    other = make_repo(tmp_path / "other", content("cart", "one"), url=OTHER_URL)
    files = {"apps/cart.yaml": application("cart", "src/cart", url=OTHER_URL)}
    world = World(undry, tmp_path, files | {"undry.yaml": {"hydrate": {"rules": [{"branch": LIVE}]}}})
    world.map(OTHER_URL, other)
    world.push()
    assert "(current)" in world.run("status").ok().stdout
    other.commit(content("cart", "two"))
    assert "(outdated)" in world.run("status").ok().stdout


def test_one_apps_history_has_its_dry_commits_and_images(direct):
    first = direct.merge(pod("shop:1"), "Run the shop")
    direct.push()
    direct.ship("two", apps=["till"])
    second = direct.merge(pod("shop:2"), "Upgrade the shop\n\nWith details.")
    direct.push()
    direct.move("rollback", "--app", "cart")
    history = direct.status("--app", "cart")["cart"]["history"]
    assert [(it["drySha"], it["subject"], it["images"]) for it in history] == [
        (first, "Run the shop", ["shop:1"]),
        (second, "Upgrade the shop", ["shop:2"]),
        (first, "Run the shop", ["shop:1"]),
        (direct.shas["one"], "Initial commit", []),
    ]
    assert {it["author"] for it in history} == {"Test Author <author@example.com>"}
    text = direct.run("status", "--app", "cart").ok().stdout
    assert "held since" in text and "Upgrade the shop" in text and "till" not in text
