import json

import jsonschema_rs
import pytest

from tests.support.documents import application, config_map
from tests.support.repos import URL, make_repo
from undry.golang.yaml.reader import load

CHART = "apiVersion: v2\nname: root\nversion: 1.0.0\n"
WEB = {"web/map.yaml": config_map("web")}
APP_TEMPLATE = f"""\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: web
spec:
  project: default
  destination: {{server: https://kubernetes.default.svc, namespace: "{{{{ .Values.env }}}}"}}
  source:
    repoURL: {URL}
    path: web
"""


def initialised(undry, repo, *options):
    """The configuration that `init` writes, once `render` has been seen to agree with its report."""
    report = undry("init", "--offline", "-o", "json", *options, cwd=repo).ok().json()
    rendered = undry("render", "--offline", "-o", "json", cwd=repo).json()
    assert [app["status"] for app in rendered["apps"]] == [app["status"] for app in report["apps"]]
    assert report["config"] == (repo / "undry.yaml").read_text()
    return load(report["config"]), {f"{app['instance']}/{app['name']}": app["status"] for app in rendered["apps"]}


def test_lists_the_root_and_not_what_it_produces(undry, tmp_path):
    files = {"my root.yaml": application("root", "apps"), "apps/web.yaml": application("web", "web"), **WEB}
    config, apps = initialised(undry, make_repo(tmp_path, files))
    assert config == {"version": 1, "roots": ["my root.yaml"]}
    assert apps == {"default/root": "ok", "default/web": "ok"}


def test_many_roots_are_left_to_discovery(undry, tmp_path):
    files = {f"apps/{n}.yaml": application(f"web-{n}", "web") for n in range(8)} | WEB
    config, apps = initialised(undry, make_repo(tmp_path, files))
    assert (config, len(apps)) == ({"version": 1}, 8)


def test_finds_the_chart_that_no_app_deploys(undry, tmp_path):
    outer = APP_TEMPLATE.replace("name: web", "name: inner").replace("path: web", "path: inner")
    files = {"outer/Chart.yaml": CHART, "outer/templates/app.yaml": outer, "outer/values.yaml": "env:\n"}
    files |= {"inner/Chart.yaml": CHART, "inner/templates/app.yaml": APP_TEMPLATE, **WEB}
    repo = make_repo(tmp_path, files)
    config, apps = initialised(undry, repo)
    assert config["roots"] == [{"chart": "outer"}]
    assert apps == {"default/inner": "ok", "default/web": "ok"}
    assert '#   env: ""' in (repo / "undry.yaml").read_text()


def test_each_values_file_of_a_root_chart_is_an_instance(undry, tmp_path):
    files = {f"root/values-{env}.yaml": f"env: {env}" for env in ("dev", "prod")}
    files |= {"root/Chart.yaml": CHART, "root/templates/app.yaml": APP_TEMPLATE, **WEB}
    config, apps = initialised(undry, make_repo(tmp_path, files))
    assert config["instances"][1] == {"name": "prod", "roots": [{"chart": "root", "valueFiles": ["values-prod.yaml"]}]}
    assert apps == {"dev/web": "ok", "prod/web": "ok"}


def test_a_value_that_picks_a_values_file_makes_instances(undry, tmp_path):
    template = APP_TEMPLATE + "    helm:\n      valueFiles: ['values-{{ .Values.env }}.yaml']\n"
    files = {"root/Chart.yaml": CHART, "root/templates/app.yaml": template, "web/Chart.yaml": CHART}
    config, apps = initialised(undry, make_repo(tmp_path, files | {"web/values-a.yaml": "", "web/values-b.yaml": ""}))
    assert config["instances"][0] == {"name": "a", "roots": [{"chart": "root", "values": {"env": "a"}}]}
    assert apps == {"a/web": "ok", "b/web": "ok"}


def test_overlays_that_reuse_a_name_become_instances(undry, tmp_path):
    files = {"base/app.yaml": application("web", "PLACEHOLDER"), "base/kustomization.yaml": {"resources": ["app.yaml"]}}
    for env in "dev", "prod":
        patch = {"target": {"kind": "Application"}, "patch": f"- {{op: add, path: /spec/source/path, value: {env}}}"}
        files[f"overlays/{env}/kustomization.yaml"] = {"resources": ["../../base"], "patches": [patch]}
        files[f"{env}/map.yaml"] = config_map(env)
    config, apps = initialised(undry, make_repo(tmp_path, files))
    assert config["instances"] == [{"name": env, "roots": [f"overlays/{env}"]} for env in ("dev", "prod")]
    assert apps == {"dev/web": "ok", "prod/web": "ok"}


