"""The parts of semver, selectors and JSONPath that lie outside the Go libraries."""

from itertools import pairwise

import pytest

from undry.golang.jsonpath.evaluate import JsonPathError, find, is_singular
from undry.golang.selectors import SelectorError, from_label_selector
from undry.golang.semver import NoMatchingVersionError, SemverError, is_constraint, max_satisfying, parse_version

TAGS = ["latest", "1.2.0", "v1.10.0", "1.10.0", "1.11.0-rc.1", "2.0.0"]


def test_precedence_follows_the_semver_specification():
    suffixes = ["-alpha", "-alpha.1", "-alpha.beta", "-beta", "-beta.2", "-beta.11", "-rc.1", ""]
    assert all(parse_version(f"1.0.0{low}") < parse_version(f"1.0.0{high}") for low, high in pairwise(suffixes))
    assert parse_version("v1+a") == parse_version("1.0.0+b")


@pytest.mark.parametrize(
    ("revision", "tag", "ranged"),
    [
        pytest.param("1.*", "v1.10.0", True, id="first-of-equals"),
        pytest.param("^1.0.0-0", "1.11.0-rc.1", True, id="prerelease-when-asked"),
        pytest.param("1.2", "1.2", False, id="a-version-is-a-name"),
        pytest.param("latest", "latest", False, id="a-listed-name"),
    ],
)
def test_max_satisfying(revision, tag, ranged):
    assert (max_satisfying(revision, TAGS), is_constraint(revision)) == (tag, ranged)


def test_max_satisfying_fails_as_argo_cd_does():
    with pytest.raises(NoMatchingVersionError):
        max_satisfying(">2", TAGS)
    with pytest.raises(SemverError, match="improper constraint"):
        max_satisfying("main", TAGS)
    with pytest.raises(SemverError, match="starts with 0"):
        max_satisfying("*", [*TAGS, "1.0.0-01"])


def expression(operator, *values):
    return {"matchExpressions": [{"key": "a", "operator": operator, "values": list(values)}]}


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        (None, [True, True, True]),
        ({"matchLabels": {"a": "x"}}, [False, True, False]),
        (expression("In", "x", "y"), [False, True, True]),
        (expression("NotIn", "x"), [True, False, True]),
        (expression("Exists"), [False, True, True]),
        (expression("DoesNotExist"), [True, False, False]),
        ({"matchLabels": {"a": "y"}, **expression("NotIn", "y")}, [False, False, False]),
    ],
)
def test_label_selector(selector, expected):
    parsed = from_label_selector(selector)
    assert [parsed.matches(labels) for labels in ({}, {"a": "x"}, {"a": "y"})] == expected
    assert parsed.empty == (selector is None)


@pytest.mark.parametrize(
    "selector",
    [
        "a=b",
        {"matchLabels": ["a"]},
        {"matchLabels": {"a": True}},
        {"matchLabels": {"a b": "c"}},
        {"matchExpressions": [1]},
        expression("In"),
        expression("Exists", "x"),
        expression("Gt", "1"),
        expression(["In"], "1"),
    ],
)
def test_bad_label_selector(selector):
    with pytest.raises(SelectorError):
        from_label_selector(selector, check_values=False)


def test_values_are_checked_unless_asked_not_to():
    selector = {"matchLabels": {"url": "https://x"}}
    assert from_label_selector(selector, check_values=False).matches({"url": "https://x"})
    with pytest.raises(SelectorError, match="not a valid label value"):
        from_label_selector(selector)


@pytest.mark.parametrize("path", ["{.a[0].b}", ".a[0].b", "a[0].b", "$.a[-1]['b']"])
def test_braces_are_optional(path):
    assert find(path, {"a": [{"b": 1}]}) == [1]
    assert is_singular(path)


@pytest.mark.parametrize("path", [".a[*]", ".a[0:1]", ".a[0,1]", ".*", "..a", ".a[?(@.b)]", "{.a}{.b}"])
def test_plural_paths(path):
    assert not is_singular(path)


def test_a_map_is_walked_in_key_order():
    assert find(".*", {"b": 2, "a": 1}) == [1, 2]


def test_a_path_that_multiplies_is_stopped():
    with pytest.raises(JsonPathError, match="visits more than"):
        find("['a','a','a','a']" * 30, {"a": nested(30)})


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1
