"""Schema rules. The API server decides which objects of the corpus are valid."""

import json
import shutil
import zipfile

import pytest

from tests.check import corpus
from tests.check.fleets import CHART, DEPLOYMENT, TYPO, app, found, thing
from tests.support.documents import application
from tests.support.repos import make_repo
from tools.lab.base import wait
from undry.check.schemas.builtin import PACKAGE
from undry.sources import kube

WIDGET = corpus.base("Widget")
BAD_WIDGET = corpus.edited(WIDGET, "spec.size", "11")


@pytest.fixture(scope="module")
def server_verdicts(lab):
    with kube.KubeClient(kube.from_kubeconfig(path=lab.kubeconfig)) as client:

        def is_valid(obj):
            try:
                path = client.resource_of(obj).path("default")
                client.request("POST", path, obj, params={"dryRun": "All", "fieldValidation": "Strict"})
            except (kube.RejectedError, kube.NotFoundError):
                return False
            except kube.ConflictError:  # Found valid, but it exists.
                pass
            return True

        client.apply(corpus.CRD)
        wait("the CRD's schema", lambda: f"apis/{corpus.GROUP}/v1" in client.request("GET", "/openapi/v3")["paths"])
        wait("the CRD", lambda: is_valid(WIDGET))
        return {name: is_valid(obj) for name, obj in corpus.CASES.items()}


def our_verdicts(check, folder, *args, without=()):
    names = {f"case{number}": name for number, name in enumerate(corpus.CASES) if name not in without}
    files = {"undry.yaml": "check: {rules: {shared-resource: off}}"}
    for app_name, name in names.items():
        files |= app(app_name, corpus.CASES[name])
    result = check(make_repo(folder, files), *args)
    assert result.json()["withoutSchema"] == {} or without
    failing = {app_name for _, app_name in found(result)}
    return {name: app_name not in failing for app_name, name in names.items()}


def test_verdicts_agree_with_the_api_server(check, tmp_path, server_verdicts):
    assert min(list(server_verdicts.values()).count(valid) for valid in (True, False)) >= 40
    assert our_verdicts(check, tmp_path, "--kube-version", "1.34") == server_verdicts


def test_schemas_saved_from_the_cluster_give_the_same_verdicts(check, undry, lab, tmp_path, server_verdicts):
    shutil.rmtree(undry.cache / "schemas")
    undry("check", "--save-schemas", tmp_path / "saved", env={"KUBECONFIG": lab.kubeconfig}).ok()
    # A cluster publishes neither the versions that it does not serve nor a CRD's limits on names.
    without = [
        "CustomResourceDefinition",
        f"Widget apiVersion: {corpus.GROUP}/v1beta1",
        "Widget metadata.name: " + "a" * 41,
    ]
    ours = our_verdicts(check, tmp_path / "repo", "--schemas", tmp_path / "saved", without=without)
    assert ours == {name: valid for name, valid in server_verdicts.items() if name not in without}


def test_findings_point_at_the_dry_line(check, tmp_path):
    files = app("plain", "# A comment.\n---\n" + TYPO) | {
        "argocd/more.yaml": [application("helm", "chart"), application("kustomize", "overlay")],
        "chart/Chart.yaml": CHART,
        "chart/templates/web.yaml": "{{- if true }}\n" + TYPO.replace("2", "{{ add 1 1 }}") + "{{- end }}\n",
        "overlay/kustomization.yaml": "namePrefix: prod-\nresources: [../base]",
        "base/kustomization.yaml": "resources: [web.yaml]",
        "base/web.yaml": TYPO,
    }
    result = check(make_repo(tmp_path, files))
    assert result.code == 1
    assert found(result, "resource", "file", "line") == [
        ("Deployment helm/web", "chart/templates/web.yaml", 7),
        ("Deployment kustomize/prod-web", "base/web.yaml", 6),
        ("Deployment plain/web", "apps/plain/all.yaml", 8),
    ]
    assert set(found(result, "rule", "message", "hint")) == {
        ("unknown-field", "spec.replica: unknown field", "did you mean 'replicas'?")
    }


def test_a_key_that_looks_like_an_index(check, tmp_path):
    manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: tcp}\ndata:\n  a: b\n  '8080': 1\n"
    result = check(make_repo(tmp_path, app("proxy", manifest)))
    assert found(result, "message", "line") == [("data.8080: must be a string, not an integer", 6)]


def test_the_version_is_the_destinations_unless_a_flag_says_otherwise(check, tmp_path):
    autoscaler = corpus.base("HorizontalPodAutoscaler") | {"apiVersion": "autoscaling/v2beta2"}
    files = {"undry.yaml": "clusters: [{name: old, server: 'https://old.example.com', kubeVersion: v1.25.3-eks}]"}
    files |= app("old", autoscaler, destination={"name": "old", "namespace": "a"}) | app("new", autoscaler)
    repo = make_repo(tmp_path, files)
    assert found(check(repo), "rule", "app", "hint") == [("removed-api", "new", "use autoscaling/v2")]
    assert found(check(repo, "--kube-version", "1.26")) == [("removed-api", "new"), ("removed-api", "old")]


