"""The plugin generator, and results from a file."""

import json

import pytest

from tests.appset import services
from tests.appset.cases import application_set
from tests.support.forges.server import serve
from tests.support.labs import unique

PULLS = "- {number: 7, branch: Fix_It, head_sha: 0123456789abcdef, labels: [a]}\n- {number: 8, branch: other}"
BITBUCKET = {"pullRequest": {"bitbucket": {"owner": "acme", "repo": "shop"}, "filters": [{"branchMatch": "^Fix"}]}}


def set_of(generator, name, go=False, note=""):
    metadata = {"name": name, "annotations": {"note": note}}
    return application_set({"goTemplate": go, "generators": [generator], "template": {"metadata": metadata}})


def names(expansion):
    assert expansion.errors == []
    return [generated.document["metadata"]["name"] for generated in expansion.applications]


def plugin_config(name, url):
    metadata = {"name": name, "namespace": "argocd", "labels": {"app.kubernetes.io/part-of": "argocd"}}
    head = {"apiVersion": "v1", "metadata": metadata}
    return [
        head | {"kind": "ConfigMap", "data": {"baseUrl": url, "token": f"${name}:token"}},
        head | {"kind": "Secret", "stringData": {"token": "plugin-token"}},
    ]


@pytest.mark.parametrize(
    ("go", "note"),
    [
        (
            False,
            "{{size}} {{nested.on}} {{nested.list.0}} {{values.v}} "
            "{{generator.input.parameters.a}} {{asked.input.parameters.b.0}}",
        ),
        (True, "{{ toJson . }} {{ .size }}"),
        (True, "{{ .generator.input.parameters.a }} {{ .generator.input.parameters.b | toYaml }}"),
    ],
)
def test_a_plugin_gives_what_it_gives_argocd(expand_file, lab, monkeypatch, go, note):
    name, tag = unique(), "{{ .name }}" if go else "{{name}}"
    body = {"configMapRef": {"name": name}, "input": {"parameters": {"a": "text", "b": [1]}}, "values": {"v": tag}}
    document = set_of({"plugin": body}, tag, go, note)
    monkeypatch.setenv("PLUGIN_TOKEN", "plugin-token")
    with serve(services.plugin) as service:
        resources = plugin_config(name, service.url)
        lab.apply(*resources)
        expansion = expand_file(json.dumps(document), resources=resources, tokens=(f"{service.url}=PLUGIN_TOKEN",))
        assert [generated.document for generated in expansion.applications] == lab.generate(document)
    ours, theirs = service.requests
    assert ours.body == theirs.body


def test_a_plugin_is_not_called_with_a_token_from_the_repository(expand_file):
    with serve(services.plugin) as service:
        document = set_of({"plugin": {"configMapRef": {"name": "p"}}}, "{{name}}")
        (error,) = expand_file(json.dumps(document), resources=plugin_config("p", service.url)).errors
    assert f"--token {service.url}=VARIABLE" in error.hint
    assert service.requests == []


@pytest.mark.parametrize(
    ("generator", "results", "note", "wanted"),
    [
        (BITBUCKET, PULLS, "{{number}}-{{branch_slug}}-{{head_short_sha}}", "7-fix-it-01234567"),
        (
            {"scmProvider": {"azureDevOps": {}, "filters": [{"labelMatch": "^a$"}], "values": {"v": "{{repository}}"}}},
            "[{repository: shop, branch: Main, labels: [a, b]}, {repository: docs, labels: b}]",
            "{{values.v}}-{{branchNormalized}}-{{labels}}",
            "shop-main-a,b",
        ),
        ({"plugin": {"configMapRef": {"name": "p"}}}, '[{"a": {"b": 1}}]', "app-{{a.b}}", "app-1"),
        (
            {"clusterDecisionResource": {"configMapRef": "c", "name": "n"}},
            "[{name: in-cluster}]",
            "{{server}}",
            "https://kubernetes.default.svc",
        ),
    ],
)
def test_results_come_from_the_file_that_the_error_asks_for(expand_file, tmp_path, generator, results, note, wanted):
    def notes(expansion):
        assert names(expansion) == ["app"]
        return [generated.document["metadata"]["annotations"]["note"] for generated in expansion.applications]

    text, (kind,) = json.dumps(set_of(generator, "app", note=note)), generator
    (error,) = expand_file(text, offline=True).errors
    assert f"--generator-results fleet:{kind}=FILE" in error.hint
    (tmp_path / "results.yaml").write_text(results)
    assert notes(expand_file(text, generator_results=(f"fleet:{kind}={tmp_path}/results.yaml",))) == [wanted]
    config = {"generators": {"results": [{"applicationSet": "fl*", "generator": kind, "file": "ci/results.yaml"}]}}
    assert notes(expand_file(text, {"undry.yaml": config, "ci/results.yaml": results})) == [wanted]


def test_each_use_in_a_matrix_can_have_its_own_file(expand_file):
    pulls = {"pullRequest": {"github": {"owner": "acme", "repo": "{{repo}}"}}}
    matrix = {"matrix": {"generators": [{"list": {"elements": [{"repo": "a"}, {"repo": "b"}]}}, pulls]}}
    results = [{"applicationSet": "fleet", "match": {"github": {"repo": repo}}, "file": repo} for repo in "ab"]
    files = {"undry.yaml": {"generators": {"results": results}}, "a": "[{number: 1}]", "b": "[{number: 2}]"}
    assert names(expand_file(json.dumps(set_of(matrix, "{{repo}}{{number}}")), files, offline=True)) == ["a1", "b2"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("results.yaml", "", "expected a list of parameter maps"),
        ("results.yaml", "- a: [", "results.yaml:1"),
        ("absent.yaml", "[]", "does not exist"),
        ("../results.yaml", "[]", "outside the repository"),
    ],
)
def test_a_bad_results_file_is_an_error(expand_file, file, content, message):
    files = {
        "undry.yaml": {"generators": {"results": [{"applicationSet": "*", "file": file}]}},
        "results.yaml": content,
    }
    (error,) = expand_file(json.dumps(set_of(BITBUCKET, "x")), files).errors
    assert message in error.message