@pytest.mark.parametrize("remote", ["https://git.example.com/fork/gitops.git", None])
def test_a_fork_or_a_checkout_with_no_remote_learns_its_url(undry, tmp_path, remote):
    config, apps = initialised(undry, make_repo(tmp_path, {"app.yaml": application("web", "web"), **WEB}, url=remote))
    assert (config["urls"], apps) == ([URL], {"default/web": "ok"})


def test_a_sibling_with_the_same_paths_is_only_suggested(undry, tmp_path):
    sibling = "https://git.example.com/acme/other.git"
    repo = make_repo(tmp_path, {"app.yaml": application("web", "web", url=sibling), **WEB})
    config, apps = initialised(undry, repo)
    assert ("urls" in config, apps) == (False, {"default/web": "failed"})
    assert f"#   - {sibling}" in (repo / "undry.yaml").read_text()


def test_the_suggested_cluster_satisfies_the_generator(undry, tmp_path):
    template = application("web-{{name}}", "web")
    generator = {"clusters": {"selector": {"matchLabels": {"tier": "edge"}}}}
    spec = {"generators": [generator], "template": {"metadata": template["metadata"], "spec": template["spec"]}}
    repo = make_repo(
        tmp_path, {"set.yaml": template | {"kind": "ApplicationSet", "metadata": {"name": "s"}, "spec": spec}, **WEB}
    )
    assert "--clusters FILE" in undry("init", cwd=repo).ok().stdout
    before, _, example = (repo / "undry.yaml").read_text().partition("# clusters:")
    repo.write({"undry.yaml": before + "clusters:" + example.replace("\n# ", "\n")})
    assert "1 of 1 apps render" in undry("init", cwd=repo).ok().stdout


def test_the_report_groups_apps_by_what_they_need(undry, tmp_path):
    apps = [application(name, "web", source={"plugin": {"name": "make"}}) for name in "ab"] + [application("c", "web")]
    report = undry("init", cwd=make_repo(tmp_path, {"apps.yaml": apps, **WEB})).ok().stdout
    assert "1 of 3 apps render." in report
    assert report.count("'make' is not defined") == 1
    assert "  - a (apps.yaml:" in report
    assert "  - b (apps.yaml:" in report


def test_suggests_the_version_that_the_repository_installs(undry, tmp_path):
    install = {"resources": ["https://raw.githubusercontent.com/argoproj/argo-cd/v3.1.4/manifests/install.yaml"]}
    repo = make_repo(tmp_path, {"argocd/kustomization.yaml": install})
    assert '# argocdVersion: "3.1"' in undry("init", "--offline", "--dry-run", cwd=repo).ok().stdout
    assert not (repo / "undry.yaml").exists()
    assert initialised(undry, repo, "--argocd-version", "3.5")[0]["argocdVersion"] == "3.5"


def test_only_force_replaces_an_existing_file(undry, tmp_path):
    repo = make_repo(tmp_path, {"undry.yaml": "root: [mine]\n", "app.yaml": application("web", "web"), **WEB})
    assert "did you mean 'roots'" in undry("init", cwd=repo).stderr
    assert (repo / "undry.yaml").read_text() == "root: [mine]\n"
    assert initialised(undry, repo, "--force")[1] == {"default/web": "ok"}


REFERENCE = {"resourceRef": {"kind": "ConfigMap", "name": "edge", "path": ".data.host"}}
ADDITIONS = {"valuesRef": {"name": "shop"}, "parameters": [{"name": "a", "type": "dynamic", **REFERENCE}]}
VALUES = {"apiVersion": "undry.dev/v1alpha1", "kind": "ApplicationValues", "metadata": {"name": "shop"}}


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("config", {"version": 1, "roots": ["a", {"chart": "b"}]}, [{"root": []}, {"version": 2}, {"allowExec": True}]),
        (
            "application",
            application("a", "a", source={"helm": ADDITIONS}, dynamicParameters=[{"name": "b", **REFERENCE}]),
            [application("a", "a", source={"helm": {"valuesFiles": []}}), config_map("a")],
        ),
        ("values", VALUES | {"spec": {"values": {"a": 1}}}, [VALUES | {"spec": {"value": {}}}]),
    ],
)
def test_schemas(undry, name, good, bad):
    validator = jsonschema_rs.validator_for(json.loads(undry("schema", name).ok().stdout))
    validator.validate(good)
    assert not any(map(validator.is_valid, bad))
