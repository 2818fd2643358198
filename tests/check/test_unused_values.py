"""The rule `unused-value`."""

import pytest

from tests.explain.fleets import app, application_set, chart
from tests.support.repos import URL, make_repo

pytestmark = pytest.mark.slow
TEMPLATE = """
replicas: "{{ .Values.replicaCount }}"
image: {{ include "image" (dict "root" .Values.image) }}
dynamic: "{{ index .Values (print "for" .Release.Name) }}"
{{- if .Values.metrics.enabled }}
port: "{{ .Values.metrics.port }}"
path: {{ .Values.metrics.undocumented }}
{{- with .Values.metrics }}
scheme: {{ .scheme }}
{{- end }}
labels: {{ toJson .Values.metrics.labels | quote }}
resources: {{ toJson .Values.metrics.resources | quote }}
{{- end }}
"""
VALUES = """\
replicaCount: 1
image: {repository: shop}
metrics:
  enabled: false
  port: 80
  labels: {}
  resources: {limits: {cpu: 1}}
  # interval: 30s
"""
CHART = chart("chart", TEMPLATE, VALUES, "dependencies: [{name: sub, version: 1.0.0, alias: db, condition: db.on}]")
CHART |= chart("chart/charts/sub", "a: {{ .Values.global.zone }}x{{ .Values.password }}", "password: x\n")
CHART["chart/templates/_helpers.tpl"] = '{{ define "image" }}{{ .root.repository }}{{ end }}'
WITH_FILE = "path: chart\nhelm: {valueFiles: [/prod.yaml]}"


@pytest.fixture
def unused(check, tmp_path):
    def run(files, *args):
        report = check(make_repo(tmp_path, CHART | files), *args).json()
        assert not report["errors"]
        assert {it["rule"] for it in report["findings"]} <= {"unused-value"}
        return [(it["message"].split()[2], f"{it['file']}:{it['line']}", it["hint"]) for it in report["findings"]]

    return run


def test_a_typo_and_a_wrong_place_get_the_real_key(unused):
    values = "replicaCont: 3\nport: 81\nimage:\n  repositry: x\ndb:\n  pasword: y\nglobal:\n  zome: eu\n"
    assert sorted(unused({"web.yaml": app(WITH_FILE), "prod.yaml": values})) == [
        ("db.pasword", "prod.yaml:6", "did you mean 'db.password'?"),
        ("global.zome", "prod.yaml:8", "did you mean 'global.zone'?"),
        ("image.repositry", "prod.yaml:4", "did you mean 'image.repository'?"),
        ("port", "prod.yaml:2", "did you mean 'metrics.port'?"),
        ("replicaCont", "prod.yaml:1", "did you mean 'replicaCount'?"),
    ]


@pytest.mark.parametrize(
    ("helm", "line"),
    [
        ("values: |\n    replicaCount: 2\n    replicaCont: 3", 16),
        ("valuesObject:\n    replicaCount: 2\n    replicaCont: 3", 16),
        ("parameters:\n    - {name: replicaCount, value: '2'}\n    - {name: replicaCont, value: '3'}", 16),
    ],
)
def test_values_in_the_application(unused, helm, line):
    assert [it[:2] for it in unused({"web.yaml": app(f"path: chart\nhelm:\n  {helm}")})] == [
        ("replicaCont", f"web.yaml:{line}")
    ]


def test_what_an_umbrella_chart_sets_for_its_dependency(unused):
    found = unused({"web.yaml": app("path: chart"), "chart/values.yaml": VALUES + "db: {pasword: y}\n"})
    assert [it[:2] for it in found] == [("db.pasword", "chart/values.yaml:9")]


def test_keys_that_have_a_place_or_an_effect(unused):
    values = """\
        x-anchors: &labels {team: red}
        forweb: read by a computed name
        db: {'on': false, password: y}
        global: {zone: eu}
        metrics:
          port: 81
          undocumented: /
          scheme: https
          interval: 1m
          labels: *labels
          resources: {requests: {cpu: 1}}
        """
    assert unused({"web.yaml": app(WITH_FILE), "prod.yaml": values}) == []


@pytest.mark.parametrize("args", [[], ["--app", "web"]])
def test_a_shared_file_is_judged_by_all_who_get_it(unused, args):
    files = chart("other", "a: {{ .Values.colour }}") | {"api.yaml": app(WITH_FILE.replace("chart", "other"), "api")}
    files |= {"web.yaml": app(WITH_FILE), "prod.yaml": "replicaCount: 2\ncolour: red\nnobodys: 1\n"}
    assert {it[0] for it in unused(files, *args)} == {"nobodys"}


def test_a_file_that_also_feeds_a_generator(unused):
    generator = f'- git: {{repoURL: "{URL}", revision: HEAD, files: [{{path: prod.yaml}}]}}'
    files = {"set.yaml": application_set(generator, WITH_FILE, '"{{ .environment }}"')}
    assert [it[0] for it in unused(files | {"prod.yaml": "environment: prod\nreplicaCont: 2\n"})] == ["replicaCont"]
