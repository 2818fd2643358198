"""Who decides what, row by row of the table in SECURITY.md. Each test lets the repository try to decide instead."""

import json
import shutil

import pytest

from tests.support.charts import chart_files, publish, repository_secret
from tests.support.documents import application, config_map
from tests.support.repos import Symlink, make_repo
from tests.support.web import basic, serve_folder
from tests.system.safety.inputs import app, helm, kustomize

TOKEN = "the-callers-own-token"


def settings(**data):
    return {"argocd-cm.yaml": config_map("argocd-cm", **data), "undry.yaml": {"settings": ["argocd-cm.yaml"]}}


def run(undry, tmp_path, files, *args):
    return undry(*args, cwd=make_repo(tmp_path / "repo", files))


# What can run code or reach out comes from the caller alone.


@pytest.mark.parametrize(
    "config",
    [
        {"allowExec": True},
        {"allowRepo": ["*"]},
        {"helm": "./run"},
        {"tools": {"helm": "./run"}},
        {"tools": {"helm": "../../../run"}},
        {"repoMap": {"https://git.example.com/a": "/"}},
        {"token": ["git.example.com=HOME"]},
        {"limits": {"apps": 1}},
        {"check": {"scanners": ["./run"]}},
    ],
    ids=json.dumps,
)
def test_undry_yaml_has_no_say_in_what_runs(undry, tmp_path, outside, config):
    result = run(undry, tmp_path, helm({"undry.yaml": config, "run": outside.script}), "render", "--offline")
    outside.require_untouched(result)
    assert result.code == 2


def exec_plugin(script):
    function = {"config.kubernetes.io/function": "exec: {path: ./run}"}
    plugin = {"apiVersion": "example.com/v1", "kind": "Run", "metadata": {"name": "run", "annotations": function}}
    options = {"kustomize.buildOptions": "--enable-alpha-plugins --enable-exec"}
    return kustomize({"src/plugin.yaml": plugin, "src/run": script} | settings(**options), generators=["plugin.yaml"])


def management_plugin(script):
    spec = {"discover": {"find": {"command": ["sh", "run"]}}, "generate": {"command": ["sh", "run"]}}
    plugin = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "run"}}
    return app() | {
        "plugin.yaml": plugin | {"spec": spec},
        "src/run": script,
        "undry.yaml": {"settings": ["plugin.yaml"]},
    }


@pytest.mark.parametrize("files", [exec_plugin, management_plugin])
def test_only_the_callers_flag_lets_a_plugin_run(undry, tmp_path, outside, files):
    repo = make_repo(tmp_path / "repo", files(outside.script) | {".env": "UNDRY_ALLOW_EXEC=1"})
    refused = undry("render", "--offline", cwd=repo)
    outside.require_untouched(refused)
    assert "--allow-exec" in refused.stderr
    undry("render", "--offline", "--allow-exec", cwd=repo)
    assert (outside.path / "ran").exists()


@pytest.mark.parametrize(
    "data",
    [
        {"kustomize.buildOptions": "--enable-helm --helm-command {run}"},
        {"kustomize.buildOptions": "--enable-helm --helm_command={run}"},
        {"kustomize.buildOptions": "--enable-helm --reorder=none\n--helm-command\t{run}"},
        {"kustomize.buildOptions": "--enable-helm -o {run}.yaml"},
        {"kustomize.path.v5.8.1": "{run}", "kustomize.buildOptions.v5.8.1": "--enable-helm --helm-command {run}"},
    ],
)
def test_argo_cds_settings_name_no_program_and_no_output(undry, tmp_path, outside, data):
    data = {key: value.format(run=outside.path / "run") for key, value in data.items()}
    version = {"version": "v5.8.1"} if "kustomize.path.v5.8.1" in data else None
    files = chart_files("web", folder="src/charts/web") | settings(**data)
    files = kustomize(files, version, resources=[], helmCharts=[{"name": "web", "releaseName": "web"}])
    result = run(undry, tmp_path, files, "render", "--offline")
    outside.require_untouched(result)
    assert version or "colour: grey" in result.ok().stdout


