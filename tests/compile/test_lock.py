"""`undry lock`, and rendering with pins."""

import json

import pytest

from tests.appset import services
from tests.compile.scenes import (
    AWKWARD,
    STRUCTURED,
    apps_of,
    documents,
    dynamic,
    given,
    helm_app,
    list_set,
    project,
    ref,
)
from tests.support import charts
from tests.support.documents import application, config_map
from tests.support.forges.server import serve
from tests.support.programs import program
from tests.support.repos import make_repo
from undry.golang.yaml.reader import load
from undry.model.lock import PinId, format_lock, is_same, parse_lock
from undry.model.problems import InputError

CHARTS, OTHER = "https://charts.example.com", "https://git.example.com/acme/other.git"


def reading(name, *keys, **spec):
    return helm_app(name, spec, dynamicParameters=[dynamic(key, ref(f".data.{key}", namespace="n")) for key in keys])


def pinned(repo, section):
    return load((repo / "undry.lock").read_bytes()).get(section, {})


def values(repo):
    return {key.rpartition(".")[2]: pin["value"] for key, pin in pinned(repo, "values").items()}


def test_lock_adds_and_drops_and_only_update_moves(undry, repo, cluster):
    repo.write({"apps.yaml": [reading("a", "x", "y", "z")]})
    undry("lock", *cluster(config_map("edge", x="1", y="1", z="1"))).ok()
    repo.write({"apps.yaml": [reading("a", "x", "y", "new")]})
    changed = cluster(config_map("edge", x="2", y="2", new="2"))
    report = undry("lock", *changed, "-o", "json").ok().json()
    assert [pin["change"] for pin in report["pins"]] == ["added", "dropped"]
    assert values(repo) == {"x": "1", "y": "1", "new": "2"}

    before = (repo / "undry.lock").read_bytes()
    assert undry("lock", "--check", *changed).code == 1
    assert (repo / "undry.lock").read_bytes() == before
    moved = undry("lock", "--update", "*.data.x", *changed).ok()
    assert moved.stdout == 'moved   values/in-cluster ConfigMap n/edge .data.x: "1" -> "2"\n'
    assert values(repo) == {"x": "2", "y": "1", "new": "2"}

    unasked = undry("lock", "--update").ok()
    assert "were not compared" in unasked.stderr and values(repo)["y"] == "1"
    assert "no pin matches 'chrats'" in undry("lock", "--update", "chrats").stderr


def test_no_pin_is_dropped_while_an_app_fails_or_is_left_out(undry, repo, cluster):
    repo.write({"a.yaml": reading("a", "x"), "b.yaml": reading("b", "y")})
    options = cluster(config_map("edge", x="1", y="1", z="1"))
    undry("lock", *options).ok()
    undry("lock", "a.yaml").ok()
    repo.write({"a.yaml": reading("a", "x", "z"), "b.yaml": (repo / "b.yaml").read_text() + "\n: [broken"})
    assert undry("lock", *options).code == 2
    assert values(repo) == {"x": "1", "y": "1", "z": "1"}


def test_what_a_rendered_project_forbids_is_not_pinned(undry, repo, cluster):
    chart = {"projects/Chart.yaml": "{apiVersion: v2, name: p, version: 1.0.0}", "projects/templates/p.yaml": project()}
    repo.write(chart | {"apps.yaml": [application("projects", "projects"), reading("a", "x")]})
    result = undry("lock", *cluster(config_map("edge", x="1")))
    assert result.code == 2 and "does not allow reading" in result.stderr
    assert values(repo) == {}


def test_locked_fails_on_anything_unpinned(undry, repo, cluster):
    repo.write({"apps.yaml": [reading("a", "x"), helm_app("b")]})
    options = cluster(config_map("edge", x="1"))
    apps = apps_of(undry("render", "--locked", "-o", "json", *options))
    assert "values/in-cluster ConfigMap n/edge .data.x is not pinned" in apps["a"]["error"]
    assert "tools/helm" in apps["b"]["error"]
    undry("lock", *options, env={"UNDRY_LOCKED": "1"}).ok()
    assert given(apps_of(undry("render", "--locked", "-o", "json").ok())["a"]["objects"]) == {"x": "1"}

    lock = repo / "undry.lock"
    lock.write_text(lock.read_text().replace("3.19.0", "3.19.2"))
    other = undry("render", "--locked", "--helm", program("helm"))
    assert other.code == 2 and "undry.lock has 3.19.2" in other.stderr


@pytest.fixture
def remotes(tmp_path):
    """Options for a chart repository and another git repository, and a function that moves both on."""
    folder, other = tmp_path / "charts", make_repo(tmp_path / "other", {"m/a.yaml": config_map("a", at="1")}, url=None)
    bare = other.bare(tmp_path / "other.git")

    def publish(version):
        charts.package(folder, f"web-{version}")
        charts.helm("repo", "index", folder)

    def move():
        publish("1.1.0")
        other.commit({"m/a.yaml": config_map("a", at="2")})
        other.push(bare)

    publish("1.0.0")
    return ("--repo-map", f"{CHARTS}={folder}", "--repo-map", f"{OTHER}={bare}"), move, other.sha()


