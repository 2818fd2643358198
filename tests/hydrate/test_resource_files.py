import pytest

from tests.hydrate.test_refusals import errors
from tests.hydrate.test_review import review, squash
from tests.hydrate.world import changes
from tests.support.documents import application, config_map
from undry.golang.yaml.reader import load
from undry.hydrate.branch.resource_files import file_names, is_resource_file

OURS = ["README.md", "hydrator.metadata"]


def rule(**fields):
    return {"undry.yaml": {"hydrate": {"rules": [{"branch": "env/dev", **fields}]}}}


def names(world):
    return sorted(set(world.server.git("ls-tree", "--name-only", "env/dev:shop").split()) - set(OURS))


def test_names_are_distinct_safe_and_keep_the_order_of_duplicates():
    odd = ["web", "WEB", "system:a/../b", "", "x" * 250, "x" * 251]
    found = file_names([{"kind": "Kustomization", "metadata": {"name": name}} for name in odd])
    assert found[:3] == ["kustomization-web.yaml", "kustomization-web_0002.yaml", "kustomization-system-a-..-b.yaml"]
    assert len(set(found)) == len(odd) and all(is_resource_file(it) and len(it) < 255 for it in found)
    assert found[0] < found[1]


@pytest.mark.slow
def test_a_file_for_each_resource_through_a_branchs_life(make_world, tmp_path):
    maps = {f"shop/{name}.yaml": config_map(name, text="one\n---\ntwo\n\n") for name in ("a", "b")}
    others = {"apps/cart.yaml": application("cart", "cart"), "cart/a.yaml": config_map("a")}
    world = make_world({"apps/shop.yaml": application("shop", "shop")} | others | maps | rule())
    world.push()
    report = review(world, "split", rule(filePerResource=True))
    squash(world, "split")
    world.run("hydrate", "--expect", report, "--bundle", tmp_path / "bundle").ok()
    world.run("push", tmp_path / "bundle").ok()
    assert names(world) == ["configmap-a.yaml", "configmap-b.yaml"]
    assert load(world.server.read("env/dev", "shop/configmap-a.yaml")) == maps["shop/a.yaml"]
    assert set(changes(world.push("--no-skip")).values()) == {"unchanged"}
    world.run("verify", "env/dev").ok()

    world.edit("env/dev", {"shop/configmap-b.yaml": config_map("b"), "shop/configmap-c.yaml": config_map("c")})
    found = world.run("verify", "env/dev")
    assert (
        found.code == 1
        and "ConfigMap b" in found.stdout
        and "configmap-c.yaml is not from the hydrator" in found.stdout
    )
    world.merge({"shop/b.yaml": None, "shop/c.yaml": config_map("c")})
    assert "configmap-c.yaml in shop was not written by undry" in errors(world.push(code=2))["shop"]
    world.edit("env/dev", {"shop/configmap-c.yaml": None})
    [commit] = world.push()["branches"][0]["commits"]
    assert names(world) == ["configmap-a.yaml", "configmap-c.yaml"] and "shop/configmap-a.yaml" not in commit["files"]

    world.merge({"apps/cart.yaml": None} | rule())
    world.push("--prune")
    assert names(world) == ["manifest.yaml"] and "cart" not in world.server.git("ls-tree", "env/dev")


@pytest.mark.slow
def test_promoting_one_app_takes_away_the_files_of_its_removed_resources(make_world):
    files = {"apps/shop.yaml": application("shop", "shop")} | {f"shop/{it}.yaml": config_map(it) for it in "ab"}
    world = make_world(files | rule(filePerResource=True, stagingBranch="env/dev-next"))
    for edit in ({}, {"shop/b.yaml": None, "shop/c.yaml": config_map("c")}):
        world.merge(edit | {"README": str(edit)})
        world.push()
        world.run("promote", "env/dev", "--app", "shop", "--push").ok()
    assert names(world) == ["configmap-a.yaml", "configmap-c.yaml"]
    world.run("verify", "env/dev").ok()
