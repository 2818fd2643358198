"""The version of Argo CD and the plugins that a repository installs."""

import json

import pytest

from tests.render.test_plugins import plugin
from tests.support.documents import application, config_map
from tests.support.repos import make_repo

WEB = {"apps/web.yaml": application("web", "web"), "web/map.yaml": config_map("plain")}
CHARTS = "https://argoproj.github.io/argo-helm"
INSTALL = "https://raw.githubusercontent.com/argoproj/argo-cd/v{}/manifests/install.yaml"


def chart_app(version, url=CHARTS, **source):
    return application("argocd", sources=[{"repoURL": url, "chart": "argo-cd", "targetRevision": version, **source}])


def deployment(name, image):
    spec = {"template": {"spec": {"containers": [{"name": "main", "image": image}]}}}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def kustomization(folder="argocd", **fields):
    return {f"{folder}/kustomization.yaml": fields}


@pytest.fixture
def render(undry, tmp_path):
    def run(files, *options):
        repo = make_repo(tmp_path / "repo", WEB | files)
        result = undry("render", "--offline", "--as-applied", "--app", "web", "-o", "json", *options, cwd=repo)
        (app,) = result.json()["apps"]
        return app["objects"][0]["metadata"], result.stderr

    return run


UMBRELLA = {"name": "argocd", "dependencies": [{"name": "argo-cd", "version": "7.4.7", "repository": CHARTS}]}
ON_A_SPOKE = chart_app("7.4.7")
ON_A_SPOKE["spec"]["destination"] = {"name": "spoke"}
OLD_TAG = {"global": {"image": {"tag": "v2.12.3"}}}


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(kustomization(resources=[INSTALL.format("2.12.3")]), id="url"),
        pytest.param(kustomization(resources=["github.com/argoproj/argo-cd//manifests/ha?ref=v2.12.3"]), id="base"),
        pytest.param(
            kustomization(helmCharts=[{"name": "argo-cd", "repo": CHARTS, "version": "7.4.7"}]), id="helmCharts"
        ),
        pytest.param(
            kustomization(
                resources=[INSTALL.format("3.3.6")], images=[{"name": "quay.io/argoproj/argocd", "newTag": "v2.12.3"}]
            ),
            id="image-over-url",
        ),
        pytest.param(
            {"argocd/all.yaml": deployment("argocd-repo-server", "quay.io/argoproj/argocd:v2.12.3")}, id="image"
        ),
        pytest.param({"apps/argocd.yaml": chart_app("7.4.7")}, id="chart"),
        pytest.param({"apps/argocd.yaml": chart_app("7.6.*")}, id="chart-range"),
        pytest.param({"apps/argocd.yaml": chart_app("9.4.17", helm={"valuesObject": OLD_TAG})}, id="tag-over-chart"),
        pytest.param({"argocd/Chart.yaml": UMBRELLA}, id="dependency"),
        pytest.param(
            {"argocd/Chart.yaml": {"name": "argo-cd", "version": "1.0.0", "appVersion": "v2.12.3"}}, id="vendored"
        ),
        pytest.param(
            {"apps/argocd.yaml": application("argocd", "prod")}
            | kustomization("prod", resources=[INSTALL.format("2.12.3")])
            | kustomization("trial", resources=[INSTALL.format("3.3.6")]),
            id="the-one-in-use",
        ),
    ],
)
def test_the_installed_version_is_matched_and_named(render, files):
    metadata, said = render(files)
    assert list(metadata["labels"].values()) == ["web"]
    assert "Argo CD 2.12" in said


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({"ci/job.yaml": deployment("bot", "quay.io/argoproj/argocd:v2.12.3")}, id="command-line"),
        pytest.param({"apps/argocd.yaml": chart_app("7.0.0", "https://charts.bitnami.com/bitnami")}, id="other-chart"),
        pytest.param({"apps/argocd.yaml": chart_app("*")}, id="latest-chart"),
        pytest.param(
            {"addons/argocd.yaml": ON_A_SPOKE, "root.yaml": application("root", "addons")}, id="other-cluster"
        ),
        pytest.param(kustomization(resources=[INSTALL.format("2.12.3").replace("install", "crds/a")]), id="crds"),
        pytest.param({"apps/argocd.yaml": chart_app("7.4.7"), "undry.yaml": {"argocdVersion": "3.3"}}, id="configured"),
    ],
)
def test_other_mentions_change_nothing(render, files):
    metadata, said = render(files)
    assert "labels" not in metadata
    assert "Argo CD 2" not in said


def test_two_versions_are_reported_and_neither_is_used(render):
    files = kustomization("a", resources=[INSTALL.format("2.12.3")])
    metadata, said = render(files | kustomization("b", resources=[INSTALL.format("2.14.2")]))
    assert "labels" not in metadata
    assert "set argocdVersion" in said


def test_a_version_beyond_the_known_ones_gets_the_nearest(render):
    metadata, said = render(kustomization(resources=[INSTALL.format("2.6.7")]))
    assert "labels" in metadata
    assert "2.10" in said


CLAIMING = plugin("cue", discover={"fileName": "*.yaml"})
IN_A_MAP = config_map("cmp", **{"plugin.yaml": json.dumps(CLAIMING)})
SIDECAR = "containers: [{name: cue, command: [/var/run/argocd/argocd-cmp-server]}]"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        pytest.param({"docs/plugin.yaml": CLAIMING}, "plain", id="example"),
        pytest.param({"docs/plugin.yaml": IN_A_MAP}, "plain", id="example-in-a-map"),
        pytest.param({"image/plugin.yaml": CLAIMING, "argocd/patch.yaml": SIDECAR}, "cue", id="sidecar"),
        pytest.param(
            {
                "cmp/map.yaml": IN_A_MAP,
                "apps/cmp.yaml": application("cmp", "cmp", source={"directory": {"recurse": True}}),
            },
            "cue",
            id="deployed",
        ),
        pytest.param({"a.yaml": CLAIMING, "undry.yaml": {"settings": ["a.yaml"]}}, "cue", id="configured"),
        pytest.param(
            {"a.yaml": CLAIMING, "apps/web.yaml": application("web", "web", source={"plugin": {"name": "cue"}})},
            "cue",
            id="named-by-the-app",
        ),
    ],
)
def test_only_an_installed_plugin_claims_apps(render, files, expected):
    metadata, said = render(files, "--allow-exec")
    assert metadata["name"] == expected
    assert ("nothing installs" in said) == (expected == "plain")
