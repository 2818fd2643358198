"""Paths that change owner, and repositories that no app uses any more."""

import pytest

from tests.hydrate.world import OTHER_URL, changes, content, hydrated_app, plain
from tests.support.documents import application
from tests.support.repos import make_bare

pytestmark = pytest.mark.slow


def app(name, branch="env/dev", **options):
    return {f"apps/{name}.yaml": hydrated_app(name, branch, **options)}


@pytest.mark.parametrize(
    ("blog_branch", "files"),
    [
        pytest.param("env/dev", app("shop", at="blog") | app("blog", at="shop"), id="swapped"),
        pytest.param("env/dev", app("shop", at="new") | app("blog", at="shop"), id="shifted"),
        pytest.param("env/prod", app("shop", "env/prod", at="blog") | app("blog", at="shop"), id="across-branches"),
        pytest.param(
            "env/dev",
            {"apps/shop.yaml": application("shop", "shop", source={"targetRevision": "env/dev"})}
            | app("blog", at="shop"),
            id="still-synced",
        ),
    ],
)
def test_a_path_that_an_app_may_still_sync_gets_no_other_apps_manifests(make_world, blog_branch, files):
    world = make_world(plain("shop") | plain("blog", blog_branch))
    world.push()
    world.merge(files)
    assert changes(world.push("--prune", "--keep-going", code=2))["shop"] == "failed"
    assert "name: shop" in world.manifest("shop")


def test_a_path_passes_on_with_prune_once_its_app_is_live_elsewhere(make_world):
    world = make_world(plain("shop") | plain("blog"))
    world.push()
    world.merge(app("shop", at="new") | app("blog", at="shop"))
    world.push("--keep-going", code=2)
    world.push(code=2)
    assert changes(world.push("--prune")) == {"new": "unchanged", "shop": "modified", "blog": "pruned"}


def test_the_path_of_a_removed_app_passes_on_only_with_prune_or_with_the_same_manifest(make_world):
    world = make_world(plain("shop"))
    world.push()
    world.merge({"apps/shop.yaml": hydrated_app("store", at="shop", path="src/shop")})
    world.push()
    world.merge({"apps/shop.yaml": hydrated_app("heir", at="shop")} | content("heir", "two"))
    assert "pass --prune" in world.run("hydrate", "--push").stderr and "name: shop" in world.manifest("shop")
    world.push("--prune")
    assert "name: heir" in world.manifest("shop")


def test_a_repository_is_remembered_until_its_last_app_is_pruned(make_world, tmp_path):
    world = make_world(plain("blog") | plain("shop", target_url=OTHER_URL))
    target = make_bare(tmp_path / "target.git")
    mapped = ("--repo-map", f"{OTHER_URL}={target}")
    world.push(*mapped)
    for number in range(2):
        world.merge({"apps/shop.yaml": None} | content("blog", f"v{number}"))
        # Nothing but the note of this repository's own branch names the other one now.
        assert f"{OTHER_URL} may still have removed apps" in world.run("hydrate", "--push", "--offline").ok().stderr
    assert changes(world.push(*mapped))["shop"] == "orphaned"
    assert changes(world.push(*mapped, "--prune"))["shop"] == "pruned"
    assert "shop/manifest.yaml" not in target.files("env/dev")
    world.push(*mapped)
    assert "undry" not in world.note()
