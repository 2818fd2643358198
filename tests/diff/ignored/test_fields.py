"""Changes under ignoreDifferences. The expectations follow Argo CD's normalizer and its page on sync options."""

import pytest

from tests.diff.manifests import deployment, resource
from tests.support.documents import application, config_map
from tests.support.repos import make_repo
from undry.diff.ignored import fields
from undry.diff.ignored.fields import ignored_fields
from undry.diff.pairing import Pair
from undry.model.settings.ignore_differences import rules_of_settings

REPLICAS = {"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}
SCALED = Pair.of(deployment(replicas=2), deployment(replicas=7))
EDITED = Pair.of(deployment(env={"A": "1", "B": "1"}), deployment(env={"A": "2", "B": "2"}, annotations={"a/b": "c"}))
HOOK = Pair.of(None, resource("Job", metadata={"annotations": {"argocd.argoproj.io/hook": "PreSync"}}))
OTHER = Pair.of(None, resource("Service"))


def marks(pairs, *rules, options=(), settings=None):
    app = application("shop", ignoreDifferences=list(rules), syncPolicy={"syncOptions": list(options)})
    found = ignored_fields(pairs, app, rules_of_settings(settings or {}))
    return [(it.field, it.applied) for it in found.get("Deployment web", [])]


@pytest.mark.parametrize(
    ("pairs", "options", "applied"),
    [
        ([SCALED], [], "later"),
        ([SCALED, OTHER], [], "now"),
        ([SCALED, HOOK], [], "later"),
        ([SCALED, OTHER], ["ApplyOutOfSyncOnly=true"], "later"),
        ([Pair.of(SCALED.old, deployment(image="shop:2", replicas=7))], ["ApplyOutOfSyncOnly=true"], "now"),
        ([SCALED, OTHER], ["RespectIgnoreDifferences=true"], "never"),
    ],
)
def test_whether_argo_cd_applies_it(pairs, options, applied):
    assert marks(pairs, REPLICAS, options=options) == [("spec.replicas", applied)]


@pytest.mark.parametrize(
    ("edit", "is_marked"),
    [
        ({"group": "*", "kind": "*"}, True),
        ({"name": "web", "namespace": "shop"}, True),
        ({"jsonPointers": ["/spec"]}, True),
        ({"group": None}, False),
        ({"name": "w*"}, False),
        ({"namespace": "other"}, False),
        ({"jsonPointers": ["/spec/*", "/spec/replica", "spec/replicas"]}, False),
        ({"jsonPointers": "/spec/replicas"}, False),
    ],
)
def test_which_rules_match(edit, is_marked):
    assert bool(marks([SCALED], REPLICAS | edit)) == is_marked


def test_new_resource_is_applied_whole():
    assert marks([Pair.of(None, SCALED.new)], REPLICAS, options=["RespectIgnoreDifferences=true"]) == []


def test_pointers_and_jq_reach_into_lists_and_keys():
    pointers = ["/spec/template/metadata/annotations/a~1b", "/spec/template/spec/containers/0/env/0"]
    env = "spec.template.spec.containers[name=web].env"
    found = marks([EDITED], REPLICAS | {"jsonPointers": pointers})
    assert found == [('spec.template.metadata.annotations["a/b"]', "now"), (f"{env}[name=A].value", "now")]
    expressions = ['.spec.template.spec.containers[].env[] | select(.name == "B")', ".absent[]"]
    assert marks([EDITED], REPLICAS | {"jqPathExpressions": expressions}) == [(f"{env}[name=B].value", "now")]


def test_jq_sees_no_variable_and_is_stopped(monkeypatch):
    monkeypatch.setenv("A_TOKEN", "set")
    assert (
        marks([SCALED], {**REPLICAS, "jsonPointers": [], "jqPathExpressions": [".spec | select($ENV.A_TOKEN)"]}) == []
    )
    monkeypatch.setattr(fields, "_JQ_LIMITS", fields.Limits(render_seconds=0))
    endless = "until(false; .)"
    assert marks([EDITED], REPLICAS | {"jqPathExpressions": [endless]}) == [(f"the expression {endless}", "unknown")]


def test_field_managers_are_a_doubt():
    rule = {"group": "apps", "kind": "Deployment", "managedFieldsManagers": ["keda"]}
    assert marks([SCALED], rule) == [("the field manager keda", "unknown")]


@pytest.mark.parametrize(
    "settings",
    [
        {"resource.customizations.ignoreDifferences.apps_Deployment": "jsonPointers: [/spec/replicas]"},
        {"resource.customizations.ignoreDifferences.all": "jsonPointers: [/spec/replicas]"},
        {"resource.customizations": "apps/Deployment:\n  ignoreDifferences: |\n    jsonPointers: [/spec/replicas]"},
    ],
)
def test_rules_of_argocd_cm(settings):
    assert marks([SCALED], settings=settings) == [("spec.replicas", "later")]


def test_preview_marks_it(undry, tmp_path):
    settings = config_map(
        "argocd-cm", **{"resource.customizations.ignoreDifferences.all": "jsonPointers: [/spec/paused]"}
    )
    web = application("web", "web", ignoreDifferences=[REPLICAS])
    repo = make_repo(tmp_path, {"cm.yaml": settings, "web.yaml": web, "web/a.yaml": deployment(replicas=2)})
    repo.write({"web/a.yaml": deployment(replicas=7, paused=True)})
    result = undry("diff", cwd=repo)
    assert result.code == 1
    assert "+  replicas: 7" in result.stdout
    for field in ("spec.replicas", "spec.paused"):
        assert f"Deployment web: {field} is ignored in comparisons, so it starts no sync" in result.stdout
