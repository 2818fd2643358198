"""Which Applications are roots, and what happens to the rest."""

import pytest

from tests.support.documents import application, config_map
from tests.support.repos import URL, make_repo

CHART = "{apiVersion: v2, name: chart, version: 1.0.0}"
CHILD_TEMPLATE = f"""
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: "{{{{ .Values.name }}}}"}}
spec:
  project: default
  destination: {{server: "https://kubernetes.default.svc", namespace: web}}
  source: {{repoURL: "{URL}", path: web}}
"""
WEB = {"web/config.yaml": config_map("web")}
RENAMING_PATCH = "- {op: replace, path: /spec/source/path, value: web}"


def parents(result):
    return {app["name"]: app["parent"] for app in result.json()["apps"]}


def test_a_failed_parent_does_not_turn_its_files_into_roots(undry, tmp_path):
    """Its children would be rendered without the patches that it applies to them."""
    files = {
        "root.yaml": application("root", "apps"),
        "apps/kustomization.yaml": "resources: [child.yaml, missing.yaml]",
        "apps/child.yaml": application("child", "web"),
    }
    result = undry("apps", "-o", "json", cwd=make_repo(tmp_path, files | WEB))
    assert (result.code, parents(result)) == (2, {"root": None})


def test_an_overlay_that_no_app_renders_is_applied_to_its_base(undry, tmp_path):
    files = {
        "base/kustomization.yaml": "resources: [app.yaml]",
        "base/app.yaml": application("web", "PLACEHOLDER"),
        "prod/kustomization.yaml": {
            "resources": ["../base"],
            "patches": [{"target": {"kind": "Application"}, "patch": RENAMING_PATCH}],
        },
    }
    [app] = undry("render", "-o", "json", cwd=make_repo(tmp_path, files | WEB)).ok().json()["apps"]
    assert app["objects"] == [config_map("web")]


def test_two_different_definitions_fail_and_name_both_places(undry, tmp_path):
    files = {"one.yaml": application("web", "web"), "two.yaml": application("web", "other")}
    result = undry("render", "-o", "json", cwd=make_repo(tmp_path, files | WEB))
    [app] = result.json()["apps"]
    assert (result.code, app["status"], app["objects"]) == (2, "failed", [])
    assert "one.yaml:1" in app["error"]
    assert "two.yaml:1" in app["error"]


def test_instances_may_reuse_a_name(undry, tmp_path):
    files = {
        "undry.yaml": """
            version: 1
            instances:
              - {name: dev, roots: [{chart: chart, values: {name: shop}}]}
              - {name: prod, roots: [{chart: chart, valueFiles: [prod.yaml]}]}
            """,
        "chart/Chart.yaml": CHART,
        "chart/prod.yaml": "name: shop",
        "chart/templates/app.yaml": CHILD_TEMPLATE,
    }
    repo = make_repo(tmp_path, files | WEB)
    apps = undry("render", "-o", "json", cwd=repo).ok().json()["apps"]
    assert [(app["instance"], app["name"]) for app in apps] == [("dev", "shop"), ("prod", "shop")]
    assert undry("apps", "-o", "name", "--instance", "prod", cwd=repo).ok().stdout == "prod/argocd/shop\n"


def test_a_setting_that_one_app_renders_applies_to_the_others(undry, tmp_path):
    files = {
        "apps.yaml": [application("argocd", "argocd"), application("web", "overlay")],
        "argocd/kustomization.yaml": """
            generatorOptions: {disableNameSuffixHash: true}
            configMapGenerator:
              - name: argocd-cm
                literals: ["kustomize.buildOptions=--load-restrictor LoadRestrictionsNone"]
            """,
        "overlay/kustomization.yaml": "resources: [../web/config.yaml]",
    }
    [web] = undry("render", "--app", "web", "-o", "json", cwd=make_repo(tmp_path, files | WEB)).ok().json()["apps"]
    assert web["objects"] == [config_map("web")]


def test_children_that_no_input_mentions_are_never_passed_over_in_silence(undry, tmp_path):
    hidden = "~".join(CHILD_TEMPLATE.replace("{{ .Values.name }}", "child"))
    files = {
        "root.yaml": application("root", "chart"),
        "chart/Chart.yaml": CHART,
        "chart/templates/app.yaml": f'{{{{ `{hidden}` | replace "~" "" }}}}',
    }
    repo = make_repo(tmp_path, files | WEB)
    skipping = undry("render", cwd=repo)
    assert skipping.code == 2
    assert "--no-skip" in skipping.stderr
    assert parents(undry("apps", "--no-skip", "-o", "json", cwd=repo).ok()) == {"root": None, "child": "root"}


@pytest.mark.parametrize(
    ("text", "reported"),
    [
        pytest.param("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: [\n", True, id="application"),
        pytest.param("apiVersion: argoproj.io/v1alpha1\nkind: Rollout\nmetadata: [\n", False, id="another-kind"),
    ],
)
def test_only_an_unreadable_application_is_reported(undry, tmp_path, text, reported):
    repo = make_repo(tmp_path, {"app.yaml": application("web", "web"), "other/broken.yaml": text} | WEB)
    result = undry("apps", "-o", "json", cwd=repo)
    assert [error["file"] for error in result.json()["errors"]] == ["other/broken.yaml"] * reported
    repo.write({"undry.yaml": "version: 1\nignore: [other]"})
    assert parents(undry("apps", "-o", "json", cwd=repo).ok()) == {"web": None}


def test_shards_divide_the_apps(undry, tmp_path):
    names = [f"app{number}" for number in range(12)]
    repo = make_repo(tmp_path, {"apps.yaml": [application(name, "web") for name in names]} | WEB)
    shards = [undry("render", "-o", "json", "--shard", f"{part}/3", cwd=repo).ok().json()["apps"] for part in (1, 2, 3)]
    assert all(shards)
    assert sorted(app["name"] for shard in shards for app in shard) == sorted(names)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        pytest.param("Application", {"root": None}, id="patched-so-unknown"),
        pytest.param("ConfigMap", {"root": None, "web": None}, id="untouched-so-shown"),
    ],
)
def test_the_base_of_an_overlay_that_cannot_be_planned(undry, tmp_path, kind, expected):
    patches = [{"target": {"kind": kind}, "patch": RENAMING_PATCH}]
    files = {
        "root.yaml": application("root", "prod"),
        "base/kustomization.yaml": "resources: [app.yaml]",
        "base/app.yaml": application("web", "web"),
        "prod/kustomization.yaml": {"resources": ["../base", "https://example.com/argocd.yaml"], "patches": patches},
    }
    result = undry("apps", "--offline", "-o", "json", cwd=make_repo(tmp_path, files | WEB))
    assert (result.code, parents(result)) == (2, expected)


def test_a_child_that_kustomize_passes_on_is_traced_to_its_file(undry, tmp_path):
    files = {
        "root.yaml": application("root", "apps"),
        "apps/kustomization.yaml": "resources: [web.yaml]",
        "apps/web.yaml": application("web", "web"),
    }
    _, child = undry("apps", "-o", "json", cwd=make_repo(tmp_path, files | WEB)).ok().json()["apps"]
    assert (child["parent"], child["file"], child["line"]) == ("root", "apps/web.yaml", 1)
