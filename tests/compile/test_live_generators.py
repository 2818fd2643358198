"""A generator whose answer is outside git stays live in a hydrated parent."""

import pytest

from tests.fleet.test_lost_apps import application_set, cluster
from tests.hydrate.world import World
from tests.support.documents import application, config_map
from undry.golang.yaml.reader import load_all

CLUSTERS = {f"clusters/{name}.yaml": cluster(name) for name in ("east", "west")}
SPREAD = application_set("shop", {"clusters": {}}, "{{server}}")
TYPED = SPREAD | {"spec": {"goTemplate": True, "generators": [{"clusters": {}}]}}
TYPED["spec"]["untypedTemplate"] = (
    "metadata: {name: 'shop-{{ .name }}'}\n"
    "spec:\n"
    "  project: default\n"
    "  destination: {server: '{{ .server }}', namespace: shop}\n"
    "  source: {repoURL: 'https://git.example.com/acme/gitops.git', path: web}\n"
)


def hydrated_set(undry, tmp_path, document, files=CLUSTERS, **rule):
    rules = [{"selector": {"names": ["root"]}, "branch": "env/dev"}, {"branch": "env/dev"} | rule]
    files = files | {"root.yaml": application("root", "apps"), "apps/shop.yaml": document}
    world = World(undry, tmp_path, files | {"web/a.yaml": config_map("a"), "undry.yaml": {"hydrate": {"rules": rules}}})
    said = world.run("hydrate", "--push").ok().stderr
    return load_all(world.manifest("root"))[0]["spec"], said


@pytest.mark.parametrize(
    ("rule", "path"), [({}, "shop-{{name}}"), ({"path": "{{ .destination.name }}/shop"}, "{{name}}/shop")]
)
def test_the_template_is_pointed_at_the_branch(undry, tmp_path, rule, path):
    spec, _ = hydrated_set(undry, tmp_path, SPREAD, **rule)
    assert spec["generators"] == [{"clusters": {}}]
    assert {key: spec["template"]["spec"]["source"][key] for key in ("targetRevision", "path")} == {
        "targetRevision": "env/dev",
        "path": path,
    }


@pytest.mark.parametrize(("files", "rule"), [({}, {}), (CLUSTERS, {"selector": {"names": ["shop-east"]}})])
def test_a_set_that_no_template_fits_stays_as_it_is(undry, tmp_path, files, rule):
    spec, said = hydrated_set(undry, tmp_path, SPREAD, files, **rule)
    assert spec == SPREAD["spec"]
    assert "Argo CD goes on rendering its apps itself" in said


def test_a_typed_set_fails_on_an_unknown_cluster_rather_than_leave_it_out(undry, tmp_path):
    spec, _ = hydrated_set(undry, tmp_path / "hydration", TYPED)
    files = CLUSTERS | {"shop.yaml": SPREAD | {"spec": spec}}
    world = World(undry, tmp_path / "argocd", files)
    names = world.run("apps", "--no-recurse", "-o", "name").ok().stdout.split()
    assert names == ["shop-east", "shop-in-cluster", "shop-west"]
    world.work.write({"clusters/north.yaml": cluster("north")})
    result = world.run("apps", "--no-recurse", "-o", "name")
    assert (result.code, result.stdout) == (2, "") and "without the cluster north" in result.stderr
