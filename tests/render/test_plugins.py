import json
import sys

import pytest

from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.rendering import data, failure
from tests.support.repos import Executable, make_repo, write_files

PRINT_ENVIRONMENT = """
import json, os
print(json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "env"}, "data": dict(os.environ)}))
"""


def shell(script):
    return {"command": ["sh", "-c"], "args": [script]}


def prints(name):
    return shell(f"echo '{json.dumps(config_map(name))}'")


def plugin(name="make", **spec):
    spec = {"generate": prints(name)} | spec
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ConfigManagementPlugin",
        "metadata": {"name": name},
        "spec": spec,
    }


BLOCK = {
    "env": [{"name": "WHO", "value": "$ARGOCD_APP_NAME on $KUBE_VERSION costs $$5"}],
    "parameters": [
        {"name": "plain-text", "string": "$ARGOCD_APP_NAME <b>"},
        {"name": "list", "array": ["a", "b"]},
        {"name": "table", "map": {"z": "1", "a.b": "2"}},
    ],
}


def plugin_repo(tmp_path, *plugins, files=None, **source):
    maps = {
        f"argocd/{n}.yaml": config_map(f"cmp-{n}", **{"plugin.yaml": json.dumps(it)}) for n, it in enumerate(plugins)
    }
    own = {"app.yaml": application("shop", "shop", source=source), "shop/plain.yaml": config_map("plain")}
    return make_repo(tmp_path / "repo", own | maps | (files or {}))


def test_gets_argo_cds_environment_and_none_of_the_callers(undry, tmp_path):
    generate = {"command": [sys.executable, "-c", PRINT_ENVIRONMENT]}
    repo = plugin_repo(tmp_path, plugin(version="v2", generate=generate), plugin=BLOCK | {"name": "make-v2"})
    options = ("--allow-exec", "--kube-version", "v1.33.1-eks", "--api-versions", "v1/Pod,a/v1")
    env = data(undry, repo, *options, env={"GITHUB_TOKEN": "the-callers"})["env"]
    assert {
        "ARGOCD_APP_NAME": "shop",
        "ARGOCD_APP_REVISION": repo.sha(),
        "ARGOCD_ENV_WHO": "shop on 1.33.1 costs $5",
        "KUBE_API_VERSIONS": "a/v1,v1/Pod",
        "PARAM_PLAIN_TEXT": "$ARGOCD_APP_NAME <b>",
        "PARAM_LIST_1": "b",
        "PARAM_TABLE_A_B": "2",
        "ARGOCD_APP_PARAMETERS": '[{"name":"plain-text","string":"$ARGOCD_APP_NAME \\u003cb\\u003e"},'
        '{"array":["a","b"],"name":"list"},{"map":{"a.b":"2","z":"1"},"name":"table"}]',
    }.items() <= env.items()
    assert "GITHUB_TOKEN" not in env
    assert env["HOME"] != str(undry.home)


def test_init_then_generate_run_in_a_copy_of_the_whole_repository(undry, tmp_path):
    spec = {"init": shell("echo ignored; cp ../shared.txt made.yaml; rm plain.yaml"), "generate": shell("cat *.yaml")}
    repo = plugin_repo(tmp_path, plugin(**spec), files={"shared.txt": config_map("shared")}, plugin={"name": "make"})
    assert list(data(undry, repo, "--allow-exec")) == ["shared"]
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "rule",
    [
        {"fileName": "./deep/*/mark.*"},
        {"find": {"glob": "**/mark.txt"}},
        {"find": shell("find . -name mark.txt")},
    ],
)
def test_a_discovered_plugin_beats_the_directory_and_needs_allow_exec(undry, tmp_path, rule):
    repo = plugin_repo(tmp_path, plugin(discover=rule))
    assert list(data(undry, repo, "--allow-exec")) == ["plain"]
    repo.write({"shop/deep/er/mark.txt": ""})
    assert list(data(undry, repo, "--allow-exec")) == ["make"]
    assert "--allow-exec" in failure(undry, repo)


def test_nothing_runs_without_allow_exec(undry, tmp_path):
    touch = shell(f"touch {tmp_path}/ran")
    repo = plugin_repo(tmp_path, plugin(discover={"find": touch}, init=touch, generate=touch))
    assert "runs a command to decide" in failure(undry, repo)
    assert not (tmp_path / "ran").exists()


def test_the_first_by_name_wins_and_one_with_no_rule_is_never_discovered(undry, tmp_path):
    claims = {"discover": {"fileName": "*.yaml"}}
    repo = plugin_repo(tmp_path, plugin("z", **claims), plugin("b", **claims), plugin("a"), plugin={})
    assert list(data(undry, repo, "--allow-exec")) == ["b"]


def test_an_explicit_type_skips_discovery(undry, tmp_path):
    repo = plugin_repo(tmp_path, plugin(discover={"fileName": "*.yaml"}), directory={"recurse": True})
    assert list(data(undry, repo)) == ["plain"]


def test_a_named_plugin_must_pass_its_rule(undry, tmp_path):
    repo = plugin_repo(tmp_path, plugin(discover={"fileName": "absent"}), plugin={"name": "make"})
    assert "does not support this source" in failure(undry, repo, "--allow-exec")


def test_the_caller_can_define_a_plugin_and_it_finds_helm(undry, tmp_path):
    repo = plugin_repo(tmp_path, files=chart_files("web", folder="shop"), plugin={"name": "make"})
    assert "'make' is not defined" in failure(undry, repo, "--allow-exec")
    write_files(tmp_path, {"plugin.yaml": plugin(generate={"command": ["helm", "template", "."]})})
    assert list(data(undry, repo, "--allow-exec", "--plugin", tmp_path / "plugin.yaml")) == ["web"]


@pytest.mark.parametrize("preserve", [True, False])
def test_scripts_are_executable_only_with_preserve_file_mode(undry, tmp_path, preserve):
    script = {"shop/make.sh": Executable(f"#!/bin/sh\n{prints('script')['args'][0]}\n")}
    defined = plugin(generate=shell("./make.sh"), preserveFileMode=preserve)
    repo = plugin_repo(tmp_path, defined, files=script, plugin={"name": "make"})
    if preserve:
        assert list(data(undry, repo, "--allow-exec")) == ["script"]
    else:
        assert "Permission denied" in failure(undry, repo, "--allow-exec")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [("echo broken >&2; exit 3", "failed: broken"), ("echo 'a: b'", "bad document"), ("sleep 600", "render-seconds")],
)
def test_a_plugin_that_goes_wrong_fails_the_app(undry, tmp_path, script, complaint):
    repo = plugin_repo(tmp_path, plugin(generate=shell(script)), plugin={"name": "make"})
    limit = ("--limit", "render-seconds=1") if "sleep" in script else ()
    assert complaint in failure(undry, repo, "--allow-exec", *limit)