def test_no_program_or_module_is_taken_from_the_checkout(undry, tmp_path, outside):
    module = f"open('{outside.path}/ran', 'w')"
    files = dict.fromkeys(("helm", "kustomize", "git", "src/helm", "src/git"), outside.script)
    files |= dict.fromkeys(("json.py", "_gojsonnet.py", "calc/json.py"), module)
    files |= {"calc.yaml": application("calc", "calc"), "calc/main.jsonnet": json.dumps(config_map("sum"))}
    repo = make_repo(tmp_path / "repo", helm(files))
    result = undry("render", "--offline", cwd=repo, env={"PATH": f".::{undry.env['PATH']}", "PYTHONSAFEPATH": "1"})
    outside.require_untouched(result.ok())


@pytest.mark.parametrize("linked", [False, True])
def test_a_cache_cannot_arrive_through_git(undry, tmp_path, outside, linked):
    planted = {"tools/helm-3.19.4/ready": "", "tools/helm-3.19.4/bin/helm": outside.script}
    files = {f"{'other' if linked else '.cache'}/undry/{name}": content for name, content in planted.items()}
    files |= {".cache": Symlink("other")} if linked else {}
    result = run(undry, tmp_path, helm(files), "render", "--offline", "--cache-dir", ".cache/undry")
    outside.require_untouched(result)
    assert result.code == 2 and "git tracks files in the cache" in result.stderr


def reaching_for(url):
    """Apps that each ask for `url` in another way."""
    dependency = {"name": "web", "version": "1.0.0", "repository": url}
    files = chart_files("dependency", folder="dependency", dependencies=[dependency]) | chart_files("a", folder="plain")
    files |= chart_files("schema", folder="schema") | {"schema/values.schema.json": {"$ref": f"{url}/schema.json"}}
    files |= {
        "base/kustomization.yaml": {"resources": [f"{url}/acme/base.git//web?ref=main"]},
        "file/kustomization.yaml": {"resources": [f"{url}/map.yaml"]},
        "pulled/kustomization.yaml": {"helmCharts": [{"name": "web", "version": "1.0.0", "repo": url}]},
    }
    apps = [application(name, name) for name in ("dependency", "schema", "base", "file", "pulled")] + [
        application("git", ".", url=f"{url}/acme/other.git"),
        application("chart", "", url=url, source={"chart": "web", "targetRevision": "1.0.0"}),
        application("registry", "", url=f"{url.partition('://')[2]}/a", source={"chart": "web", "targetRevision": "1"}),
        application("artifact", ".", url=url.replace("http", "oci") + "/a", source={"targetRevision": "1"}),
        application("values", "plain", source={"helm": {"valueFiles": [f"{url}/values.yaml"]}}),
    ]
    generators = {
        "git": {"repoURL": f"{url}/acme/sets.git", "revision": "HEAD", "directories": [{"path": "*"}]},
        "scmProvider": {"gitea": {"api": url, "owner": "acme"}},
        "pullRequest": {"github": {"api": url, "owner": "acme", "repo": "web"}},
        "plugin": {"configMapRef": {"name": "generator"}},
    }
    for name, generator in generators.items():
        spec = {"generators": [{name: generator}], "template": {"metadata": {"name": "a"}, "spec": apps[0]["spec"]}}
        apps.append(application(name.lower()) | {"kind": "ApplicationSet", "spec": spec})
    apps.append(config_map("generator", baseUrl=url, token="$GITHUB_TOKEN"))
    return files | {"apps.yaml": apps} | settings(**{"kustomize.buildOptions": "--enable-helm"})


@pytest.mark.parametrize("option", ["--offline", "--allow-repo=https://git.example.com/*"])
def test_the_caller_decides_which_servers_are_asked(undry, tmp_path, site, option):
    repo = make_repo(tmp_path / "repo", reaching_for(site.url))
    result = undry("render", option, cwd=repo)
    assert (site.requests, result.code) == ([], 2), result.stderr
    assert "internal error" not in result.stderr


