"""The main path of `undry hydrate`, and which commits it reads."""

import pytest

from tests.hydrate.world import NOTES, OTHER_URL, changes, chart, content, hydrated_app, note_of, plain, statuses
from tests.support.documents import config_map
from tests.support.repos import URL, make_bare, make_repo
from undry.golang.yaml.reader import load_all


def test_without_push_it_only_shows_the_plan(make_world):
    world = make_world(plain("shop"))
    before = world.server.refs()
    shown = world.run("hydrate").ok().stdout
    assert "env/dev" in shown and "shop" in shown and f"{world.work.sha()[:7]}: Initial commit" in shown
    assert world.server.refs() == before


def test_one_commit_for_each_branch_and_the_checkout_is_untouched(make_world):
    world = make_world(plain("shop") | plain("cart") | plain("bank", "env/prod"))
    snapshot = {path: path.read_bytes() for path in world.work.path.rglob("*") if path.is_file()}
    report = world.push()
    assert statuses(report) == {"env/dev": "pushed", "env/prod": "pushed"}
    assert report["branches"][0]["hydratedSha"] == world.server.sha("env/dev")
    subjects = world.server.git("log", "--format=%s", "env/dev").splitlines()
    assert subjects == [f"{world.work.sha()[:7]}: Initial commit", "Initial commit for env/dev"]
    app_files = [
        f"{app}/{name}" for app in ("cart", "shop") for name in ("README.md", "hydrator.metadata", "manifest.yaml")
    ]
    assert set(world.server.files("env/dev")) == {".gitattributes", "hydrator.metadata", "undry.index", *app_files}
    assert load_all(world.manifest("shop")) == [config_map("shop", value="one")]
    assert world.note() == world.note("env/prod") == {"drySha": world.work.sha()}
    assert {path: path.read_bytes() for path in world.work.path.rglob("*") if path.is_file()} == snapshot
    world.server.git("fsck", "--strict")


def test_no_change_means_no_commit_but_every_note_advances(make_world):
    world = make_world(plain("shop") | plain("bank", "env/prod"))
    world.push()
    refs = world.server.refs()
    assert set(statuses(world.push()).values()) == {"current"}
    assert world.server.refs() == refs
    sha = world.merge(content("shop", "two") | {"src/bank/notes.txt": "new inputs, same output"})
    assert changes(world.push()) == {"shop": "modified", "bank": "unchanged"}
    assert world.server.sha("env/prod") == refs["refs/heads/env/prod"]
    assert world.note() == world.note("env/prod") == {"drySha": sha}


def test_only_a_changed_app_gets_new_metadata(make_world):
    world = make_world(plain("shop") | plain("cart"))
    first = world.work.sha()
    world.push()
    second = world.merge(content("shop", "two"))
    world.push()
    names = world.server.git("diff", "--name-only", "env/dev~", "env/dev").split()
    assert names == [
        "hydrator.metadata",
        "shop/README.md",
        "shop/hydrator.metadata",
        "shop/manifest.yaml",
        "undry.index",
    ]
    assert [world.json_file(f"{app}/hydrator.metadata")["drySha"] for app in ("cart", "shop")] == [first, second]


def test_a_new_app_is_hydrated_at_the_same_dry_commit(make_world, tmp_path):
    dry = make_repo(tmp_path / "dry", content("shop", "one") | content("cart", "one"), url=None)
    world = make_world({"apps/shop.yaml": hydrated_app("shop", url=OTHER_URL)})
    world.map(OTHER_URL, target := dry.bare(tmp_path / "dry.git"))
    world.push()
    world.merge({"apps/cart.yaml": hydrated_app("cart", url=OTHER_URL)})
    assert changes(world.push()) == {"shop": "unchanged", "cart": "added"}
    assert note_of(target, "env/dev") == {"drySha": dry.sha()}
    assert list(world.server.refs()) == ["refs/heads/main"]


def test_a_staging_branch_forks_from_the_sync_branch(make_world):
    world = make_world(plain("shop", staging="env/dev-next"))
    world.push()
    assert world.server.files("env/dev") == []
    assert world.server.sha("env/dev-next~") == world.server.sha("env/dev")
    world.edit("env/dev", {"OWNERS": "ops"})
    world.server.git("branch", "-D", "env/dev-next")
    world.push()
    assert world.server.sha("env/dev-next~") == world.server.sha("env/dev")


