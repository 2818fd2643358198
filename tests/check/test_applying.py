"""What depends on how Argo CD applies an object. A real Argo CD decides which syncs fail."""

import copy

import pytest

from tests.check.fleets import CHART, DEPLOYMENT, app, found, thing
from tests.support.documents import IN_CLUSTER, application, config_map
from tests.support.labs import unique, unique_url
from tests.support.repos import make_repo
from tools.lab.base import wait

SERVER_SIDE = "ServerSideApply=true"
CONTAINER = {"name": "main", "image": "main:1"}


def annotated(obj, **annotations):
    obj = copy.deepcopy(obj)
    obj["metadata"]["annotations"] = {
        f"argocd.argoproj.io/{key.replace('_', '-')}": it for key, it in annotations.items()
    }
    return obj


def deployment(label="web", **container):
    template = {"metadata": {"labels": {"app": label}}, "spec": {"containers": [CONTAINER | container]}}
    return thing(
        "apps/v1", "Deployment", "web", spec={"selector": {"matchLabels": {"app": label}}, "template": template}
    )


def job(**spec):
    template = {"spec": {"restartPolicy": "Never", "containers": [CONTAINER]}}
    return thing("batch/v1", "Job", "once", spec={"template": template, **spec})


def binding(role):
    reference = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": role}
    return thing("rbac.authorization.k8s.io/v1", "RoleBinding", "access", roleRef=reference)


def with_options(options, *objects):
    return tuple(obj and annotated(obj, sync_options=options) for obj in objects)


TWICE = deployment(env=[{"name": "MODE", "value": "a"}, {"name": "MODE", "value": "b"}])
# Go's JSON writes each < as six bytes.
LARGE = config_map("large", page="<" * 45_000)
# Each is an object before and after a change.
SYNCS = {
    "large": (None, LARGE),
    "nearly-large": (None, config_map("large", page="<" * 43_000)),
    "large-server-side": with_options(SERVER_SIDE, None, LARGE),
    "large-replaced": with_options("Replace=true", None, LARGE),
    "repeated-variable": (None, TWICE),
    "repeated-variable-server-side": with_options(SERVER_SIDE, None, TWICE),
    "nameless": (None, job() | {"metadata": {"generateName": "once-"}}),
    "forced-server-side": with_options(f"Force=true,{SERVER_SIDE}", None, config_map("small")),
    "selector": (deployment(), deployment("shop")),
    "selector-replaced": with_options("Replace=true", deployment(), deployment("shop")),
    "selector-forced": with_options("Force=true", deployment(), deployment("shop")),
    "selector-recreated": with_options("Force=true,Replace=true", deployment(), deployment("shop")),
    "job": (job(), job(backoffLimit=1)),
    "job-replaced": with_options("Replace=true", job(), job(backoffLimit=1)),
    "role": (binding("view"), binding("edit")),
    "role-replaced": with_options("Replace=true", binding("view"), binding("edit")),
}


def sync_all(lab, names, revision):
    """Whether each succeeds."""
    for name in names:
        operation = {"operation": {"sync": {"revision": revision, "syncOptions": ["CreateNamespace=true"]}}}
        lab.kube("PATCH", f"apis/argoproj.io/v1alpha1/namespaces/argocd/applications/{name}", operation)

    def outcome(name):
        state = lab.get("Application", name).get("status", {}).get("operationState", {})
        is_done = state.get("finishedAt") and state["operation"]["sync"]["revision"] == revision
        return state["phase"] if is_done else None

    for name in names:
        wait(f"the sync of {name}", lambda name=name: outcome(name))
    return [outcome(name) == "Succeeded" for name in names]


