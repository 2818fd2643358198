"""Where the fields of kustomizations and of plain files come from."""

import pytest

import undry as library
from tests.explain.fleets import DEPLOYMENT, IMAGE, SIZE, app, chart
from tests.support.documents import config_map
from tests.support.repos import make_repo, write_files

pytestmark = pytest.mark.slow
BASE = {"base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": DEPLOYMENT}
PATCH = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web #patch_name\nspec:\n  replicas: 2 #patch\n"
JSON_PATCH = """\
patches:
  - path: patch.yaml
  - target: {kind: Deployment}
    patch: |-
      - op: add
        path: /spec/minReadySeconds
        value: 2
      - op: replace
        path: /spec/replicas
        value: 2 #json
"""
GENERATOR = "configMapGenerator:\n  - name: env\n    literals:\n      - OTHER=red\n      - COLOUR=red #{}\n"
WEB = "Deployment/web"
CASES = {
    "the base": ("", "", WEB, "spec.replicas", ["base"]),
    "a patch": ("patches: [{path: patch.yaml}]", "", WEB, "spec.replicas", ["patch", "<base"]),
    "a JSON patch": (JSON_PATCH, "", WEB, "spec.replicas", ["json", "<patch", "<base"]),
    "replicas": ("replicas:\n  - name: web\n    count: 2 #count", "", WEB, "spec.replicas", ["count", "<base"]),
    "a new tag": ("images:\n  - name: shop\n    newTag: '1.1' #tag", "", WEB, IMAGE, ["tag", "<base_image"]),
    "an equal tag": ("images:\n  - name: shop\n    newTag: '1.0' #tag", "", WEB, IMAGE, ["tag", "<base_image"]),
    "the Application's image": (
        "",
        "kustomize:\n  images:\n    - shop:2.0 #option",
        WEB,
        IMAGE,
        ["option", "<base_image"],
    ),
    "a namespace": ("namespace: shop #overlay", "", WEB, "metadata.namespace", ["overlay"]),
    "a prefix": ("namePrefix: my- #prefix", "", "Deployment/my-web", "metadata.name", ["prefix", "base_name"]),
    "an item": ("", "", WEB, "spec.template.spec.containers[1].args[0]", ["base_args"]),
    "a name that a patch selects by": (
        "patches: [{path: patch.yaml}]",
        "",
        WEB,
        "metadata.name",
        ["base_name", "patch_name"],
    ),
    "a literal": (GENERATOR.format("literal"), "", "ConfigMap/env", "data.COLOUR", ["literal"]),
    "an env file": (
        "configMapGenerator: [{name: env, envs: [a.env]}]",
        "",
        "ConfigMap/env",
        "data.B",
        ["prod/a.env:2"],
    ),
    "a Secret's": ("secretGenerator: [{name: env, envs: [a.env]}]", "", "Secret/env", "data.B", ["prod/a.env:2"]),
}


@pytest.mark.parametrize(("overlay", "source", "resource", "field", "expected"), CASES.values(), ids=CASES)
def test_an_overlay(origins, overlay, source, resource, field, expected):
    files = BASE | {"prod/kustomization.yaml": f"resources: [../base]\n{overlay}\n", "prod/patch.yaml": PATCH}
    files |= {"prod/a.env": "A=red\nB=red\n", "web.yaml": app(f"path: prod\n{source}")}
    assert origins(files, resource, field) == expected


def test_a_merged_generator(origins):
    files = {"base/kustomization.yaml": GENERATOR.format("base"), "web.yaml": app("path: prod")}
    files["prod/kustomization.yaml"] = f"resources: [../base]\n{GENERATOR.format('prod')}    behavior: merge\n"
    assert origins(files, "ConfigMap/env", "data.COLOUR") == ["prod", "<base"]


def test_a_chart_inside_a_kustomization(origins):
    overlay = "helmCharts:\n  - name: sub\n    valuesInline:\n      size: 3 #inline\n"
    files = chart("prod/charts/sub", SIZE, "size: 3 #default\n") | {"prod/kustomization.yaml": overlay}
    files |= {"cm.yaml": config_map("argocd-cm", **{"kustomize.buildOptions": "--enable-helm"})}
    assert origins(files | {"web.yaml": app("path: prod")}, "ConfigMap/sub", "data.size") == ["inline", "<default"]


def test_a_substituted_variable(origins):
    web = app("path: plain\nsubstitute: true", spec="dynamicParameters:\n  - {name: zone, value: eu} #variable\n")
    files = {"plain/map.yaml": config_map("web", a="eu", b="$ENV_ZONE"), "web.yaml": web}
    assert origins(files, "ConfigMap/web", "data.b") == ["variable"]


def test_a_plain_file_among_its_twins(origins):
    twin = DEPLOYMENT.replace("name: web", "name: api").replace("#base", "#twin")
    files = {"plain/all.yaml": f"{twin}---\n{DEPLOYMENT}---\n{twin}", "web.yaml": app("path: plain")}
    assert origins(files, WEB, "spec.replicas") == ["base"]


def test_a_map_has_the_origins_of_its_fields(origins):
    files = {"plain/web.yaml": DEPLOYMENT, "web.yaml": app("path: plain")}
    found = origins(files, WEB, "spec.template.spec.containers[name=main]")
    assert found == ["plain/web.yaml:12", "base_image", "base_args", "base_args"]


def test_an_oci_artifact_and_another_repository(options, tmp_path):
    urls = {"oci://registry.example.com/web": "web", "https://git.example.com/api.git": "api"}
    far = make_repo(tmp_path / "far", {"web.yaml": DEPLOYMENT}, url=None).path
    write_files(tmp_path / "artifact", {"web.yaml": DEPLOYMENT})
    files = {f"{name}.yaml": app(f"repoURL: {url}\npath: .", name) for url, name in urls.items()}
    given = options(files, repo_map=dict(zip(urls, (tmp_path / "artifact", far), strict=True)))
    for url, name in urls.items():
        [origin] = library.explain_app(name, WEB, "spec.replicas", options=given)["origins"]
        assert (origin["file"], origin["line"], origin["external"]) == ("web.yaml", 6, f"{url} at HEAD")


def test_jsonnet(origins):
    program = (
        "local lib = import 'lib.libsonnet';\n{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'a'}, data: lib}"
    )
    files = {
        "js/main.jsonnet": program,
        "js/lib.libsonnet": "{\n  a: 'red',\n  b: 'red', #lib\n}",
        "web.yaml": app("path: js"),
    }
    assert origins(files, "ConfigMap/a", "data.b") == ["lib"]