def test_files_of_others_stay(make_world):
    world = make_world(plain("shop"))
    world.push()
    theirs = {"OWNERS": "ops", "shop/notes.txt": "x", "cart/README.md": "Written by a person"}
    world.edit("env/dev", theirs | {".gitattributes": "*.png binary\n"})
    world.merge(content("shop", "two") | plain("cart"))
    world.push()
    assert {path: world.server.read("env/dev", path) for path in theirs} == theirs
    assert world.server.read("env/dev", ".gitattributes").splitlines()[:2] == [
        "*.png binary",
        "**/README.md linguist-generated=true",
    ]
    world.merge({"apps/cart.yaml": None})
    world.push("--prune")
    assert [name for name in world.server.files("env/dev") if name.startswith("cart/")] == ["cart/README.md"]


def test_several_dry_sources_get_a_commit_each_and_a_warning(make_world):
    world = make_world(plain("shop") | plain("cart", targetRevision="release"))
    release = world.work.sha()
    world.server.git("branch", "release")
    head = world.merge(content("shop", "two") | content("cart", "two"))
    assert "several dry sources" in world.run("hydrate", "--push").ok().stderr
    assert world.server.git("log", "--format=%<(7,trunc)%h%s", "env/dev").count("\n") == 2
    assert "one" in world.manifest("cart") and "two" in world.manifest("shop")
    staged = {
        app["name"]: app["staged"]["drySha"] for app in world.run("status", "-o", "json").json()["branches"][0]["apps"]
    }
    assert staged == {"shop": head, "cart": release}
    assert statuses(world.push()) == {"env/dev": "current"}


def test_another_target_repository_still_names_the_dry_one(make_world, tmp_path):
    world = make_world(plain("shop", "main", target_url=OTHER_URL))
    world.map(OTHER_URL, target := make_bare(tmp_path / "target.git"))
    assert "before version 3.5" in world.run("hydrate", "--push").ok().stderr
    for file in ("hydrator.metadata", "shop/hydrator.metadata", "shop/README.md"):
        assert URL in target.read("main", file) and OTHER_URL not in target.read("main", file)
    assert list(world.server.refs()) == ["refs/heads/main"]
    world.run("verify", "main").ok()


def test_the_readme_reproduces_the_manifest(make_world):
    tricky = "it's ```$HOME```\nEOF"
    files = chart("shop", helm={"valuesObject": {"colour": tricky}, "releaseName": "x"})
    files |= plain("cart", kustomize={"namePrefix": "p-", "commonLabels": {"a": "b"}}) | plain("bank")
    world = make_world(files | {"src/cart/kustomization.yaml": "resources: [map.yaml]\n"})
    world.push()
    assert load_all(world.manifest("shop"))[0]["data"]["colour"] == tricky
    world.merge({"src/shop/values.yaml": "broken: ["})
    for name in ("shop", "cart", "bank"):
        assert load_all(world.follow_readme(name)) == load_all(world.manifest(name))


def test_neither_the_working_tree_nor_a_feature_branch_is_deployed(make_world):
    world = make_world(plain("shop"))
    main = world.work.sha()
    world.work.branch("feature")
    feature = world.merge(content("shop", "feature") | plain("cart"))
    world.work.write(content("shop", "uncommitted"))
    assert changes(world.push()) == {"shop": "added"}
    assert "one" in world.manifest("shop") and world.note() == {"drySha": main}
    refs = world.server.refs()
    report = world.push("--rev", feature, code=2)
    assert statuses(report) == {"env/dev": "stale"}
    assert world.server.refs() == refs


def test_from_names_the_branch_that_defines_the_apps(make_world):
    world = make_world(content("shop", "one"))
    world.work.branch("config")
    world.merge({"apps/shop.yaml": hydrated_app("shop")} | content("shop", "from config"))
    assert changes(world.push("--from", "config")) == {"shop": "added"}
    assert "one" in world.manifest("shop")
    assert "did you mean 'config'" in world.run("hydrate", "--from", "confg").stderr


def test_the_servers_tip_is_read_though_the_checkout_lacks_it(make_world):
    world = make_world(plain("shop"))
    world.edit("main", content("shop", "newer"))
    world.server.git("symbolic-ref", "HEAD", "refs/heads/never-pushed")
    world.push()
    assert "newer" in world.manifest("shop")


def test_rewinding_the_dry_branch_rolls_back(make_world):
    world = make_world(plain("shop"))
    first = world.work.sha()
    world.merge(content("shop", "two"))
    world.push()
    tip = world.server.sha("env/dev")
    world.server.git("update-ref", "refs/heads/main", first)
    world.push("--rev", first)
    assert "one" in world.manifest("shop") and world.server.sha("env/dev~") == tip