@pytest.mark.slow
def test_check_fails_exactly_when_the_sync_does(lab, check, tmp_path):
    url, names = unique_url(), {case: unique(case) for case in SYNCS}
    policy = {"syncOptions": ["CreateNamespace=true"]}
    apps = [application(name, case, url=url, syncPolicy=policy) for case, name in names.items()]
    files = {f"{case}/object.yaml": old or config_map("first") for case, (old, _) in SYNCS.items()}
    repo = make_repo(tmp_path, files | {"apps.yaml": apps, "undry.yaml": {"urls": [url]}})
    base = repo.sha()
    head = repo.commit({f"{case}/object.yaml": new for case, (_, new) in SYNCS.items()})
    lab.map(url, repo.path)
    lab.apply(*apps)
    try:
        assert all(sync_all(lab, [names[case] for case, (old, _) in SYNCS.items() if old], base))
        synced = dict(zip(SYNCS, sync_all(lab, list(names.values()), head), strict=True))
    finally:
        for name in names.values():
            lab.delete("Application", name)
    failing = {name for (name,) in found(check(repo, "--base", base), "app")}
    assert {case: name not in failing for case, name in names.items()} == synced
    assert set(synced.values()) == {True, False}


def test_a_patch_needs_server_side_apply_without_validation(check, tmp_path):
    def patch(name, options, **spec):
        return app(name, thing("apps/v1", "Deployment", "web", spec=spec), syncPolicy={"syncOptions": options})

    patching = [SERVER_SIDE, "Validate=false"]
    files = patch("patch", patching, replicas=3) | patch("whole", [SERVER_SIDE], replicas=3)
    files |= patch("negative", patching, replicas=-1) | patch("unknown", patching, replica=1)
    assert set(found(check(make_repo(tmp_path, files)))) == {
        ("schema", "whole"),
        ("api-validation", "negative"),
        ("unknown-field", "unknown"),
    }


def test_hooks_of_one_phase_need_their_own_prefixes(check, tmp_path):
    def hook(phases):
        return annotated(job() | {"metadata": {"generateName": "smoke-"}}, hook=phases)

    files = app("apart", [hook("PreSync"), hook("PostSync")]) | app("clash", [hook("PreSync,Sync"), hook("Sync")])
    assert found(check(make_repo(tmp_path, files))) == [("generate-name", "clash")]


def test_an_object_needs_a_namespace_from_somewhere(check, tmp_path):
    objects = [config_map("lost"), thing("v1", "Namespace", "own"), thing("example.com/v1", "Unknown", "scope")]
    repo = make_repo(tmp_path, app("web", objects, destination={"server": IN_CLUSTER}))
    assert found(check(repo), "rule", "resource") == [("no-namespace", "ConfigMap lost")]


HEAD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
REPEATS = f"{HEAD}data:\n  size: small\n  size: large\n"
CHART_FILES = {"app.yaml": application("web", "web"), "web/Chart.yaml": CHART, "web/templates/web.yaml": DEPLOYMENT}
WITH_VALUES = application("web", "web", source={"helm": {"valueFiles": ["../prod.yaml"]}})
ROOT = f"""\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: web, namespace: argocd}}
spec:
  project: other
  project: default
  destination: {{server: {IN_CLUSTER}, namespace: web}}
  source: {application("web", "web")["spec"]["source"]}
"""


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (app("web", REPEATS), ("apps/web/all.yaml", 6)),
        (CHART_FILES | {"web/templates/more.yaml": REPEATS}, ("web/templates/more.yaml", 6)),
        (CHART_FILES | {"web/values.yaml": "image: {tag: a}\nimage: {name: b}\n"}, ("web/values.yaml", 2)),
        (CHART_FILES | {"app.yaml": WITH_VALUES, "prod.yaml": "global: {a: 1}\nglobal: {}\n"}, ("prod.yaml", 2)),
        (CHART_FILES | {"app.yaml": ROOT}, ("app.yaml", 6)),
    ],
    ids=["manifest", "template", "values", "values-file", "application"],
)
def test_a_repeated_key(check, tmp_path, files, place):
    result = check(make_repo(tmp_path, files))
    assert found(result, "rule", "file", "line") == [("repeated-key", *place)]
    assert "repeated" not in result.stderr


@pytest.mark.parametrize("data", ["{a: b, a: b}", "{<<: {a: b}, a: c}"], ids=["same-value", "override-of-a-merge"])
def test_a_repeat_that_loses_nothing(check, tmp_path, data):
    check(make_repo(tmp_path, app("web", f"{HEAD}data: {data}\n"))).ok()
