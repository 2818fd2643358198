"""What the recorded answers cannot show: lines, limits, laziness, encodings and departures."""

import codecs
import json
import pickle
import random

import pytest

from tests.golang.questions import some_value
from undry.golang.json_writer import marshal
from undry.golang.numbers import as_unstructured
from undry.golang.yaml.reader import (
    Document,
    YamlError,
    YamlLimitError,
    YamlLimits,
    iter_documents,
    line_of,
    load,
    load_all,
)
from undry.golang.yaml.writer import dump, dump_all, dump_kubernetes

STREAM = """\
# a comment
---
a: 1
---
---

spec:
  sources:
    - path: x
      helm: {name: y}
    - path: z
  on: 1
  base: &base {k: v}
  copy: *base
"""


@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(str, id="text"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="bom"),
        pytest.param(lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"), id="utf-16-le"),
        pytest.param(lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"), id="utf-16-be"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="crlf"),
    ],
)
def test_documents_know_their_lines(encode):
    first, second = iter_documents(encode(STREAM))
    assert (first, second.line) == (Document({"a": 1}, 3), 7)
    assert line_of(encode(STREAM), ["spec", "sources", 1], document_line=7) == 11


def test_json_documents_know_their_lines():
    text = '\n{"a":\n 1}\n\n{"b": {\n"c": 2}}'
    assert list(iter_documents(text)) == [({"a": 1}, 2), ({"b": {"c": 2}}, 5)]
    assert line_of(text, ["b", "c"], document_line=5) == 6


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ([], 7),
        (["spec", "sources", 0, "helm", "name"], 10),
        (["spec", "sources", 1, "helm"], 11),
        (["spec", "sources", 9], 8),
        (["spec", "true"], 12),
        (["spec", "copy", "k"], 14),
        (["sources"], 7),
    ],
)
def test_line_of_finds_the_nearest_ancestor(path, line):
    assert line_of(STREAM, path, document_line=7) == line


def test_earlier_documents_come_before_an_error():
    documents = iter_documents("a: 1\n---\nb: 2\nc: d: e\n")
    assert next(documents).value == {"a": 1}
    with pytest.raises(YamlError, match="line 4: mapping values are not allowed"):
        next(documents)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a: 1\nb: 'hunter2\nc: 3\n", 2),
        ("a: 1\nhunter2\nc: 3\n", 2),
        ("a: 1\nb: *hunter2\n", 2),
        ("a: 1\n\nb: !!int hunter2\n", 3),
        ("a: 1\nb: !!binary hunter2\n", 2),
        ("a: 1\n--- hunter2\n", 2),
        ("a: 1\nb: [hunter2?]\n", 2),
        ('é: 1\nb: "hunter2\\/"\n', 2),
        ("a: &hunter2\n  b: *hunter2\n", 2),
        (b"a: 1\nb: hunter2\xff\n", 2),
        ("a: 1\nb: hunter2\0\n", 2),
        ('{}\n{}\n{"a": hunter2}', 3),
    ],
)
def test_errors_give_the_line_and_never_the_value(text, line):
    with pytest.raises(YamlError) as caught:
        load_all(text)
    assert caught.value.line == line
    assert "hunter2" not in str(caught.value)


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
TOWER = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        pytest.param("[" * 100_000, "depth", id="flow"),
        pytest.param("- " * 100_000, "depth", id="block"),
        pytest.param('{"a":' * 100_000, "depth", id="json-beyond-the-stack"),
        pytest.param('{"a":' * 21 + "1" + "}" * 21, "depth", id="json"),
        pytest.param(TOWER, "depth", id="depth-through-aliases"),
        pytest.param(LAUGHS, "alias_nodes", id="billion-laughs"),
        pytest.param(f"- &a {'x' * 100_000}\n" + "- *a\n" * 100, "alias_nodes", id="long-string"),
    ],
)
def test_limits(text, limit):
    with pytest.raises(YamlLimitError) as caught:
        load_all(text, YamlLimits(depth=20, alias_nodes=10_000))
    assert pickle.loads(pickle.dumps(caught.value)).limit == limit


def test_the_deepest_allowed_document_can_be_written():
    text = '{"a":' * 200 + "1" + "}" * 200
    assert load_all(text) == [load(text)] == load_all(dump(load(text)))
    assert marshal(load(text)) == text


def test_an_alias_is_a_copy():
    value = load("a: &x {b: [1]}\nc: *x\nd: {<<: *x}")
    value["a"]["b"].append(2)
    assert value["c"] == value["d"] == {"b": [1]}


@pytest.mark.parametrize("write", [dump, dump_kubernetes, marshal])
def test_what_is_written_reads_back(write):
    rng = random.Random(0)
    for value in (some_value(rng) for _ in range(1500)):
        assert load(write(value)) == json.loads(marshal(value), parse_int=lambda text: as_unstructured(int(text)))


@pytest.mark.parametrize("value", [{"a": "\nb"}, {"a": "\tb\nc"}, {"<<": {"a": 1}}])
def test_values_that_go_yaml_would_corrupt_survive(value):
    assert load(dump(value)) == value


def test_separators_go_only_between_documents():
    assert dump_all([{"a": 1}, {"b": 2}]) == "a: 1\n---\nb: 2\n"
    assert dump_all([]) == ""


def test_json_options():
    assert marshal({"b": "<", "a": 1}, escape_html=False, sort_keys=False) == '{"b":"<","a":1}'
    with pytest.raises(ValueError, match=r"unsupported value: \+Inf"):
        marshal([float("inf")])
