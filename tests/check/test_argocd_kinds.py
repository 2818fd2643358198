"""Applications, ApplicationSets and AppProjects against Argo CD's own schemas."""

import pytest

from tests.check.fleets import app, found, project, thing
from tests.support.documents import application, config_map
from tests.support.programs import unavailable
from tests.support.repos import make_repo
from tools.differential.mutations import mutations
from tools.lab.base import RefusedError
from tools.lab.crds import find_crds
from undry.check.schemas.argocd import KINDS, argocd_schema
from undry.model.argocd_versions import DEFAULT_ARGOCD, SERIES

WEB = {"web/all.yaml": config_map("settings")}


def application_set(labels=None, **spec):
    template = {"metadata": {"name": "{{name}}", "labels": labels or {}}, "spec": application("web", "web")["spec"]}
    spec = {"generators": [{"list": {"elements": [{"name": "web"}]}}], "template": template, **spec}
    return thing("argoproj.io/v1alpha1", "ApplicationSet", "set", "argocd", spec=spec)


MISTAKES = {
    "application": (application("web", "web", info=[{"name": "Runbook"}]), "spec.info[0].value: is required"),
    "set": (application_set(goTemplateOption=["missingkey=error"]), "spec.goTemplateOption: unknown field"),
    "project": (project("team", roles=[{"description": "Deploys"}]), "spec.roles[0].name: is required"),
    "typo": (application("web", "web", syncPolicy={"prune": True}), "spec.syncPolicy.prune: unknown field"),
}


@pytest.mark.parametrize("has_parent", [False, True])
@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_reported_once_wherever_the_resource_comes_from(check, tmp_path, mistake, has_parent):
    obj, message = MISTAKES[mistake]
    others = {"root.yaml": application("argocd", "argocd")} if has_parent else app("other", config_map("other"))
    repo = make_repo(tmp_path, WEB | others)
    repo.write({"argocd/new.yaml": obj})
    for flags in ((), ("--changed",)):
        result = check(repo, *flags)
        findings = [it for it in found(result, "rule", "message", "file") if it[0] != "missing-namespace"]
        assert [it[1:] for it in findings] == [(message, "argocd/new.yaml")]


def test_a_generated_application_needs_valid_labels(check, tmp_path):
    repo = make_repo(tmp_path, WEB | {"set.yaml": application_set({"branch": "feature/{{name}}"})})
    result = check(repo)
    [error] = result.json()["errors"]
    assert (result.code, error["file"]) == (2, "set.yaml")
    assert "the label branch: 'feature/web' is not valid" in error["message"]


def test_the_schema_is_that_of_the_version(check, tmp_path):
    repo = make_repo(
        tmp_path, WEB | {"app.yaml": application("web", "web", syncPolicy={"automated": {"enabled": True}})}
    )
    check(repo).ok()
    [(message, hint)] = found(check(repo, "--argocd-version", "2.14"), "message", "hint")
    assert message == "spec.syncPolicy.automated.enabled: unknown field"
    assert "since 3.1" in hint


@pytest.mark.parametrize("version", SERIES.values(), ids=str)
def test_every_supported_version_has_schemas(version):
    for kind in KINDS:
        assert argocd_schema(kind, version).violations({"kind": kind, "metadata": {}, "spec": []})


@pytest.mark.slow
def test_the_table_agrees_with_the_definitions_of_argo_cd(lab):
    if not find_crds():
        unavailable("the lab runs without Argo CD's CRDs")
    policy = {"automated": {"prune": True}, "retry": {"limit": 2}, "syncOptions": ["Replace=true"]}
    seeds = [
        application("web", "web", source={"helm": {"parameters": [{"name": "a", "value": "b"}]}}, syncPolicy=policy),
        application_set(syncPolicy={"applicationsSync": "create-only"}),
        project("team", roles=[{"name": "deploy"}], syncWindows=[{"kind": "deny", "manualSync": True}]),
    ]
    verdicts = []
    for mutation in (it for it in mutations(seeds, 200, 0) if it.edit.startswith("spec")):
        kind = mutation.obj["kind"]
        path = f"apis/argoproj.io/v1alpha1/namespaces/argocd/{kind.lower()}s?dryRun=All&fieldValidation=Strict"
        try:
            is_valid = bool(lab.kube("POST", path, mutation.obj))
        except RefusedError as refusal:
            is_valid = refusal.status == 409
        assert is_valid != bool(argocd_schema(kind, DEFAULT_ARGOCD).violations(mutation.obj)), str(mutation)
        verdicts.append(is_valid)
    assert min(verdicts.count(True), verdicts.count(False)) > 20