def test_a_token_goes_only_to_the_host_that_the_caller_named(undry, tmp_path, site):
    with serve_folder(tmp_path / "trusted") as trusted:
        publish(trusted.folder, "web-1.0.0")
        chart = {"chart": "web", "targetRevision": "1.0.0"}
        files = reaching_for(site.url) | {
            "trusted.yaml": application("trusted", "", url=trusted.url, source=chart),
            "disguised.yaml": application("disguised", "", url=f"http://{trusted.host}@{site.host}", source=chart),
            "login.yaml": repository_secret(site.url, username="a", password="$MINE"),
        }
        env = dict.fromkeys(("MINE", "GITHUB_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"), TOKEN)
        result = undry("render", "--token", f"{trusted.host}=MINE", cwd=make_repo(tmp_path / "repo", files), env=env)
    [sent] = {authorization for _, authorization in trusted.requests}
    disguise = basic(*trusted.host.split(":"))
    assert sent and {authorization for _, authorization in site.requests} - {disguise} == {None}
    assert len(set(site.paths)) >= 7 and TOKEN not in result.stdout + result.stderr


def test_helm_sees_none_of_the_callers_variables(undry, tmp_path):
    undry.env["GITHUB_TOKEN"] = "abc"
    files = helm(
        {"src/templates/map.yaml": config_map("{{ .Release.Name }}")}, releaseName='x{{ env "GITHUB_TOKEN" }}y'
    )
    assert "name: xy" in run(undry, tmp_path, files, "render", "--offline").ok().stdout


# What judges a change comes from the base.


def test_a_change_cannot_hide_itself_from_diff(undry, tmp_path):
    project = application("default") | {"kind": "AppProject", "spec": {"sourceRepos": []}}
    repo = make_repo(tmp_path / "repo", helm(settings() | {"project.yaml": project}))
    hiding = {"settings": ["argocd-cm.yaml"], "diff": {"ignore": [{"jsonPointers": ["/**"]}]}}
    repo.write(settings(**{"exec.enabled": "true"}) | {"src/values.yaml": "colour: teal", "undry.yaml": hiding})
    repo.write({"project.yaml": project | {"spec": {"sourceRepos": ["*"]}}})
    report = undry("diff", "--offline", "-o", "json", cwd=repo).json()
    assert "teal" in report["apps"][0]["resources"][0]["diff"]
    assert {risk["rule"] for risk in report["risks"]} == {"rules-edited", "project-edited", "settings-edited"}


@pytest.mark.parametrize("config", [{"check": {"rules": {"schema": "off"}}}, {"check": {"ignore": [{"rule": "*"}]}}])
def test_a_change_cannot_excuse_itself_from_check(undry, tmp_path, schema_cache, config):
    shutil.copytree(schema_cache, undry.cache / "schemas")
    repo = make_repo(tmp_path / "repo", app() | {"src/map.yaml": config_map("web")})
    repo.write({"src/map.yaml": config_map("web") | {"data": []}, "undry.yaml": config})
    assert undry("check", "--offline", cwd=repo).code == 0
    assert undry("check", "--offline", "--changed", cwd=repo).code == 1


# Everything else comes from the revision being rendered.


def test_a_revision_is_rendered_with_its_own_configuration(undry, tmp_path):
    apps = {f"{name}.yaml": application(name, "src") for name in ("old", "new")}
    repo = make_repo(tmp_path / "repo", helm(apps | {"undry.yaml": {"roots": ["old.yaml"]}}))
    repo.write({"undry.yaml": {"roots": ["new.yaml"]}, "src/values.yaml": "colour: teal"})
    for options, name, colour in ([], "new", "teal"), (["--rev", "HEAD"], "old", "grey"):
        [rendered] = undry("render", "--offline", "-o", "json", *options, cwd=repo).json()["apps"]
        assert rendered["name"] == name and colour in rendered["objects"][0]["data"]["all"]
