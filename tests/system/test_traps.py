"""What public repositories do that trips a renderer. Remote inputs, plugins and submodules have their own modules."""

import json

import pytest

from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.programs import bin_folder, program
from tests.support.rendering import data, failure, objects, render
from tests.support.repos import URL, Symlink, make_repo

WEB = {"web/map.yaml": config_map("web")}
APP = {"app.yaml": application("web", "web")}
ARGO_HELM = "https://argoproj.github.io/argo-helm"
OPTIONS = {"kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone"}
VALUES = {"configs": {"cm": OPTIONS}}
INSTALL = "https://git.example.com/argoproj/argo-cd/install.yaml"
# An app that renders only with OPTIONS.
REACHING = {"web/kustomization.yaml": {"resources": ["../shared.yaml"]}, "shared.yaml": config_map("shared"), **APP}


def statuses(undry, repo, *options):
    report = undry("render", "--offline", "-o", "json", *options, cwd=repo).json()
    assert report["errors"] == []
    return {f"{app['instance']}/{app['name']}".removeprefix("default/"): app["status"] for app in report["apps"]}


def chart_with(template, folder="web"):
    return chart_files("web", folder=folder) | {f"{folder}/templates/map.yaml": template}


def test_templates_patches_and_broken_fixtures_are_not_roots(undry, tmp_path):
    valid = json.dumps(application("{{ .Values.name }}", "web"))
    patch = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "any"}}
    files = chart_with(valid, "chart") | {
        "chart/templates/loop.yaml": "{{- if .A }}\napiVersion: argoproj.io/v1alpha1\nkind: Application\n{{- end }}",
        "overlay/kustomization.yaml": {"patches": [{"path": "patch.yaml"}]},
        "overlay/patch.yaml": patch,
        "tests/broken.yaml": "kind: Deployment\n\t- [",
    }
    assert statuses(undry, make_repo(tmp_path, files | APP | WEB)) == {"web": "ok"}


