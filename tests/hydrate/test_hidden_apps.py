"""Failures that leave no trace for discovery still never pass for a removal, with or without skipping."""

import pytest

from tests.hydrate.world import World, changes, chart, content, hydrated_app, plain
from tests.support.charts import chart_files
from tests.support.documents import application

NONSENSE = "{{ nonsense"
SKIPPING = pytest.mark.parametrize("skipping", [(), ("--no-skip",)], ids=["skip", "no-skip"])


def parent(name, *children):
    return chart_files(name, folder=name) | {f"{name}/templates/apps.yaml": list(children)}


def generating(app):
    spec = {"generators": [{"list": {"elements": [{}]}}], "template": {key: app[key] for key in ("metadata", "spec")}}
    return app | {"kind": "ApplicationSet", "spec": spec}


CART = hydrated_app("cart")
ROOT = {"apps/root.yaml": application("root", "top")}
# The files that define the cart, and the one to break.
FAMILIES = {
    "own-file": ({"apps/cart.yaml": CART}, "apps/cart.yaml"),
    "file-of-set": ({"apps/set.yaml": generating(CART)}, "apps/set.yaml"),
    "file-of-parent": (ROOT | parent("top", CART), "apps/root.yaml"),
    "parent": (ROOT | parent("top", CART), "top/templates/apps.yaml"),
    "grandparent": (ROOT | parent("top", application("mid", "mid")) | parent("mid", CART), "top/templates/apps.yaml"),
}


@pytest.fixture(params=FAMILIES)
def family(request, undry, tmp_path) -> tuple[World, str]:
    files, vital = FAMILIES[request.param]
    world = World(undry, tmp_path, plain("shop") | content("cart", "one") | files)
    assert changes(world.push()) == {"shop": "added", "cart": "added"}
    return world, vital


@SKIPPING
def test_an_app_is_pruned_when_its_definition_is_deleted_but_not_when_garbled(family, skipping):
    world, vital = family
    world.merge({vital: NONSENSE})
    report = world.push("--prune", "--keep-going", *skipping, code=2)
    assert changes(report) == {"shop": "unchanged", "cart": "failed"}
    assert vital.rpartition("/")[2] in next(it["error"] for it in report["branches"][0]["apps"] if it["path"] == "cart")
    assert "one" in world.manifest("cart")

    world.merge({vital: None})
    assert changes(world.push("--prune", *skipping)) == {"shop": "unchanged", "cart": "pruned"}


def test_no_other_app_takes_the_path_of_a_hidden_one(family):
    world, vital = family
    world.merge({vital: NONSENSE, "apps/heir.yaml": hydrated_app("heir", at="cart")} | content("heir", "two"))
    world.push("--keep-going", code=2)
    assert "one" in world.manifest("cart")


@SKIPPING
def test_an_app_that_fails_at_its_new_path_keeps_the_old_one(make_world, skipping):
    world = make_world(plain("shop") | chart("cart"))
    world.push()
    world.merge(chart("cart", NONSENSE, branch="env/prod"))
    world.push("--prune", *skipping, code=2)
    assert world.manifest("cart")


@SKIPPING
def test_a_broken_app_that_never_had_children_holds_up_no_pruning(make_world, skipping):
    bystander = chart_files("other", folder="other") | {"apps/other.yaml": application("other", "other")}
    world = make_world(plain("shop") | plain("cart") | bystander)
    world.push()
    world.merge({"apps/cart.yaml": None, "other/templates/map.yaml": NONSENSE})
    assert changes(world.push("--prune", *skipping)) == {"shop": "unchanged", "cart": "pruned"}