def test_ranges_and_refs_are_pinned_and_either_enforced_or_said_not_to_be(undry, repo, remotes):
    options, move, first_commit = remotes
    chart = {"repoURL": CHARTS, "chart": "web", "targetRevision": "1.x"}
    ours = {"dynamicParameters": [{"name": "unused", "value": "x"}]}
    apps = []
    for prefix, spec in ("stock", {}), ("compiled", ours), ("hydrated", {}):
        apps += [application(f"{prefix}-git", "m", url=OTHER, **spec), application(f"{prefix}-chart", **spec)]
        apps[-1]["spec"]["source"] = chart
    rule = {"selector": {"names": ["hydrated-*"]}, "branch": "env", "path": "{{ .name }}"}
    repo.write({"apps.yaml": apps, "undry.yaml": {"hydrate": {"rules": [rule]}}})
    undry("lock", *options).ok()
    assert pinned(repo, "revisions") == {"git.example.com/acme/other@HEAD": first_commit}
    assert [pin["version"] for pin in pinned(repo, "charts").values()] == ["1.0.0"]
    before = apps_of(undry("render", "-o", "json", *options).ok())
    assert not any(app["warnings"] for app in before.values())

    move()
    after = apps_of(undry("render", "-o", "json", *options).ok())
    assert [app["objects"] for app in after.values()] == [app["objects"] for app in before.values()]
    warned = {name for name, app in after.items() if any("pin is not enforced" in it for it in app["warnings"])}
    assert warned == {"stock-git", "stock-chart"}
    compiled = {it["metadata"]["name"]: it["spec"]["source"] for it in documents(undry("compile", *options))}
    assert [compiled[f"compiled-{kind}"]["targetRevision"] for kind in ("git", "chart")] == [first_commit, "1.0.0"]
    assert compiled["stock-chart"] == chart

    assert "1.0.0 -> 1.1.0" in undry("lock", "--update", "charts", *options).ok().stdout
    assert pinned(repo, "revisions") == {"git.example.com/acme/other@HEAD": first_commit}


def test_pinned_capabilities_reach_helm_but_not_under_a_source_hydrator(undry, repo):
    template = config_map(
        "seen", version="{{ .Capabilities.KubeVersion }}", has="{{ .Capabilities.APIVersions.Has `a.b/v1` }}"
    )
    dry = application("dry")
    dry["spec"]["sourceHydrator"] = {
        "drySource": helm_app("x")["spec"]["source"],
        "syncSource": {"targetBranch": "env", "path": "dry"},
    }
    lock = format_lock({PinId("capabilities", "in-cluster"): {"kubeVersion": "v1.29.3-eks", "apiVersions": ["a.b/v1"]}})
    repo.write({"chart/templates/echo.yaml": template, "apps.yaml": [helm_app("a"), dry], "undry.lock": lock})
    apps = apps_of(undry("render", "-o", "json").ok())
    assert apps["a"]["objects"][0]["data"] == {"version": "v1.29.3", "has": "true"}
    assert apps["dry"]["objects"][0]["data"]["has"] == "false"


def test_the_format_keeps_every_value_and_is_sorted():
    hard = {"merge": {"<<": {"a": 1}}, "lead": "\n x", "control": "\x00\x7f\x85\ufeff", "y": "1e3", "k" * 2000: [None]}
    for entries in AWKWARD | STRUCTURED, hard:
        pins = {PinId("values", key): {"value": value} for key, value in entries.items()}
        pins[PinId("tools", "helm")] = "3.10"
        text = format_lock(pins)
        assert text == format_lock(dict(reversed(pins.items())))
        assert is_same(sorted(parse_lock(text).items()), sorted(pins.items()))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        pytest.param("version: 2\n", "undry.lock:1: unknown version 2", id="newer"),
        pytest.param("", "has no version", id="empty"),
        pytest.param("version: 1\n<<<<<<< HEAD\na: b\n=======\n", "not valid YAML", id="merge-conflict"),
        pytest.param("version: 1\ncharts:\n  a@1.x: 1.0.0\n", "undry.lock:3: the pin charts/a@1.x", id="shape"),
        pytest.param("version: 1\nvalues:\n  a: {}\n", "either `value` or `absent`", id="no-answer"),
    ],
)
def test_a_damaged_lock_is_an_error(text, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_lock(text.encode())


def test_a_damaged_lock_is_left_as_it_is(undry, repo):
    repo.write({"apps.yaml": helm_app("a"), "undry.lock": json.dumps({"version": 2})})
    assert undry("lock").code == undry("render").code == 2
    assert json.loads((repo / "undry.lock").read_text()) == {"version": 2}


def test_a_generators_results_are_pinned(undry, repo):
    template = helm_app("app-{{name}}")
    template["spec"]["destination"]["namespace"] = "shop"
    appset = list_set("set", [], template)
    appset["spec"]["generators"] = [{"plugin": {"configMapRef": {"name": "p"}}}]
    with serve(services.plugin) as service:
        repo.write({"set.yaml": appset, "plugin.yaml": config_map("p", baseUrl=service.url, token="$p:token")})
        undry("lock", "--token", f"{service.url}=TOKEN", env={"TOKEN": "plugin-token"}).ok()
    assert "plugin-token" not in (repo / "undry.lock").read_text()
    listed = undry("apps", "--locked", "--offline", "-ojson").ok()
    assert list(apps_of(listed)) == ["app-one"] and "might resolve generators/plugin" in listed.stderr