def test_an_unreadable_application_is_reported_until_it_is_ignored(undry, tmp_path):
    broken = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: [\n"
    repo = make_repo(tmp_path, {"tests/broken.yaml": broken} | APP | WEB)
    assert "tests/broken.yaml:" in undry("render", cwd=repo).stderr
    repo.write({"undry.yaml": "ignore: [tests]"})
    assert statuses(undry, repo) == {"web": "ok"}


def test_a_misspelt_field_gets_a_warning(undry, tmp_path):
    repo = make_repo(tmp_path, {"app.yaml": application("web", "web", source={"targetRevison": "v1"})} | WEB)
    assert "did you mean 'targetRevision'" in render(undry, repo)["stderr"]


@pytest.mark.parametrize("url", ["git@git.example.com/acme/gitops", "https://Git.Example.com/ACME/GitOps.git/"])
def test_other_spellings_mean_this_repository(undry, tmp_path, url):
    assert list(
        data(undry, make_repo(tmp_path, {"app.yaml": application("web", "web", url=url)} | WEB), "--offline")
    ) == ["web"]


def test_a_source_in_a_sibling_repository_or_on_another_branch(undry, tmp_path):
    url = "https://git.example.com/acme/sibling.git"
    sibling = make_repo(tmp_path / "sibling", {"web/map.yaml": config_map("sibling")}, url=url)
    repo = make_repo(tmp_path / "repo", {"web/map.yaml": config_map("stable")})
    repo.git("branch", "stable")
    sources = [{"repoURL": url, "path": "web"}, {"repoURL": URL, "path": "web", "targetRevision": "stable"}]
    repo.commit({"app.yaml": application("web", sources=sources)} | WEB)
    assert f"--repo-map {url}=PATH" in failure(undry, repo, "--offline")
    assert list(data(undry, repo, "--offline", "--repo-map", f"{url}={sibling}")) == ["sibling", "stable"]


def test_a_root_that_manages_itself(undry, tmp_path):
    assert statuses(undry, make_repo(tmp_path, {"apps/root.yaml": application("root", "apps")})) == {"root": "ok"}


def test_a_file_dependency_that_was_never_built(undry, tmp_path):
    dependency = {"name": "common", "version": "1.0.0", "repository": "file://../common"}
    files = chart_files("web", folder="web", dependencies=[dependency]) | chart_files("common", folder="common")
    assert set(data(undry, make_repo(tmp_path, files | APP), "--offline")) == {"web", "common"}


def installer(path=None, **fields):
    return {"argocd.yaml": application("argocd", path, **fields)}


def kustomized(**fields):
    return installer("argocd") | {"argocd/kustomization.yaml": fields}


CHART_SOURCE = {"repoURL": ARGO_HELM, "chart": "argo-cd", "targetRevision": "9.0.0"}
UMBRELLA = chart_files(
    "ours", folder="argocd", dependencies=[{"name": "argo-cd", "version": "9.0.0", "repository": ARGO_HELM}]
)
OPERATED = {"apiVersion": "argoproj.io/v1beta1", "kind": "ArgoCD", "metadata": {"name": "main"}}
JSON_PATCH = [{"op": "add", "path": "/data", "value": OPTIONS}]
SETTINGS = {
    "argocd-cm": {"cm.yaml": config_map("argocd-cm", **OPTIONS)},
    "operator": {"argocd.yaml": OPERATED | {"spec": {"kustomizeBuildOptions": OPTIONS["kustomize.buildOptions"]}}},
    "loose values": {"terraform/argocd-values.yaml": VALUES},
    "inline values": installer(sources=[CHART_SOURCE | {"helm": {"valuesObject": VALUES}}]),
    "umbrella chart": installer("argocd") | UMBRELLA | {"argocd/values.yaml": {"argo-cd": VALUES}},
    "helmCharts": kustomized(helmCharts=[{"name": "argo-cd", "repo": ARGO_HELM, "valuesInline": VALUES}]),
    "patch": kustomized(resources=[INSTALL], patches=[{"path": "cm.yaml"}])
    | {"argocd/cm.yaml": config_map("argocd-cm", **OPTIONS)},
    "JSON patch": kustomized(
        resources=[INSTALL], patches=[{"target": {"name": "argocd-cm"}, "patch": json.dumps(JSON_PATCH)}]
    ),
    "generator": kustomized(
        resources=[INSTALL],
        configMapGenerator=[{"name": "argocd-cm", "literals": list(map("=".join, OPTIONS.items()))}],
    ),
}


@pytest.mark.parametrize("place", [None, *SETTINGS])
def test_build_options_are_found_offline(undry, tmp_path, place):
    repo = make_repo(tmp_path, REACHING | SETTINGS.get(place, {}))
    assert statuses(undry, repo)["web"] == ("ok" if place else "failed")


def test_each_instance_has_the_values_that_its_own_app_uses(undry, tmp_path):
    files = {"values/lax.yaml": VALUES, "values/strict.yaml": {"configs": {"cm": {"kustomize.buildOptions": ""}}}}
    for name in "lax", "strict":
        sources = [
            CHART_SOURCE | {"helm": {"valueFiles": [f"$git/values/{name}.yaml"]}},
            {"repoURL": URL, "ref": "git"},
        ]
        files[f"{name}.yaml"] = application("argocd", sources=sources)
    files["undry.yaml"] = {"instances": [{"name": it, "roots": [f"{it}.yaml", "app.yaml"]} for it in ("lax", "strict")]}
    found = statuses(undry, make_repo(tmp_path, REACHING | files))
    assert (found["lax/web"], found["strict/web"]) == ("ok", "failed")


def test_a_dropped_build_option_warns_and_fails_no_app_that_does_without(undry, tmp_path):
    settings = config_map("argocd-cm", **{"kustomize.buildOptions": "--helm-command ./run.sh --network"})
    app = render(
        undry,
        make_repo(tmp_path, {"cm.yaml": settings, "web/kustomization.yaml": {"resources": ["map.yaml"]}} | APP | WEB),
    )
    assert app["status"] == "ok"
    assert "'--helm-command ./run.sh' is dropped" in app["stderr"]


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ({"undry.yaml": {"tools": {"kustomize": "5.4.3"}}}, {}),
        ({"undry.yaml": {"argocdVersion": "2.14"}}, {}),
        ({"cm.yaml": config_map("argocd-cm", **{"kustomize.path.v5.4.3": "/k"})}, {"kustomize": {"version": "v5.4.3"}}),
    ],
)
def test_an_older_kustomize(undry, tmp_path, files, source):
    kustomization = {"resources": ["map.yaml"], "buildMetadata": ["managedByLabel"]}
    own = {"app.yaml": application("web", "web", source=source), "web/kustomization.yaml": kustomization}
    path = f"{undry.env['PATH']}:{bin_folder(program('kustomize', 'kustomize=5.4.3'))}"
    (found,) = objects(undry, make_repo(tmp_path, own | files | WEB), "--offline", env={"PATH": path})
    assert found["metadata"]["labels"]["app.kubernetes.io/managed-by"].endswith("5.4.3")


def test_secrets_lookup_and_randomness(undry, tmp_path):
    template = """
        apiVersion: v1
        kind: Secret
        metadata: {name: made}
        stringData:
          existing: {{ len (lookup "v1" "Secret" "web" "made") | quote }}
          password: {{ randAlphaNum 20 | quote }}
    """
    repo = make_repo(tmp_path, chart_with(template) | APP)
    first, second = (objects(undry, repo)[0]["stringData"] for _ in range(2))
    assert first["existing"] == "0"
    assert first["password"] != second["password"]


def test_empty_output_is_fine_but_a_missing_path_is_not(undry, tmp_path):
    repo = make_repo(tmp_path, chart_with("{{/* nothing */}}") | APP)
    assert objects(undry, repo) == []
    repo.write({"app.yaml": application("web", "webb")})
    assert "app path does not exist" in failure(undry, repo)


def test_odd_manifests_are_passed_on(undry, tmp_path):
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "once-"}}
    files = {
        "web/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: signs}\ndata:\n  is: =\n  is-not: !=\n",
        "web/b.yaml": {"apiVersion": "v1", "kind": "List", "items": [job, job]},
        "web/c.yaml": Symlink("../shared/map.yaml"),
        "web/d.yaml": config_map("twice"),
        "shared/map.yaml": config_map("twice"),
    }
    signs = config_map("signs", **{"is": "=", "is-not": ""})
    assert objects(undry, make_repo(tmp_path, files | APP)) == [
        signs,
        job,
        job,
        config_map("twice"),
        config_map("twice"),
    ]
