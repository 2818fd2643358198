import pytest

from tests.hydrate.test_refusals import SECRET
from tests.hydrate.world import NOTES, changes, content, hydrated_app, statuses
from tests.promote import by_hand
from tests.promote.by_hand import LIVE, STAGING

pytestmark = pytest.mark.slow


def test_a_hold_takes_a_staged_change_back_and_a_release_stages_it_again(live):
    live.ship("three")
    live.move("hold", "--app", "cart", "--reason", "Until the sale ends")
    held = live.status()["cart"]["held"]
    assert (held["reason"], held["by"]) == ("Until the sale ends", "Test User <user@example.com>")
    assert statuses(live.move("hold", "--app", "cart")) == {LIVE: "current"}
    by_hand.merge(live.server)
    assert live.values() == ["two", "three"]
    assert "Until the sale ends" in live.run("hydrate").ok().stdout
    assert statuses(live.push()) == {STAGING: "current"}
    live.move("hold", "--app", "cart", "--release")
    by_hand.merge(live.server)
    assert live.values() == ["three", "three"]


def test_only_an_index_with_a_hold_is_closed_to_older_releases(direct):
    versions = [direct.json_file("undry.index", LIVE)["version"]]
    for args in ([], ["--release"]):
        direct.move("hold", "--app", "cart", *args)
        versions.append(direct.json_file("undry.index", LIVE)["version"])
    assert versions == [1, 2, 1]


def test_a_held_app_that_does_not_change_keeps_no_one_waiting(direct):
    direct.move("hold", "--app", "cart")
    direct.ship("two", apps=["till"])
    assert direct.note(LIVE) == {"drySha": direct.shas["two"]}
    direct.verify()


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"src/cart/map.yaml": "{"}, id="broken"),
        pytest.param({"src/cart/secret.yaml": SECRET}, id="refused"),
        pytest.param({"apps/cart.yaml": None}, id="removed"),
        pytest.param(
            {"apps/cart.yaml": hydrated_app("cart", LIVE, at="elsewhere")} | content("cart", "two"), id="moved"
        ),
        pytest.param({"apps/cart.yaml": hydrated_app("heir", LIVE, at="cart")} | content("heir", "two"), id="replaced"),
    ],
)
def test_nothing_that_happens_to_a_held_app_changes_it_or_stops_the_others(direct, files):
    direct.move("hold", "--app", "cart")
    direct.merge(files)
    assert changes(direct.ship("two", "--prune", apps=["till"]))["cart"] == "held"
    assert direct.values() == ["one", "two"]
    assert "waiting" not in direct.server.git("notes", f"--ref={NOTES}", "show", LIVE)


def test_a_hold_keeps_an_edit_by_hand(live):
    by_hand.edit(live.server, "cart/manifest.yaml", live.manifest("cart", LIVE).replace("two", "mended"))
    live.move("hold", "--app", "cart")
    warnings = live.ship("three")["branches"][0]["warnings"]
    assert [it["message"].split()[0] for it in warnings] == ["gitops-promoter"]
    by_hand.merge(live.server)
    assert live.values() == ["mended", "three"]
    assert live.status()["cart"]["edited"]


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json"])
def test_a_preview_says_that_a_change_will_not_reach_a_held_app(direct, form):
    direct.move("hold", "--app", "cart", "--reason", "Until the sale ends")
    direct.work.write(content("till", "two"))
    assert "will not reach" not in direct.run("diff", "-o", form).stdout
    direct.work.write(content("cart", "two"))
    result = direct.run("diff", "-o", form)
    assert result.code == 1
    assert "will not reach env/prod" in result.stdout and "Until the sale ends" in result.stdout
