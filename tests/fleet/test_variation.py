"""Output counts as varying by what runs, and the clock is found however slowly it moves."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.hydrate.world import World, hydrated_app
from tests.support.charts import tar_of
from tests.support.documents import application
from tests.support.programs import program
from tests.support.repos import URL, make_repo
from undry.fleet.variation import render_again, varying_fields
from undry.golang.clock import later
from undry.model.options import Options
from undry.operations.fleets import load_selected
from undry.sources.services import Services

CHART = "{apiVersion: v2, name: chart, version: 1.0.0}"
VALUES = """
map: {a: 1, b: 2}
text: "the date {{ .Release.Name }} is now"
clock: '{{ printf "%v %v" now.Year now.Month }}'
random: "{{ randAlpha 20 }}"
nested: "{{/* tpl .a . */}}{ {{ `{{ tpl .a . }}` }}{{ tpl .Values.text . | upper }}{{- tpl (toYaml .Values.map) $ -}}"
indirect: "{{ tpl .Values.random . }}"
"""
HELPERS = '{{ define "password" }}{{ randAlphaNum 20 }}{{ end }}{{ define "year" }}{{ now.Year }}{{ end }}'

REPEATABLE = [
    "{{ if .Values.absent }}{{ genCA `a` 1 }}{{ now.Year }}{{ `a` | shuffle }}{{ end }}",
    """{{/* {{ now }} */}}{{ "{{ now }}" }}{{ '"' }}{{ `}} uuidv4` }} now""",
    "{{ keys .Values.map | sortAlpha }}{{ len (keys .Values.map) }}{{ (keys .Values.map | uniq) | sortAlpha }}",
    '{{ tpl .Values.text . }}{{ $a := tpl (print "a" (tpl "b" .)) $ | upper -}} {{ . | tpl "c" -}}',
    "{{ tpl .Values.nested . | b64enc }}",
    '{{ toDate "2006" "1999" | date "06" }}{{ dateInZone "2006" 0 "UTC" }}{{ durationRound "2h" }}',
]
# A varying function runs, and nothing comes of it.
IDLE = ['{{ default (randAlpha 9) "given" }}', "{{ if now }}a{{ end }}"]
VARYING = [
    '{{ include "password" . }}',
    '{{ include "year" . }}',
    '{{ now | date "2006-01-02" }}',
    "{{ now.Weekday }}",
    '{{- dateInZone "PM" (now) "UTC" -}}',
    '{{ date "2006" .Values.absent }}',
    '{{ "no time" | htmlDate }}',
    '{{ toDate "2006" "1999" | durationRound }}',
    "{{ ago 0 | trunc 4 }}",
    "{{ tpl .Values.clock . }}",
    "{{ tpl .Values.random . }}",
    "{{ tpl .Values.indirect . }}",
    '{{ tpl (.Files.Get "file") . }}',
    '{{ tpl (print "{{ uuid" "v4 }}") . }}',
]


def chart(folder, text):
    files = {
        "Chart.yaml": CHART,
        "values.yaml": VALUES,
        "file": "{{ now.Year }}",
        "templates/_helpers.tpl": HELPERS,
        "templates/a.yaml": f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: |\n    a{text}",
    }
    return {f"{folder}/{path}": content for path, content in files.items()}


def verdicts(tmp_path, files):
    """By app: whether it may vary, whether a second render differs, and whether a second run renders it again."""
    repo, found = make_repo(tmp_path / "repo", files), {}
    tools = {"helm": program("helm"), "kustomize": program("kustomize")}
    options = Options(directory=repo.path, cache_dir=tmp_path / "cache", offline=True, **tools)
    with Services(options) as services:
        fleet = load_selected(services)
        first = dict(fleet.engine.render_many(fleet.apps))
        for app, again in render_again(fleet.engine, fleet.apps):
            assert not (first[app].problem or again.problem)
            found[app.id.name] = [fleet.engine.may_vary(app), varying_fields(first[app].objects, again.objects) != {}]
    with Services(options) as services:
        fleet = load_selected(services)
        list(fleet.engine.render_many(fleet.apps))
        return {
            name: (*it, not next(t for t in services.timings.apps if t.app.endswith(name)).cached)
            for name, it in found.items()
        }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("texts", "expected"),
    [(REPEATABLE, (False, False, False)), (IDLE, (True, False, True)), (VARYING, (True, True, True))],
)
def test_a_chart_is_judged_by_what_runs(tmp_path, texts, expected):
    names = {f"app-{number:02}": text for number, text in enumerate(texts)}
    files = {path: content for name, text in names.items() for path, content in chart(name, text).items()}
    found = verdicts(tmp_path, files | {"apps.yaml": [application(name, name) for name in names]})
    assert {names[name]: it for name, it in found.items()} == dict.fromkeys(texts, expected)


@pytest.mark.parametrize("text", ["{{ keys .Values.map }}", "{{ values .Values.map | first }}"])
def test_the_order_of_a_map_may_vary(tmp_path, text):
    may_vary, _, is_rendered = verdicts(tmp_path, chart("a", text) | {"apps.yaml": application("a", "a")})["a"]
    assert (may_vary, is_rendered) == (True, True)


@pytest.mark.slow
@pytest.mark.parametrize(("text", "varies"), [("", False), ('{{ include "year" . }}', True)])
def test_packed_subcharts_and_charts_in_kustomize(tmp_path, text, varies):
    settings = {"metadata": {"name": "argocd-cm"}, "data": {"kustomize.buildOptions": "--enable-helm"}}
    files = chart("kustomized/charts/chart", text) | {
        "kustomized/kustomization.yaml": "helmCharts: [{name: chart}]",
        "packed/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0}",
        "packed/charts/chart-1.0.0.tgz": tar_of(chart("chart", text)),
        "settings.yaml": {"apiVersion": "v1", "kind": "ConfigMap"} | settings,
        "apps.yaml": [application(name, name) for name in ("kustomized", "packed")],
    }
    assert verdicts(tmp_path, files) == dict.fromkeys(("kustomized", "packed"), (varies,) * 3)


def test_a_release_name_may_be_a_template(tmp_path):
    app = application("a", "a", source={"helm": {"releaseName": '{{ printf "a%s" (randNumeric 20) }}'}})
    assert verdicts(tmp_path, chart("a", "{{ .Release.Name }}") | {"apps.yaml": app}) == {"a": (True, True, True)}


def test_the_clock_in_an_application_set(tmp_path):
    def application_set(name, helm, **metadata):
        template = application(name, "a", source={"helm": helm})
        template = {"metadata": {"name": name, **metadata}, "spec": template["spec"]}
        spec = {"goTemplate": True, "generators": [{"list": {"elements": [{"a": "b"}]}}], "template": template}
        return {
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "ApplicationSet",
            "metadata": {"name": name},
            "spec": spec,
        }

    sets = [
        application_set("reaches", {"releaseName": "y{{ now | date `2006` }}"}),
        application_set("idle", {}, annotations={"year": "{{ now | date `2006` }}"}),
    ]
    found = verdicts(tmp_path, chart("a", "{{ .Release.Name }}") | {"sets.yaml": sets})
    assert {name: it[:2] for name, it in found.items()} == {"reaches": (True, True), "idle": (True, False)}


def test_hydrate_notices_the_year_and_renders_an_unused_helper_once(undry, tmp_path):
    apps = [hydrated_app("dated", "env/a"), hydrated_app("steady", "env/b")]
    world = World(undry, tmp_path, chart("src/dated", "{{ now.Year }}") | chart("src/steady", "") | {"apps.yaml": apps})
    flags = ["hydrate", "-v", "--repo-map", f"{URL}={world.server}"]
    dated = undry(*flags, "--app", "dated", cwd=world.work)
    assert "ConfigMap a data.a" in dated.stdout + dated.stderr
    assert undry(*flags, "--app", "steady", cwd=world.work).stderr.count(" template . ") == 1


def test_the_later_time_differs_in_every_field():
    for step in range(3000):
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=13 * step, seconds=61 * step)
        fields = [it.strftime("%Y %m %d %j %a %V %H %I %p %M %S %f").split() for it in (time, later(time))]
        assert all(one != other for one, other in zip(*fields, strict=True)), time
