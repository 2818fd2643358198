"""A parameter never leaves its field, whatever it holds. UNDRY_TEST_STRINGS sets the size of the campaign."""

import os
import random

import pytest

from tests.appset.cases import application_set
from tests.appset.typed_cases import ESCAPE, expression_set, untyped_set

COUNT = int(os.environ.get("UNDRY_TEST_STRINGS", "1500"))
FRAGMENTS = [
    *"'\"\\\n\r\t #:-?,[]{}&*!|>%@`~=\0\x1b\x7f\x85\xa0\u2028\u2029\ufeff\ue000\U000f0000\U000f0001😀é",
    *("\n    chart: other", "\n---\n", "\n...\n", "\nspec:\n  project: other\n", ": ", " #", "- ", "<<", "''", "\\n"),
    *("{{ .name }}", "{{name}}", "${{ .name }}", "}}", "{{", "true", "null", "1e3", "0755", "!!binary ", "*a", "&a "),
    *("\U000f0000v1\U000f0000", "\U000f0000e1\U000f0000: \U000f0000", "$patch", "a", "    "),
]
UNTYPED = """
    source:
      repoURL: r
      helm:
        valuesObject:
          plain: {{ .x }}
          inside: a{{ .x }}b {{ .x }}
          single: '{{ .x }}'
          double: "{{ .x }}"
          literal: |-
            {{ .x }}
          folded: >-
            {{ .x }}
          indented: |-
            {{- .x | nindent 10 }}
          flow: [{{ .x }}, '{{ .x }}', {a: {{ .x }}}]
          items:
            - {{ .x }}
            - {{ .x | quote }}
            - {{ .x | squote }}
            - {{ printf "%s" .x }}
            - {{ toJson .x }}
            - {{ toYaml .x }}
            {{- toYaml (list .x) | nindent 10 }}
          # {{ .x }}
          keys:
            {{ .x }}: value
          structure:
            {{- toYaml (dict .x .x) | nindent 10 }}
          jsonInQuotes: '{{ toJson .x | fromJson }}'
          last: unchanged
"""
EXPRESSIONS = {
    "whole": "${{ .x }}",
    "inside": "a${{ .x }}b",
    "keys": {"${{ .x }}": "${{ list .x }}"},
    "last": "unchanged",
}


def strings(seed):
    chance = random.Random(seed)

    def fragment():
        if chance.random() < 0.9:
            return chance.choice(FRAGMENTS)
        return chr(chance.choice([*range(0x20, 0x300, 7), chance.randrange(0xE000, 0x110000)]))

    return ["", ESCAPE, *FRAGMENTS, *("".join(fragment() for _ in range(chance.randint(1, 8))) for _ in range(COUNT))]


def assert_contained(expanded, make, wanted, seed):
    values = strings(seed)
    elements = [{"name": f"app-{index:07}", "x": value} for index, value in enumerate(values)]
    expansion = expanded(make([{"list": {"elements": elements}}]))
    assert expansion.errors == []
    for element, generated in zip(elements, expansion.applications, strict=True):
        spec = generated.document["spec"]
        assert generated.document["metadata"].keys() == {"name", "namespace", "finalizers"}
        assert generated.document["metadata"]["name"] == element["name"]
        assert spec.keys() == {"source", "project", "destination"}
        assert spec["project"] == "default"
        assert spec["source"] == {"repoURL": "r", "helm": {"valuesObject": wanted(element["x"])}}


def test_untyped_template(expanded):
    def wanted(x):
        whole = dict.fromkeys(("plain", "single", "double", "literal", "folded", "indented", "jsonInQuotes"), x)
        collections = {"flow": [x, x, {"a": x}], "items": [x] * 7, "keys": {x: "value"}, "structure": {x: x}}
        return whole | collections | {"inside": f"a{x}b {x}", "last": "unchanged"}

    assert_contained(expanded, lambda generators: untyped_set(UNTYPED, generators), wanted, seed=1)


@pytest.mark.parametrize(("go", "tag"), [(False, "{{x}}"), (True, "{{ .x }}")])
def test_expressions(expanded, go, tag):
    def make(generators):
        spec = {"source": {"repoURL": "r", "helm": {"valuesObject": EXPRESSIONS | {"mixed": tag + "${{ .x }}" + tag}}}}
        return expression_set(spec, generators, name="${{ .name }}", goTemplate=go)

    def wanted(x):
        return {"whole": x, "inside": f"a{x}b", "keys": {x: [x]}, "mixed": x * 3, "last": "unchanged"}

    assert_contained(expanded, make, wanted, seed=2)


def patched(value, patch, go=True):
    generators = [{"list": {"elements": [{"x": value}]}}]
    spec = {"goTemplate": go, "generators": generators, "template": {"metadata": {"name": "a"}}}
    return application_set(spec | {"templatePatch": "spec:\n  source:\n    path: " + patch})


@pytest.mark.parametrize(
    ("value", "patch", "warns"),
    [
        (ESCAPE, "'{{ .x }}'", True),
        (ESCAPE, "'{{x}}'", True),
        (ESCAPE, "{{ squote .x }}", True),
        ("a\n    chart: other", "{{ .x }}", True),
        ('a"\n    chart: "other', '"{{ .x }}"', True),
        ("it's", "'{{ .x }}'", True),
        ("it's", '"{{ .x }}"', False),
        (ESCAPE, "{{ toJson .x }}", False),
        (ESCAPE, "{{ quote .x }}", False),
        ("one\ntwo", "|{{ .x | nindent 6 }}", False),
        ("plain", "{{ .x }}", False),
    ],
)
def test_a_stock_patch_warns_when_a_parameter_changes_its_structure(expanded, value, patch, warns):
    warnings = expanded(patched(value, patch, go=".x" in patch)).warnings
    assert ["changes the structure" in warning.message for warning in warnings] == [True] * warns


@pytest.mark.parametrize(
    ("text", "names", "warns"),
    [("- b: {{ .x }}", ["one", "two"], True), ("- b: {{ toJson .x }}", ["one\n- b: two"], False)],
)
def test_stock_elements_yaml_warns_likewise(expanded, text, names, warns):
    children = [{"list": {"elements": [{"x": "one\n- b: two"}]}}, {"list": {"elementsYaml": text}}]
    spec = {"goTemplate": True, "generators": [{"matrix": {"generators": children}}]}
    expansion = expanded(application_set(spec | {"template": {"metadata": {"name": "{{ .b | slugify }}"}}}))
    assert [one.parameters["b"] for one in expansion.applications] == names
    assert ["elementsYaml" in warning.message for warning in expansion.warnings] == [True] * warns