def test_a_selection_leaves_the_other_apps_and_does_not_speak_for_them(make_world):
    world = make_world(plain("shop") | plain("cart") | plain("bank", "env/prod"))
    first = world.work.sha()
    world.push()
    second = world.merge(content("shop", "two") | content("cart", "two"))
    assert changes(world.push("--app", "shop")) == {"shop": "modified", "cart": "unselected"}
    assert "one" in world.manifest("cart") and world.note()["drySha"] == first
    world.push("apps/cart.yaml")
    assert "two" in world.manifest("cart") and world.note() == {"drySha": second}


def test_shards_divide_the_branches(make_world):
    world = make_world({k: v for n in range(6) for k, v in plain(f"app{n}", f"env/{n}").items()})
    shards = [set(statuses(world.push("--shard", f"{index}/2"))) for index in (1, 2)]
    assert all(shards) and sorted([*shards[0], *shards[1]]) == [f"env/{n}" for n in range(6)]
    assert set(statuses(world.push()).values()) == {"current"}


def test_only_changed_apps_are_rendered_and_steady_ones_only_once(make_world, tmp_path, undry):
    world = make_world(chart("shop") | chart("cart"))
    log, spy = tmp_path / "helm.log", tmp_path / "helm"
    real = undry.env["PATH"].partition(":")[0]
    spy.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {real}/helm "$@"\n')
    spy.chmod(0o755)

    def renders(command, *args):
        log.write_text("")
        world.run(command, "--helm", spy, *args).ok()
        return sorted(
            name
            for line in log.read_text().splitlines()
            for name in ("shop", "cart")
            if f" {name}" in line or f"={name}" in line
        )

    assert renders("hydrate", "--push") == ["cart", "shop"]
    world.merge({"src/shop/values.yaml": "colour: red\n"})
    assert renders("hydrate", "--push", "--no-cache") == ["shop"]
    assert renders("hydrate", "--no-cache", "--no-skip") == ["cart", "shop"]
    assert renders("verify", "env/dev") == ["cart", "shop"]


def test_argocd_settings_give_the_message_and_the_author(make_world):
    data = {
        "sourceHydrator.commitMessageTemplate": "Deploy {{ .metadata.subject | upper }}",
        "commit.author.name": "Bot",
    }
    settings = config_map("argocd-cm", **data)
    settings["metadata"]["namespace"] = "argocd"
    world = make_world(plain("shop") | {"argocd/cm.yaml": settings})
    world.push()
    assert world.server.git("log", "-1", "--format=%an|%B", "env/dev") == "Bot|Deploy INITIAL COMMIT"


@pytest.mark.parametrize("others", [3, 300])
def test_other_writers_notes_are_kept_at_any_depth(make_world, others):
    world = make_world(plain("shop"))
    world.push()
    tip = world.server.sha("env/dev")
    commit = "commit {}\nmark :{}\ncommitter A <a@b> {} +0000\ndata 0\n"
    stream = "".join(commit.format("refs/heads/theirs", n, n) for n in range(1, others + 1))
    stream += commit.format(NOTES, others + 1, 1) + f"from {NOTES}^0\n"
    stream += "".join(f"N inline :{n}\ndata 6\ntheirs\n" for n in range(1, others + 1))
    world.server.git("fast-import", "--quiet", stdin=stream.encode())
    sha = world.merge({"README": "no effect"})
    world.push()
    assert note_of(world.server, tip) == {"drySha": sha}
    assert len(world.server.git("notes", f"--ref={NOTES}", "list").splitlines()) == others + 1


def test_label_tracking_leaves_the_traces_that_argocd_leaves(make_world):
    def settings(**more):
        data = {"application.resourceTrackingMethod": "label"} | more
        return {"argocd/cm.yaml": config_map("argocd-cm", **data)}

    labelled = config_map("shop")
    labelled["metadata"]["labels"] = {"app.kubernetes.io/instance": "the-charts-own"}
    world = make_world(plain("shop") | {"src/shop/map.yaml": labelled} | settings())
    world.push()
    assert load_all(world.manifest("shop")) == [config_map("shop")]
    world.merge(settings(**{"application.instanceLabelKey": "acme.io/app"}))
    world.push()
    assert load_all(world.manifest("shop"))[0]["metadata"]["labels"] == {"acme.io/app": "shop"}
