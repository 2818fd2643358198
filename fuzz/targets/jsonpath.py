"""A JSONPath, applied to a small object."""

from undry.golang.jsonpath.evaluate import JsonPathError, find, is_singular

ERRORS = (JsonPathError,)
SEEDS = [
    b"{range .a[*]}{.b}{'\\n\\x41'}{end}",
    b'.a[?(@.b>=1.5)].c[?(@=="x")]',
    b"$..c[0:2:1]['a','b\\.c'].*",
    b"a[-1].b",
]
OBJECT = {"a": [{"b": 2.5, "c": ["x", "y"]}, {"b": 1.5, "c": []}], "b.c": None, "d": {"e": True}}


def run(data):
    path = data.decode(errors="surrogateescape")
    assert len(find(path, OBJECT)) <= 1 or not is_singular(path)
