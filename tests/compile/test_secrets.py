"""A looked-up Secret value reaches the rendered objects, and nothing else."""

import base64

import pytest

from tests.compile.scenes import apps_of, dynamic, helm_app, project, ref
from tests.support.documents import application, config_map
from tests.support.programs import program
from tests.support.repos import URL, Executable, write_files

MARK = "m4rked"
VALUE = f"{MARK}$pass,{MARK}'word"
PASSWORD = ref(".data.password", "Secret", "db", namespace="vault")
DECLARED = {"dynamicParameters": [dynamic("password", PASSWORD)]}
TEMPLATE = """
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: uses}
    data:
      plain: {{ .Values.password | toJson }}
      url: {{ .Values.url | toJson }}
      encoded: {{ .Values.password | b64enc }}
"""
FILES = {
    "chart/templates/echo.yaml": TEMPLATE,
    "overlay/page.yaml": config_map("page", password="$ENV_PASSWORD"),
    "jsonnet/b.jsonnet": "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'a'}, data: {p: std.extVar('p')}}",
    "project.yaml": project(namespaceReadOnlyAllowlist=[{"kind": "Secret", "name": "db"}, {"kind": "ConfigMap"}]),
}
HELM = helm_app(
    "helm",
    DECLARED,
    values="replicas: 1",
    dynamicParameters=[dynamic("password", PASSWORD), dynamic("zone", ref(".data.zone"))],
    parameters=[{"name": "url", "value": "db://u:$ENV_PASSWORD@host"}],
)
JSONNET = {"directory": {"jsonnet": {"extVars": [dynamic("p", PASSWORD, type="dynamic")]}}}
CHILDREN = [
    HELM,
    application("overlay", "overlay", source={"substitute": True}, **DECLARED),
    application("jsonnet", "jsonnet", source=JSONNET),
]


@pytest.fixture
def secret(cluster):
    data = {"password": base64.b64encode(VALUE.encode()).decode()}
    db = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", "namespace": "vault"}, "data": data}
    return cluster(db, config_map("edge", zone="eu"))


def assert_hidden(text):
    assert MARK not in text and base64.b64encode(MARK.encode()).decode() not in text


def test_it_is_absent_from_the_lock_the_cache_diffs_logs_and_process_arguments(undry, repo, secret, tmp_path):
    write_files(
        tmp_path, {"helm": Executable(f'#!/bin/sh\necho "$@" >> {tmp_path}/arguments\nexec {program("helm")} "$@"')}
    )
    options = (*secret, "-v", "--helm", tmp_path / "helm", "--cache-secrets")
    repo.commit(FILES | {"root.yaml": application("root", "apps"), "apps/keep.yaml": config_map("keep")})
    repo.write({"apps/children.yaml": CHILDREN})

    rendered = undry("render", "-o", "json", *options).ok()
    apps = apps_of(rendered)
    assert apps["helm"]["objects"][0]["data"]["url"] == f"db://u:{VALUE}@host"
    assert [next(iter(apps[name]["objects"][0]["data"].values())) for name in ("overlay", "jsonnet")] == [VALUE] * 2
    assert_hidden(rendered.stderr)

    commands = [("lock",), ("apps", "-o", "json"), ("check", "--offline"), ("compile", "apps/children.yaml")]
    commands += [("diff", "-o", form) for form in ("text", "json", "markdown", "html")]
    results = [undry(*command, *options) for command in commands]
    assert "--allow-secrets" in results[3].stderr and "uses" in results[4].stdout
    repo.write({"chart/templates/fail.yaml": '{{ fail (printf "bad password %s %q" .Values.password .Values.url) }}'})
    results += [undry(command, *options) for command in ("render", "diff")]
    assert "bad password" in results[-2].stderr
    for result in results:
        assert_hidden(result.stdout.partition("# App:")[0] + result.stderr)

    assert "eu" in (repo / "undry.lock").read_text()
    for file in repo / "undry.lock", tmp_path / "arguments", *undry.home.rglob("*"):
        if file.is_file():
            assert_hidden(file.read_text(errors="replace"))


@pytest.mark.parametrize("hydrated", ["helm", "root"])
def test_hydrating_it_needs_consent_also_inside_a_child(undry, repo, secret, tmp_path, hydrated):
    rules = [{"selector": {"names": [hydrated]}, "branch": "env", "path": "out"}]
    files = {"undry.yaml": {"hydrate": {"rules": rules}}, "root.yaml": application("root", "apps"), "apps/a.yaml": HELM}
    repo.commit(FILES | files)
    remote = repo.bare(tmp_path / "remote.git")
    command = ("hydrate", "--push", "--repo-map", f"{URL}={remote}", *secret)
    refused = undry(*command)
    assert refused.code == 2 and "--allow-secrets" in refused.stderr
    assert "refs/heads/env" not in remote.refs()
    allowed = undry(*command, "--allow-secrets").ok()
    assert MARK in remote.read("env", "out/manifest.yaml")
    assert_hidden(refused.stdout + refused.stderr + allowed.stdout + allowed.stderr)
    assert_hidden(remote.git("log", "env"))


def test_it_is_refused_where_it_would_be_a_process_argument(undry, repo, secret):
    labels = {"kustomize": {"commonLabels": {"p": "$ENV_PASSWORD"}}}
    repo.write(FILES | {"app.yaml": application("a", "overlay", source=labels, **DECLARED)})
    assert "a Secret's value cannot be used in this field" in undry("render", *secret).stderr
