"""Builds with a small schema give the bytes of those with Kustomize's own."""

import pytest

from tests.support.documents import application
from tests.support.programs import program
from tests.support.repos import make_repo
from tests.support.shortcuts import both_ways

pytestmark = pytest.mark.slow

POD = {"spec": {"containers": [{"name": "a", "image": "a", "ports": [{"containerPort": 1}]}, {"name": "b"}]}}
PATCH = {"spec": {"containers": [{"name": "a", "ports": [{"containerPort": 2}]}]}}
PATCHED = "resources: [it.yaml]\nnamespace: there\npatches: [{path: patch.yaml}]\n"
OWN_SCHEMA = {"definitions": {"x": {"x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "X"}]}}}


def resource(version, kind, **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "it"}} | fields


def build(version="v1", kind="Pod", old=POD, new=PATCH, kustomization=PATCHED):
    files = {"it.yaml": resource(version, kind, **old), "patch.yaml": resource(version, kind, **new)}
    return files | {"kustomization.yaml": kustomization}


def finalizers(name):
    return {"metadata": {"name": "it", "finalizers": [name]}}


SHORTCUT = {
    "deployment": build("apps/v1", "Deployment", {"spec": {"template": POD}}, {"spec": {"template": PATCH}}),
    "ports": build("v1", "Service", {"spec": {"ports": [{"port": 1}]}}, {"spec": {"ports": [{"port": 2}]}}),
    "cluster-scoped": build("rbac.authorization.k8s.io/v1", "ClusterRole", finalizers("a"), finalizers("b")),
    "custom": build("example.com/v1", "Widget"),
    "embedded": build("example.com/v1", "Widget", *({"inner": resource("v1", "Pod", **it)} for it in (POD, PATCH))),
    "no-last-line-end": build(kustomization=PATCHED.strip()),
    "escaped-kind": {
        "kustomization.yaml": PATCHED,
        "it.yaml": 'apiVersion: v1\nkind: "\\x50od"\nmetadata: {name: it}\nspec: {containers: [{name: a}]}',
        "patch.yaml": 'apiVersion: v1\nkind: "\\x50od"\nmetadata: {name: it}\nspec: {containers: [{name: b}]}',
    },
    "generated": {
        "kustomization.yaml": "configMapGenerator: [{name: it}]\npatches:\n"
        + "".join(f"- {{target: {{name: it}}, path: {name}.yaml}}\n" for name in "ab"),
        **{f"{name}.yaml": resource("v1", "Any", **finalizers(name)) for name in "ab"},
    },
}
PLAIN = {
    "json": build(kustomization={"resources": ["it.yaml"], "patches": [{"path": "patch.yaml"}]}),
    "ends-in-text": build(kustomization=PATCHED + "commonAnnotations:\n  a: |\n    text"),
    "reads-itself": build(kustomization=PATCHED + "configMapGenerator: [{name: a, files: [kustomization.yaml]}]\n"),
    "schema-in-a-base": build(kustomization=PATCHED.replace("it.yaml", "it.yaml, base"))
    | {"base/kustomization.yaml": "openapi: {path: s.json}\nresources: []", "base/s.json": OWN_SCHEMA},
    "fails": build(kustomization=PATCHED.replace("it.yaml", "")),
}


@pytest.mark.parametrize("version", ["5.8.1", "5.4.3"])
def test_the_bytes_are_the_same(tmp_path, version):
    # The first builds of a run do not pay for reading the schema.
    builds = {f"a{number}": build() for number in range(3)} | SHORTCUT | PLAIN
    files = {f"{name}/{path}": content for name, own in builds.items() for path, content in own.items()}
    repo = make_repo(tmp_path / "repo", files | {"apps.yaml": [application(name, name) for name in builds]})
    result = both_ways(repo.path, tmp_path / "cache", jobs=1, kustomize=program("kustomize", f"kustomize={version}"))
    assert [name for name, (_, _, problem) in result.apps.items() if problem] == ["fails"]
    assert result.ways == {"fast": len(SHORTCUT), "plain": len(PLAIN) + 3}
    assert len(result.apps["deployment"][0][0]["spec"]["template"]["spec"]["containers"]) == 2
