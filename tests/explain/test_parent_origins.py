"""Origins above an app's own Application: in ApplicationSets, parents and roots."""

import pytest

import undry as library
from tests.explain.fleets import PARENT, SIZE, app, application_set, chart
from tests.support.repos import URL

pytestmark = pytest.mark.slow
MAP = "ConfigMap/chart"
CHART = chart("chart", SIZE, "size: big #default\n")


def sized(expression):
    return f"path: chart\nhelm:\n  parameters:\n    - name: size\n      value: '{expression}' #template"


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("image", ["tag", "<default_tag", "text"]),
        ("size", ["entry", "<default"]),
        ("colour", ["parent_text", "<default_colour"]),
    ],
)
def test_a_parent_chart(origins, field, expected):
    assert origins(PARENT, MAP, f"data.{field}") == expected


def test_a_chart_root_of_the_configuration(options):
    config = "roots:\n  - chart: parent\n    values:\n      apps:\n        - name: web\n          size: 4\n"
    given = options({name: it for name, it in PARENT.items() if name != "root.yaml"} | {"undry.yaml": config})
    report = library.explain_app("web", MAP, "data.size", options=given)
    lines = [(it["file"], it["line"]) for it in report["origins"]]
    assert lines == [("undry.yaml", 6), ("parent/values.yaml", 3), ("chart/values.yaml", 1)]
    assert [(it["kind"], it["name"], it["file"], it["line"]) for it in report["chain"]] == [
        ("Chart", "parent", "undry.yaml", 2),
        ("Application", "web", "parent/templates/apps.yaml", 4),
    ]


def test_a_patch_to_an_application_that_sets_what_it_already_has(origins):
    patch = "- op: replace\n  path: /spec/source/helm/parameters/0/value\n  value: big #patch\n"
    overlay = "resources: [web.yaml]\npatches: [{path: patch.yaml, target: {kind: Application}}]\n"
    files = {"root.yaml": app("path: apps", "root"), "apps/web.yaml": app(sized("big")), "apps/patch.yaml": patch}
    found = origins(CHART | files | {"apps/kustomization.yaml": overlay}, MAP, "data.size")
    assert found == ["patch", "<template", "<default"]


LIST = "- list:\n    elements:\n      - {app: api, size: big}\n      - {app: web, size: big} #element\n"
MERGE = f"""\
- merge:
    mergeKeys: [app]
    generators:
      - list:
          elements:
            - {{app: web, size: big}} #element
      - git: {{repoURL: "{URL}", revision: HEAD, files: [{{path: "envs/*.yaml"}}]}}
"""
FILES = f'- git: {{repoURL: "{URL}", revision: HEAD, files: [{{path: "envs/*.yaml"}}]}}'
ENVS = {"envs/api.yaml": "app: api\nsize: big\n", "envs/web.yaml": "app: web\nsize: big #file\n"}
CLUSTERS = "- clusters: {selector: {matchLabels: {size: big}}}"
SECRET = """\
apiVersion: v1
kind: Secret
metadata:
  name: web
  labels: {argocd.argoproj.io/secret-type: cluster, size: big}
  annotations:
    size: big #secret
stringData: {name: web, server: "https://web.example.com"}
"""
CONFIG = """\
clusters:
  - name: web
    server: https://web.example.com
    labels: {size: big}
    annotations: {size: big} #config
"""
FOLDERS = f'- git: {{repoURL: "{URL}", revision: HEAD, directories: [{{path: "sizes/*"}}]}}'
SETS = {
    "a list": (LIST, "{{ .app }}", "{{ .size }}", {}, ["element"]),
    "the template": (LIST, "{{ .app }}", "big", {}, ["template"]),
    "a git file": (FILES, "{{ .app }}", "{{ .size }}", ENVS, ["file"]),
    "a merge": (MERGE, "{{ .app }}", "{{ .size }}", ENVS, ["file", "<element"]),
    "a cluster Secret": (CLUSTERS, "{{ .name }}", "{{ .metadata.annotations.size }}", {"c.yaml": SECRET}, ["secret"]),
    "a cluster of undry.yaml": (
        CLUSTERS,
        "{{ .name }}",
        "{{ .metadata.annotations.size }}",
        {"undry.yaml": CONFIG},
        ["config"],
    ),
    "a folder's name": (FOLDERS, "web", "{{ .path.basename }}", {"sizes/big/README": "."}, ["template"]),
}


@pytest.mark.parametrize(("generators", "name", "size", "files", "expected"), SETS.values(), ids=SETS)
def test_an_application_set(origins, generators, name, size, files, expected):
    files = CHART | files | {"set.yaml": application_set(generators, sized(size), f'"{name}"')}
    assert origins(files, MAP, "data.size") == [*expected, "<default"]


def test_a_field_of_the_application_itself(origins):
    files = CHART | {"set.yaml": application_set(LIST, sized("{{ .size }}"), '"{{ .app }}"')}
    assert origins(files, "Application/web", "spec.source.helm.parameters[name=size].value") == ["element"]
