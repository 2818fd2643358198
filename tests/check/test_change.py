"""`check --changed` speaks of the change alone."""

import pytest

from tests.check.fleets import CHART, DEPLOYMENT, TYPO, app, found, project, thing
from tests.support.documents import application, config_map
from tests.support.repos import make_repo

CREATES = {"syncPolicy": {"syncOptions": ["CreateNamespace=true"]}}
SIDECAR = "        - {name: proxy, image: 'proxy:1', imagePolicy: Always}\n"
SELF_PRUNING = {"automated": {"prune": True}}


def changed(tmp_path, before, after):
    repo = make_repo(tmp_path, before)
    repo.write(after)
    return repo


def test_findings_are_added_old_or_fixed(check, tmp_path):
    after = DEPLOYMENT.replace("spec:\n", "spec:\n  pause: true\n", 1) + SIDECAR
    repo = changed(tmp_path, app("web", TYPO + SIDECAR), app("web", after))
    result = check(repo, "--changed")
    assert found(result, "message") == [("spec.pause: unknown field",)]
    assert (result.json()["old"], result.json()["fixed"]) == ({"unknown-field": 1}, {"unknown-field": 1})
    text = check(repo, "--changed", output="text").stdout
    assert "1 finding that the base has too" in text
    assert "The change fixes 1 finding" in text


def test_an_old_finding_stays_old_when_its_line_and_position_move(check, tmp_path):
    first = "      containers:\n        - {name: first, image: 'first:1'}\n"
    after = "# A comment.\n" + (DEPLOYMENT + SIDECAR).replace("      containers:\n", first)
    repo = changed(tmp_path, app("web", DEPLOYMENT + SIDECAR), app("web", after))
    assert check(repo, "--changed").ok().json()["old"] == {"unknown-field": 1}


def test_the_same_mistake_in_another_container_is_new(check, tmp_path):
    repo = changed(tmp_path, app("web", DEPLOYMENT + SIDECAR), app("web", DEPLOYMENT + SIDECAR.replace("proxy", "log")))
    assert found(check(repo, "--changed")) == [("unknown-field", "web")]


def test_a_tighter_project_brings_findings_to_an_untouched_app(check, tmp_path):
    before = app("web", DEPLOYMENT, project="team") | {"argocd/team.yaml": project("team")}
    repo = changed(tmp_path, before, {"argocd/team.yaml": project("team", sourceRepos=[])})
    assert found(check(repo, "--changed")) == [("project-source", "web")]


@pytest.mark.parametrize("flags", [(), ("--no-skip",)])
def test_an_old_failure_is_listed_and_does_not_count(check, tmp_path, flags):
    before = app("web", DEPLOYMENT) | {"argocd/legacy.yaml": application("legacy", "gone")}
    repo = changed(tmp_path, before, app("web", DEPLOYMENT.replace("web:1", "web:2")))
    report = check(repo, "--changed", *flags).ok().json()
    assert [it["app"] for it in report["notChecked"]] == ["legacy"]
    repo.write({"argocd/legacy.yaml": application("legacy", "gone", revisionHistoryLimit=2)})
    assert found(check(repo, "--changed", *flags)) == [("render-failed", "legacy")]


def parent_files(kind, children):
    if kind == "set":
        elements = [{"name": child["metadata"]["name"]} for child in children]
        template = {
            "metadata": {"name": "{{name}}"},
            "spec": application("{{name}}", "apps/{{name}}", **CREATES)["spec"],
        }
        spec = {"generators": [{"list": {"elements": elements}}], "template": template}
        return {"parent/all.yaml": thing("argoproj.io/v1alpha1", "ApplicationSet", "set", "argocd", spec=spec)}
    return {
        "directory": {"parent/all.yaml": children},
        "kustomize": {"parent/all.yaml": children, "parent/kustomization.yaml": "resources: [all.yaml]"},
        "helm": {"parent/templates/all.yaml": children, "parent/Chart.yaml": CHART},
        "jsonnet": {"parent/all.jsonnet": repr(children)},
    }[kind]


@pytest.mark.parametrize("kind", ["directory", "kustomize", "helm", "jsonnet", "set"])
def test_a_new_child_of_any_parent_is_checked(check, tmp_path, kind):
    old, new = (application(name, f"apps/{name}", **CREATES) for name in ("old", "new"))
    files = {"root.yaml": application("argocd", "parent"), "apps/old/a.yaml": TYPO, "apps/new/a.yaml": TYPO}
    repo = changed(tmp_path, files | parent_files(kind, [old]), parent_files(kind, [old, new]))
    assert found(check(repo, "--changed")) == [("unknown-field", "new")]


def test_a_finding_of_many_apps_is_shown_once(check, tmp_path):
    apps = [application(f"store{number}", "web") for number in range(12)]
    repo = make_repo(tmp_path, {"apps.yaml": apps, "web/all.yaml": TYPO})
    assert len(found(check(repo))) == 12
    for output in ("text", "github"):
        text = check(repo, output=output).stdout
        assert text.count("spec.replica:") == 1
        assert "12 apps: store0, store1" in text


def test_an_edit_of_an_immutable_field_names_its_line(check, tmp_path):
    repo = changed(tmp_path, app("web", DEPLOYMENT), app("web", DEPLOYMENT.replace("app: web", "app: shop")))
    assert found(check(repo, "--changed"), "rule", "severity", "line") == [("immutable-field", "error", 7)]
    check(repo).ok()


def test_an_edit_that_depends_on_the_cluster_is_a_warning(check, tmp_path):
    def claim(**more):
        spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, **more}
        return app("db", thing("v1", "PersistentVolumeClaim", "data", spec=spec))

    result = check(changed(tmp_path, claim(), claim(storageClassName="standard")), "--changed")
    assert found(result, "rule", "severity") == [("immutable-field", "warning")]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [(SELF_PRUNING, [("empty-app", "web")]), ({"automated": {"prune": True, "allowEmpty": True}}, []), ({}, [])],
)
def test_an_app_that_becomes_empty(check, tmp_path, policy, expected):
    repo = changed(tmp_path, app("web", DEPLOYMENT, syncPolicy=policy), {"apps/web/all.yaml": "# Nothing.\n"})
    assert found(check(repo, "--changed")) == expected


@pytest.mark.parametrize(
    ("others", "spec", "expected"),
    [
        pytest.param({}, {}, [("missing-namespace", "new")], id="nothing-creates-it"),
        pytest.param({}, CREATES, [], id="its-option"),
        pytest.param(app("spaces", thing("v1", "Namespace", "new")), {}, [], id="another-app-creates-it"),
        pytest.param(app("user", thing("v1", "ConfigMap", "x", "new")), {}, [], id="the-base-uses-it"),
    ],
)
def test_a_new_namespace(check, tmp_path, others, spec, expected):
    repo = changed(tmp_path, app("web", DEPLOYMENT) | others, app("new", config_map("settings"), **spec))
    assert found(check(repo, "--changed")) == expected
    check(repo).ok()


def test_every_namespace_can_be_required_to_be_created(check, tmp_path):
    files = app("web", DEPLOYMENT) | app("new", config_map("settings"), **CREATES)
    repo = make_repo(tmp_path, files | {"undry.yaml": "check: {rules: {unmanaged-namespace: error}}"})
    assert found(check(repo)) == [("unmanaged-namespace", "web")]
