"""What a set reports, and what the controller does after generating."""

import copy
import json
import random

import pytest

from tests.appset.cases import URL, application_set, cluster_resources, stock_cases
from tests.appset.typed_cases import CASES
from undry.model.limits import Limits

SET = f"""\
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {{name: fleet}}
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list: {{elements: []}}
    - matrix:
        generators:
          - list:
              elements: [{{env: dev}}, {{env: prod}}]
          - git:
              repoURL: {URL}
              files: [{{path: "{{{{ .env }}}}/*.yaml"}}]
  template:
    metadata:
      name: "{{{{ .env }}}}"
    spec:
      source:
        helm:
          values: |
            env: {{{{ .env }}}}
            size: {{{{ .size }}}}
"""


def listed(elements, name="{{name}}", spec=(), **more):
    template = {"metadata": {"name": name}, "spec": dict(spec)}
    return application_set({"generators": [{"list": {"elements": elements}}], "template": template} | more)


def test_a_failure_names_its_file_line_generator_and_parameters(expand_file):
    expansion = expand_file(SET, {"dev/a.yaml": "size: 1", "prod/a.yaml": "url: https://user:hunter2@example.com"})
    (error,) = expansion.errors
    assert expansion.applications == []
    assert str(error.at) == "set.yaml:24"
    assert 'no entry for key "size"' in error.message
    assert "generator: generators[1].matrix" in error.message
    assert '"env": "prod"' in error.message
    assert "hunter2" not in str(error)


def test_a_bad_file_is_named_with_the_generator_that_read_it(expand_file):
    (error,) = expand_file(SET, {"dev/a.yaml": "size: 1", "prod/a.yaml": "a: 1\nb: c: d"}).errors
    assert str(error.at) == "set.yaml:15"
    assert "prod/a.yaml:2: mapping values" in error.message
    assert 'generators[1].matrix.generators[1].git\n  parameters: {"env": "prod"}' in error.message


def test_new_git_file_globbing_stops_a_star_at_a_slash(expand_file):
    files = {"dev/a.yaml": "size: 1", "prod/deep/a.yaml": "size: 2"}
    assert len(expand_file(SET, files).applications) == 2
    config = {"urls": [URL], "generators": {"newGitFileGlobbing": True}}
    assert len(expand_file(SET, files | {"undry.yaml": config}).applications) == 1


def test_a_duplicate_name_excludes_every_bearer_and_no_other(expanded):
    expansion = expanded(listed([{"name": "b", "n": "1"}, {"name": "a"}, {"name": "b", "n": "2"}, {"name": ""}]))
    assert [one.document["metadata"]["name"] for one in expansion.applications] == ["a"]
    nameless, duplicate = map(str, expansion.errors)
    assert "has no name" in nameless
    assert '"n": "1"' in duplicate
    assert '"n": "2"' in duplicate


def test_a_destination_with_name_and_server_is_excluded(expanded):
    spec = {"destination": {"name": "{{cluster}}", "server": "s"}}
    expansion = expanded(listed([{"name": "a", "cluster": "c"}, {"name": "b", "cluster": ""}], spec=spec))
    assert (len(expansion.applications), len(expansion.errors)) == (1, 1)


def test_applications_are_normalized_as_the_controller_does(expanded):
    empty = {"repoURL": "r", "helm": {}, "kustomize": {"forceCommonLabels": True}, "directory": {"recurse": False}}
    (one,) = expanded(listed([{"name": "a"}], spec={"syncPolicy": {}, "source": empty})).applications
    assert one.document["spec"].keys() == {"project", "source", "destination"}
    assert (one.document["spec"]["project"], one.document["spec"]["source"]) == ("default", {"repoURL": "r"})


def test_a_cluster_generator_says_when_no_clusters_are_known(expand_file):
    cases = stock_cases()
    everything = expand_file(json.dumps(cases["clusters/all-go"]))
    assert [one.parameters["name"] for one in everything.applications] == ["in-cluster"]
    assert "--clusters" in everything.warnings[0].hint
    (error,) = expand_file(json.dumps(cases["clusters/labels"])).errors
    assert "no clusters are known" in error.message