def test_kinds_without_a_schema_are_counted_and_can_be_made_to_fail(check, tmp_path):
    repo = make_repo(tmp_path, app("shop", [WIDGET, corpus.base("Widget", "other")]))
    assert check(repo).ok().json()["withoutSchema"] == {f"{corpus.GROUP}/v1 Widget": 2}
    assert "No schema for 2 objects" in check(repo, output="text").stdout
    repo.write({"undry.yaml": "check: {rules: {no-schema: error}}"})
    assert found(check(repo), "rule", "severity") == [("no-schema", "error")] * 2


def test_a_crd_counts_though_its_app_is_not_selected_and_each_cluster_has_its_own(check, tmp_path):
    generous = json.loads(json.dumps(corpus.CRD).replace('"maximum": 10', '"maximum": 20'))
    far = {"destination": {"server": "https://far.example.com", "namespace": "a"}}
    files = app("crds", corpus.CRD) | app("far-crds", generous, **far)
    files |= app("user", BAD_WIDGET) | app("user-far", BAD_WIDGET, **far)
    assert found(check(make_repo(tmp_path, files), "--app", "user*")) == [("schema", "user")]


@pytest.mark.parametrize(
    "schemas",
    [
        pytest.param({"schemas/crds.yaml": corpus.CRD}, id="crd"),
        pytest.param(
            {
                f"schemas/{corpus.GROUP}/widget_v1.json": {
                    "properties": {"spec": {"$ref": "#/definitions/spec"}},
                    "definitions": {"spec": {"properties": {"size": {"maximum": 10}}}},
                }
            },
            id="json-schema",
        ),
    ],
)
def test_supplied_schemas(check, tmp_path, schemas):
    files = app("shop", [BAD_WIDGET, corpus.base("Widget", "good")]) | schemas
    repo = make_repo(tmp_path, files | {"undry.yaml": "check: {schemas: [schemas]}"})
    assert found(check(repo), "resource", "message") == [("Widget shop/sample", "spec.size: must be at most 10")]


@pytest.mark.parametrize(
    "broken", [{"properties": "x"}, {"type": "objekt"}, {"properties": {"spec": {"pattern": "("}}}, {"required": 5}]
)
def test_a_malformed_crd_is_a_finding(check, tmp_path, broken):
    crd = corpus.edited(corpus.CRD, "spec.versions.1.schema.openAPIV3Schema", json.dumps(broken))
    assert ("unknown-api", "shop") in found(check(make_repo(tmp_path, app("crds", crd) | app("shop", WIDGET))))


def test_hooks_that_never_run_are_not_checked(check, tmp_path):
    def hook(name, when):
        return thing("v1", "Pod", name, typo=1) | {"metadata": {"name": name, "annotations": {"helm.sh/hook": when}}}

    result = check(make_repo(tmp_path, app("shop", [hook("a", "test"), hook("b", "pre-delete")])))
    assert set(found(result, "resource")) == {("Pod shop/b",)}


def test_offline_without_cached_schemas_is_an_error_that_says_what_to_do(undry, tmp_path):
    result = undry("check", "--offline", "-o", "json", cwd=make_repo(tmp_path, app("shop", DEPLOYMENT)))
    assert result.code == 2
    assert "--save-schemas" in result.json()["errors"][0]["hint"]


def test_schemas_come_from_the_users_index_once_and_a_damaged_cache_is_a_miss(undry, tmp_path):
    version = PACKAGE.partition("==")[2]
    kind = {"properties": {}, "x-kubernetes-group-version-kind": [{"group": "", "version": "v1", "kind": "Pod"}]}
    wheel = tmp_path / f"kubernetes_validate-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        info = f"kubernetes_validate-{version}.dist-info"
        archive.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: kubernetes-validate\nVersion: {version}\n")
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")
        definitions = json.dumps({"$defs": {"io.k8s.api.core.v1.Pod": kind}})
        archive.writestr("kubernetes_validate/kubernetes-json-schema/v1.34.0-local/_definitions.json", definitions)
    (tmp_path / "uv.toml").write_text("no-index = true")
    undry.env |= {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": tmp_path,
        "UV_CONFIG_FILE": tmp_path / "uv.toml",
        "UV_FIND_LINKS": tmp_path,
    }
    undry.cwd = make_repo(
        tmp_path / "repo", app("shop", thing("v1", "Pod", "a", spec={"containers": [{"name": "a", "image": "a"}]}))
    )
    first, second = undry("check", "-o", "json"), undry("check", "-o", "json")
    assert found(first) == found(second) == [("unknown-field", "shop")]
    assert ["fetching" in result.stderr for result in (first, second)] == [True, False]
    next(undry.cache.glob("schemas/**/1.34.json.gz")).write_bytes(b"damaged")
    wheel.unlink()
    assert "cannot fetch kubernetes-validate" in undry("check", "-o", "json").json()["errors"][0]["message"]
