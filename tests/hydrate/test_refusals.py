"""What hydration will not write, and what it will not delete."""

import pytest

from tests.hydrate.world import OTHER_URL, World, changes, chart, content, hydrated_app, plain, statuses
from tests.support.documents import application

SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "hunter2-x9"}}
RANDOM = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: dice}
data: {roll: a{{ randAlphaNum 20 }}, fixed: {{ .Values.colour }} }
"""
BROKEN = {"src/cart/map.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: [\n"}


def errors(report):
    return {app["name"]: app["error"] for branch in report["branches"] for app in branch["apps"] if app["error"]}


def test_bad_targets_are_refused_and_other_branches_proceed(make_world):
    cases = {
        "dot": ("a", ".", "root"),
        "slash": ("b", "/", "root"),
        "up": ("c", "x/../../y", "leaves"),
        "absolute": ("d", "/etc", "leaves"),
        "git": ("e", "x/.GIT", "cannot be stored"),
        "index": ("f", "undry.index", "would replace"),
        "same1": ("g", "x", "also that of same2"),
        "same2": ("g", "./x/", "also that of same1"),
        "outer": ("h", "x", "overlaps 'x/y'"),
        "inner": ("h", "x/y", "overlaps 'x'"),
        "default": ("main", "x", "dry branch"),
        "source": ("release", "x", "dry branch"),
        "option": ("--force", "x", "not a branch name"),
    }
    files = {k: v for name, (branch, at, _) in cases.items() for k, v in plain(name, branch, at=at).items()}
    world = make_world(files | plain("shop", at='a "b"/é', targetRevision="release"))
    world.server.git("branch", "release")
    before = world.server.refs()
    found = errors(world.push(code=2))
    assert {name: words in found.get(name, "") for name, (_, _, words) in cases.items()} == dict.fromkeys(cases, True)
    after = world.server.refs()
    assert after.keys() - before.keys() == {"refs/heads/env/dev", "refs/notes/hydrator.metadata"}
    assert before.items() <= after.items() and world.manifest('a "b"/é')


def test_a_failed_app_holds_its_branch_unless_keep_going(make_world):
    world = make_world(plain("shop") | plain("cart") | plain("bank", "env/prod"))
    first = world.work.sha()
    world.push()
    tip = world.server.sha("env/dev")
    second = world.merge(content("shop", "two") | content("bank", "two") | BROKEN)
    assert statuses(world.push("--prune", code=2)) == {"env/dev": "failed", "env/prod": "pushed"}
    assert (world.server.sha("env/dev"), world.note()) == (tip, {"drySha": first})

    assert changes(world.push("--keep-going", code=2)) == {"shop": "modified", "cart": "failed", "bank": "unchanged"}
    assert "two" in world.manifest("shop") and "one" in world.manifest("cart")
    assert world.json_file("shop/hydrator.metadata")["drySha"] == second
    claims = [world.note(), world.json_file("hydrator.metadata"), world.json_file("cart/hydrator.metadata")]
    assert {it["drySha"] for it in [*claims, world.json_file("undry.index")["paths"]["cart"]]} == {first}
    apps = world.run("status", "-o", "json").json()["branches"][0]["apps"]
    assert {app["name"]: app["live"]["behind"] for app in apps} == {"shop": 0, "cart": 1}
    world.run("verify", "env/dev").ok()

    third = world.merge(content("cart", "one"))
    world.push()
    assert world.note() == {"drySha": third}


def test_secret_data_needs_permission(make_world):
    world = make_world(plain("shop") | {"src/shop/secret.yaml": SECRET})
    result = world.run("hydrate", "--push")
    assert result.code == 2 and "hunter2" not in result.stdout + result.stderr
    assert all(words in result.stderr for words in ("Secret db", "External Secrets", "--allow-secrets"))
    assert list(world.server.refs()) == ["refs/heads/main"]
    world.push("--allow-secrets")
    assert "hunter2-x9" in world.manifest("shop")


def test_an_app_that_empties_needs_permission(make_world):
    world = make_world(plain("shop") | plain("void") | {"src/void/map.yaml": "# nothing yet\n"})
    world.push()
    assert world.manifest("void") == ""
    world.merge({"src/shop/map.yaml": "# gone\n"})
    assert "--allow-empty" in errors(world.push(code=2))["shop"]
    world.push("--allow-empty")
    assert world.manifest("shop") == ""


def test_a_manifest_that_argocd_would_skip_is_refused(make_world):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '+argocd:skip-file-rendering'}\n"
    assert "would skip" in errors(make_world(chart("shop", template)).push(code=2))["shop"]


def test_varying_output_keeps_its_bytes_and_is_verified(make_world):
    world = make_world(chart("dice", RANDOM) | plain("shop"))
    [warning] = world.push()["branches"][0]["warnings"]
    assert "ConfigMap dice data.roll" in warning["message"] and "data.fixed" not in warning["message"]
    manifest = world.manifest("dice")
    world.merge(content("shop", "two"))
    world.push("--no-cache", "--no-skip")
    assert world.manifest("dice") == manifest
    assert world.run("verify", "env/dev", "-o", "json").ok().json()["apps"][0]["status"] == "varies"
    world.edit("env/dev", {"dice/manifest.yaml": manifest.replace("grey", "pink")})
    assert world.run("verify", "env/dev").code == 1


def test_a_file_in_the_way_is_not_overwritten(make_world):
    world = make_world(plain("shop"))
    world.push()
    world.edit("env/dev", {"team": "a file"})
    world.merge(plain("cart", at="team/cart"))
    assert "team on env/dev is not a folder" in errors(world.push(code=2))["cart"]


@pytest.mark.parametrize(("text", "words"), [("{", "damaged"), ('{"version": 3}', "upgrade undry")])
def test_an_index_that_cannot_be_read_stops_its_branch(make_world, text, words):
    world = make_world(plain("shop"))
    world.push()
    world.edit("env/dev", {"undry.index": text})
    result = world.run("hydrate", "--push", "--prune")
    assert result.code == 2 and words in result.stderr and "env/dev:undry.index" in result.stderr


def test_removed_apps_are_listed_and_pruned_on_request(make_world):
    world = make_world(plain("shop") | plain("cart") | plain("bank", "env/prod"))
    world.push()
    world.edit("env/dev", {"cart/notes.txt": "ours"})
    reader = application("reader", "cart", source={"targetRevision": "env/dev"})
    sha = world.merge({"apps/cart.yaml": None, "apps/bank.yaml": None, "apps/reader.yaml": reader})
    result = world.run("hydrate", "--push", "-o", "json").ok()
    assert changes(result.json()) == {"shop": "unchanged", "cart": "orphaned", "bank": "orphaned"}
    assert "Argo CD still syncs cart on env/dev, for reader" in result.stderr
    assert world.note() == {"drySha": sha} and world.manifest("cart")
    world.run("verify", "env/dev").ok()
    for selection in (["--app", "shop"], ["apps"], ["--no-recurse"]):
        world.push("--prune", *selection)
        assert world.manifest("cart") and world.manifest("bank", "env/prod")
    assert changes(world.push("--prune")) == {"shop": "unchanged", "cart": "pruned", "bank": "pruned"}
    assert [name for name in world.server.files("env/dev") if name.startswith("cart/")] == ["cart/notes.txt"]
    assert world.server.files("env/prod") == [".gitattributes", "hydrator.metadata", "undry.index"]


@pytest.mark.parametrize(
    "breakage",
    [
        pytest.param(
            {"children/cart.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n"}, id="yaml"
        ),
        pytest.param({"children/cart.yaml": hydrated_app("cart") | {"spec": {"sourceHydrator": 3}}}, id="type"),
        pytest.param({"apps/root.yaml": application("root", "gone"), "undry.yaml": {"roots": ["apps"]}}, id="parent"),
    ],
)
def test_an_app_hidden_by_a_failure_is_never_pruned(make_world, breakage):
    family = {"apps/root.yaml": application("root", "children"), "children/cart.yaml": hydrated_app("cart")}
    world = make_world(plain("shop") | content("cart", "one") | family)
    world.push()
    world.merge(breakage | content("shop", "two"))
    assert statuses(world.push("--prune", code=2)) == {"env/dev": "failed"}
    world.push("--prune", "--keep-going", code=2)
    assert "one" in world.manifest("cart") and "two" in world.manifest("shop")


def test_a_renamed_app_inherits_its_path(make_world):
    world = make_world(plain("shop"))
    world.push()
    world.merge({"apps/shop.yaml": hydrated_app("store", at="shop", path="src/shop")})
    world.push("--prune")
    assert world.json_file("undry.index")["paths"]["shop"]["app"] == "default/argocd/store"


def test_paths_of_another_repository_are_neither_pruned_nor_taken(make_world, undry, tmp_path):
    ours = make_world(plain("shop"))
    ours.push()
    place = {"url": OTHER_URL, "target_url": ours.flags[1].partition("=")[0]}
    theirs = World(undry, tmp_path / "theirs", plain("cart", **place), url=OTHER_URL)
    theirs.flags += ours.flags
    theirs.push("--prune")
    ours.push("--prune")
    assert ours.manifest("shop") and ours.manifest("cart")
    for path in ("shop", "shop/inside"):
        theirs.merge(plain("thief", at=path, **place))
        assert "belongs to default/argocd/shop" in errors(theirs.push(code=2))["thief"]