def test_credentials_in_a_clusters_annotation_are_no_parameter(expand_file):
    secret = cluster_resources()[0]
    secret["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] = "bearerToken: hunter2"
    expansion = expand_file(json.dumps(stock_cases()["clusters/all-go"]), resources=[secret])
    assert len(expansion.applications) == 2
    assert "hunter2" not in repr(expansion)


@pytest.mark.parametrize(
    ("case", "warning"),
    [
        ("clusters/no-match", "yield no Applications"),
        ("git/directories-double-star-is-not-recursive", "`**` matches one folder"),
        ("git/directories-classes", "malformed pattern"),
        ("git/directories-suppress-files", "ignores files beside directories"),
        ("combined/matrix-ignores-child-template", "ignores the template of a child"),
        ("combined/merge-dotted-key-go-fails", "looked up as one key"),
        ("rendering/flat-tags", "{{unknown}} names no string parameter"),
        ("rendering/flat-tags", "set goTemplate: true"),
        ("rendering/patch-keeps-project-and-namespace", "change spec.project"),
        ("rendering/patch-unknown-field", "unknown field spec.unknown"),
    ],
)
def test_what_argocd_ignores_in_silence_gets_a_warning(expanded, case, warning):
    assert warning in "\n".join(map(str, expanded(stock_cases()[case]).warnings))


def test_tags_for_other_tools_get_no_warning_but_misspelled_fields_do(expanded):
    values = "a: '{{ .Values.a }} {{ $labels.pod }} {{ end }} {{ include \"a\" . }}'"
    assert expanded(listed([{"name": "a"}], spec={"source": {"helm": {"values": values}}})).warnings == []
    expansion = expanded(listed([{"name": "a"}], spec={"source": {"repoUrl": "r"}}, gotemplate=True))
    assert [one.hint for one in expansion.warnings] == ["did you mean 'goTemplate'?", "did you mean 'repoURL'?"]


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("{{ range until 2000 }}{{ end }}", "template-steps"),
        ('{{ repeat 2000 "a" }}', "template-bytes"),
        ('{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}', "template-depth"),
    ],
)
def test_a_template_is_boxed(expand_file, name, limit):
    text = json.dumps(listed([{"name": "a"}], name, goTemplate=True))
    (error,) = expand_file(text, limits=Limits(template_steps=1000, template_bytes=1000, template_depth=10)).errors
    assert f"--limit {limit}=" in error.hint


def test_a_matrix_is_boxed(expand_file):
    children = [{"list": {"elements": [{key: str(number)} for number in range(20)]}} for key in "ab"]
    document = listed([], "{{a}}-{{b}}", generators=[{"matrix": {"generators": children}}])
    assert "--limit apps=" in expand_file(json.dumps(document), limits=Limits(apps=399)).errors[0].hint
    assert len(expand_file(json.dumps(document), limits=Limits(apps=400)).applications) == 400


def test_randomness_in_a_generator_marks_its_apps(expanded):
    generators = [{"clusters": {"values": {"a": "{{ uuidv4 }}"}}}, {"list": {"elements": [{"nameNormalized": "z"}]}}]
    expansion = expanded(listed([], "{{ .nameNormalized }}", goTemplate=True, generators=generators))
    assert [one.impure for one in expansion.applications] == [True, True, True, True, False]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_malformed_set_is_reported_and_never_raises_or_is_changed(expanded):
    outside = {"tokenRef": {}, "api": "", "labels": ["a"], "owner": "a", "repo": "b"}
    others = [
        {"pullRequest": {"github": outside, "filters": [{"titleMatch": "a"}]}},
        {"scmProvider": {"gitea": outside}},
    ]
    documents = [*stock_cases().values(), *(document for document, _ in CASES.values())]
    documents += [listed([], generators=[one]) for one in (*others, {"plugin": {"configMapRef": {"name": "a"}}})] * 10
    chance, failures = random.Random(4), 0
    for document in documents * 8:
        document = json.loads(json.dumps(document))
        holder, key = chance.choice(list(places(document)))
        holder[key] = chance.choice(
            [None, "", "text", "{{", "${{ . }}", "{{ . }}", 0, 1.5, True, [], [None], [1], {}, {"a": {}}]
        )
        before = copy.deepcopy(document)
        failures += bool(expanded(document).errors)
        assert document == before
    assert failures > len(documents)


def test_a_whole_set_is_boxed(expand_file):
    text = json.dumps(listed([{"n": n} for n in range(9)], '{{ repeat 500 "a" }}{{ .n }}', goTemplate=True))
    assert "--limit output-bytes=" in expand_file(text, limits=Limits(output_bytes=3000)).errors[0].hint


@pytest.mark.parametrize(
    ("version", "typed", "outer", "wanted"),
    [
        ("3.4", False, "x", {"outer": "<no value>", "own": "in-cluster", "both": "<no value> in-cluster"}),
        ("3.5", False, "x", {"outer": "x", "own": "in-cluster", "both": "<no value> in-cluster"}),
        ("3.5", True, "{{ 1 }}", {"outer": "{{ 1 }}", "own": "in-cluster", "both": "{{ 1 }} in-cluster"}),
    ],
)
def test_values_in_a_matrix_see_the_first_generator_since_3_5(expand_file, version, typed, outer, wanted):
    values = {"outer": "{{ .a }}", "own": "{{ .name }}", "both": "{{ .a }} {{ .name }}"}
    children = [{"list": {"elements": [{"a": outer}]}}, {"clusters": {"values": values}}]
    document = listed([], "x", goTemplate=True, generators=[{"matrix": {"generators": children}}])
    document["metadata"]["annotations"] = {"undry.dev/expressions": json.dumps(typed)}
    (generated,) = expand_file(json.dumps(document), argocd_version=version).applications
    assert generated.parameters["values"] == wanted
