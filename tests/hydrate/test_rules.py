"""Rules in undry.yaml, which hydrate ordinary Applications."""

import pytest

from tests.hydrate.world import OTHER_URL, changes, content
from tests.support.charts import publish
from tests.support.documents import IN_CLUSTER, application
from tests.support.repos import URL, make_bare
from tests.support.web import serve_folder
from undry.golang.yaml.reader import load_all


def rules(*entries):
    return {"undry.yaml": {"hydrate": {"rules": list(entries)}}}


def ordinary(name, folder="apps", **labels):
    app = application(name, f"src/{name}")
    app["metadata"]["labels"] = labels
    return {f"{folder}/{name}.yaml": app} | content(name, "one")


def generated(*names):
    template = application("{{name}}", "src/{{name}}")
    spec = {"generators": [{"list": {"elements": [{"name": name} for name in names]}}], "template": template}
    del template["apiVersion"], template["kind"], template["metadata"]["namespace"]
    metadata = {"name": "set", "namespace": "argocd"}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": metadata, "spec": spec}


def test_the_first_rule_that_selects_an_app_places_it(make_world, tmp_path):
    prod = {"selector": {"labels": "env=prod"}, "repoURL": OTHER_URL, "branch": "main", "stagingBranch": "next"}
    rest = {
        "selector": {"excludeNames": ["skip*"], "projects": ["def*"]},
        "branch": "env/{{ .labels.env }}",
        "path": "{{ .destination.name }}/{{ .name | upper }}",
    }
    world = make_world(
        ordinary("shop", env="dev") | ordinary("bank", env="prod") | ordinary("skipped") | rules(prod, rest)
    )
    world.map(OTHER_URL, target := make_bare(tmp_path / "target.git"))
    assert changes(world.push()) == {"in-cluster/SHOP": "added", "bank": "added"}
    assert world.manifest("in-cluster/SHOP") and target.files("main") == []
    assert URL in target.read("next", "bank/hydrator.metadata")


def test_remote_charts_several_sources_and_generated_apps(make_world, tmp_path):
    with serve_folder(tmp_path / "charts") as site:
        publish(site.folder, "web-1.0.0")
        sources = [
            {
                "repoURL": site.url,
                "chart": "web",
                "targetRevision": "1.x",
                "helm": {"valueFiles": ["$own/values.yaml"]},
            },
            {"repoURL": URL, "ref": "own", "path": "src/extra"},
        ]
        files = {"apps/web.yaml": application("web", sources=sources), "apps/set.yaml": generated("a")}
        files |= {"values.yaml": "colour: red"} | content("extra", "one") | content("a", "one")
        world = make_world(files | rules({"branch": "env/dev"}))
        assert changes(world.push()) == {"a": "added", "web": "added"}
        objects = load_all(world.manifest("web"))
        assert [obj["data"] for obj in objects] == [{"colour": "red", "version": "1.0.0"}, {"value": "one"}]
        world.run("verify", "env/dev").ok()
        publish(site.folder, "web-1.1.0")
        assert load_all(world.follow_readme("web")) == objects


def test_a_hydrated_parents_children_follow_the_rules_there_and_back(make_world):
    family = {"apps/root.yaml": application("root", "children"), "children/set.yaml": generated("a")}
    world = make_world(family | ordinary("shop", "children") | content("a", "one") | rules({"branch": "env/dev"}))
    world.push()
    of_set, shop = load_all(world.manifest("root"))
    assert shop["spec"] == {
        "project": "default",
        "destination": {"server": IN_CLUSTER, "namespace": "shop"},
        "source": {"repoURL": URL, "targetRevision": "env/dev", "path": "shop"},
    }
    assert "env/dev" in str(of_set) and "src/" not in str(of_set)
    world.merge(rules({"branch": "env/dev", "selector": {"names": ["root"]}}))
    result = world.run("hydrate", "--push", "-o", "json").ok()
    assert changes(result.json()) == {"root": "modified", "shop": "orphaned", "a": "orphaned"}
    assert "Argo CD still syncs it" in result.stderr
    assert load_all(world.manifest("root")) == [generated("a"), ordinary("shop")["apps/shop.yaml"]]
    world.merge(rules({"branch": "env/dev", "selector": {"names": ["shop"]}}))
    assert "root is not hydrated" in world.run("hydrate").ok().stderr


def test_a_plugin_is_hydrated_and_sees_no_push_token(make_world, tmp_path):
    script = 'printf \'{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"env"},"data":{"t":"x%s"}}\' "$DEPLOY"'
    spec = {"generate": {"command": ["sh", "-c", script]}}
    plugin = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ConfigManagementPlugin",
        "metadata": {"name": "spy"},
        "spec": spec,
    }
    files = {
        "apps/shop.yaml": application("shop", "src/shop", source={"plugin": {"name": "spy"}}),
        "plugin.yaml": plugin,
    }
    world = make_world(files | content("shop", "one") | rules({"branch": "env/dev"}))
    flags = ("--allow-exec", "--plugin", "plugin.yaml", "--push-token", "git.example.com=DEPLOY")
    world.push(*flags, env={"DEPLOY": "push-token-123"})
    assert load_all(world.manifest("shop"))[0]["data"] == {"t": "x"}


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        pytest.param({"branch": "env/{{ .labels.stage }}"}, 'no entry for key "stage"', id="missing-label"),
        pytest.param({"branch": '{{ index .labels "stage" }}'}, "branch", id="missing-label-by-index"),
        pytest.param({"branch": "{{ .name"}, "unclosed action", id="syntax"),
        pytest.param({"branch": "{{ randAlpha 5 }}"}, "randomness", id="random"),
        pytest.param({"branch": "b", "selector": {"labels": "a in"}}, "labels", id="selector"),
        pytest.param({"branch": "b", "stagingbranch": "c"}, "stagingBranch", id="misspelt-key"),
    ],
)
def test_a_bad_rule_names_its_place(make_world, rule, words):
    world = make_world(ordinary("shop") | rules(rule))
    result = world.run("hydrate", "--push")
    assert result.code == 2 and "undry.yaml:" in result.stderr and words in result.stderr
    assert list(world.server.refs()) == ["refs/heads/main"]
