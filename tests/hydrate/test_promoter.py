"""gitops-promoter's contract for hydrators (docs/advanced-usage/custom-hydrator.md), with git doing its merges."""

import json

import pytest

from tests.hydrate.world import changes, chart, content, hydrated_app, plain, statuses

LIVE = "env/prod"
VERSION = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {version: {{ .Capabilities.KubeVersion }} }"


def staged(name, folder=None, **options):
    return plain(name, LIVE, staging=f"{LIVE}-next/{folder or name}", **options)


def promote(world, *branches):
    """Any conflict fails: the promoter would then keep the live branch's side of whatever lies outside the folder."""
    clone = world.server.clone(world.folder / f"merge-{len(list(world.folder.iterdir()))}", "-b", LIVE)
    for branch in branches:
        clone.git("merge", "--no-ff", "-m", "Promote", f"origin/{branch}")
    clone.push("origin", "HEAD")


def live_apps(world):
    names = world.server.git("ls-tree", "-r", "--name-only", LIVE).splitlines()
    return [name.removesuffix("/manifest.yaml") for name in names if name.endswith("manifest.yaml")]


def live_commits(world):
    report = world.run("status", "-o", "json").ok().json()
    return {app["path"]: app["live"]["drySha"] for branch in report["branches"] for app in branch["apps"]}


def test_folders_are_promoted_and_pruned_apart(make_world):
    cart, team = f"{LIVE}-next/cart", f"{LIVE}-next/team"
    world = make_world(staged("cart"))
    world.push()
    promote(world, cart)
    world.merge(staged("search", "team", at="team/search") | staged("maps", "team", at="team/maps"))
    assert changes(world.push("--prune")) == {"cart": "unchanged", "team/maps": "added", "team/search": "added"}
    promote(world, team)

    first = world.merge(content("cart", "two") | content("search", "two"))
    world.run("hydrate", "--bundle", world.folder / "bundle").ok()
    world.run("push", world.folder / "bundle").ok()
    promote(world, cart, team)
    second = world.merge(content("cart", "three") | {"apps/maps.yaml": None})
    world.push("--prune")
    promote(world, team)
    assert live_apps(world) == ["cart", "team/search"]
    assert live_commits(world) == {"cart": first, "team/search": second}
    assert world.json_file("team/hydrator.metadata", LIVE)["drySha"] == second
    for branch in LIVE, team:
        world.run("verify", branch).ok()

    last = world.merge({"apps/cart.yaml": None})
    assert changes(world.push("--prune")) == {"cart": "pruned", "team/search": "unchanged"}
    # Without new metadata in the folder, the promoter would not promote its removal.
    assert world.json_file("cart/hydrator.metadata", cart)["drySha"] == last
    promote(world, cart)
    assert live_apps(world) == ["team/search"]


def test_undry_promotes_and_rolls_back_one_folder_and_leaves_the_others(make_world):
    world = make_world(staged("cart") | staged("search", "team", at="team/search"))

    def move(command, folder, *args):
        return world.run(command, LIVE, "--staging", f"{LIVE}-next/{folder}", "--push", *args).ok()

    for value in "one", "two":
        world.merge(content("cart", value) | content("search", value) | {"README": value})
        world.push()
        assert "by hand" not in move("promote", "cart").stderr + move("promote", "team").stderr
    for folder, name in ("cart", "cart"), ("team", "search"):
        move("rollback", folder, "--app", name)
    world.merge(content("cart", "three") | content("search", "three"))
    world.push()
    promote(world, f"{LIVE}-next/cart", f"{LIVE}-next/team")
    assert all("one" in world.manifest(path, LIVE) for path in ("cart", "team/search"))

    move("hold", "team", "--release", "--app", "search")
    move("promote", "team")
    assert "one" in world.manifest("cart", LIVE) and "three" in world.manifest("team/search", LIVE)
    world.run("verify", LIVE).ok()


def test_the_promotion_of_one_folder_does_not_move_the_branch_of_another(make_world):
    world = make_world(staged("cart") | staged("search"))
    world.push()
    before = world.server.sha(f"{LIVE}-next/search")
    promote(world, f"{LIVE}-next/cart")
    assert set(statuses(world.push()).values()) == {"current"}
    assert world.server.sha(f"{LIVE}-next/search") == before


def test_staging_branches_of_any_name_leave_each_others_apps_alone(make_world):
    world = make_world(plain("cart", LIVE, staging="cart-staging"))
    world.push()
    promote(world, "cart-staging")
    world.merge(plain("search", LIVE, staging="search-staging"))
    assert "pruned" not in json.dumps(world.push("--prune"))
    promote(world, "search-staging")
    assert live_apps(world) == ["cart", "search"]


def test_a_branch_with_its_index_at_the_root_moves_it_with_its_next_change(make_world):
    """As the first release wrote such branches: each inherits the whole index of the live branch."""
    world = make_world(plain("cart", LIVE) | plain("search", LIVE))
    world.push()
    for name in "cart", "search":
        world.server.git("branch", f"{LIVE}-next/{name}", LIVE)
    before = world.server.sha(LIVE)
    world.merge(staged("cart") | staged("search"))
    world.push("--prune")
    assert world.server.sha(f"{LIVE}-next/cart") == before

    sha = world.merge(content("cart", "two") | content("search", "two"))
    world.push("--prune")
    promote(world, f"{LIVE}-next/cart", f"{LIVE}-next/search")
    assert live_commits(world) == {"cart": sha, "search": sha}
    world.run("verify", LIVE).ok()


def test_one_staging_branch_can_take_the_folders_over_again(make_world):
    world = make_world(staged("cart") | staged("search"))
    world.push()
    promote(world, f"{LIVE}-next/cart", f"{LIVE}-next/search")
    world.merge(plain("cart", LIVE, staging="next") | content("cart", "two") | {"apps/search.yaml": None})
    world.push("--prune")
    assert set(statuses(world.push("--prune")).values()) == {"current"}
    promote(world, "next")
    assert live_apps(world) == ["cart"]
    world.run("verify", LIVE).ok()


def test_an_app_outside_the_folder_is_refused(make_world):
    world = make_world(staged("cart"))
    world.push()
    world.merge(
        {"apps/search.yaml": hydrated_app("search", LIVE, staging=f"{LIVE}-next/cart")} | content("search", "1")
    )
    assert "'search' is outside 'cart'" in world.run("hydrate").stderr


@pytest.mark.parametrize("staging", [f"{LIVE}-next", f"{LIVE}-next/cart"])
def test_a_change_under_the_live_dry_commit_is_warned_of(make_world, staging):
    world = make_world(chart("cart", VERSION, LIVE, staging=staging))

    def warns(version):
        return "gitops-promoter" in world.run("hydrate", "--push", "--kube-version", version).ok().stderr

    assert [warns("1.31.0"), warns("1.32.0")] == [False, False]
    promote(world, staging)
    assert [warns("1.33.0"), warns("1.32.0")] == [True, False]
    world.merge({"README": "A new dry commit"})
    assert not warns("1.33.0")


def test_so_is_one_that_leaves_a_failed_app_behind(make_world):
    world = make_world(plain("cart", LIVE, staging="next") | plain("search", LIVE, staging="next"))
    world.push()
    promote(world, "next")
    world.merge(content("cart", "two") | {"src/search/map.yaml": "["})
    assert "gitops-promoter" in world.run("hydrate", "--push", "--keep-going").stderr
