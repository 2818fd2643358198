"""Mistakes that would keep discovery from seeing an app, a cluster or a project."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from undry.fleet.discovery.typos import cluster_doubt, find_typo
from undry.golang.text import as_utf8
from undry.golang.yaml.reader import line_of
from undry.model.objects import OUR_GROUP, Resource
from undry.model.problems import Code, Origin, Problem
from undry.model.typed import FieldError
from undry.sources.tree import Tree

# One garbled line leaves at least two of these.
_SIGNS_OF_AN_APP = (
    re.compile(rb"argoproj\.io/v|" + re.escape(OUR_GROUP).encode() + b"/v"),
    re.compile(rb"""\bkind["']?\s*:\s*["']?App(?:lication(?:Set|Values)?|Project)\b"""),
    re.compile(rb"""(?m)^ {1,4}(?:destination|generators|sourceRepos):|"(?:destination|generators|sourceRepos)":"""),
)
_SIGNS_OF_A_CLUSTER = (
    re.compile(rb"""secret-type\W{1,8}cluster\b"""),
    re.compile(rb"""\bkind["']?\s*:\s*["']?Secret\b"""),
    re.compile(rb"""\bserver["']?\s*:"""),
)
_FIRST_KEY = re.compile(rb"( *)[\w\"']")


def looks_like_an_app(text: bytes) -> bool:
    """For a file that cannot be parsed. An AppProject counts too."""
    return _has_signs(text, _SIGNS_OF_AN_APP)


def looks_like_a_cluster(text: bytes) -> bool:
    return _has_signs(text, _SIGNS_OF_A_CLUSTER) and b"argo" in as_utf8(text)


def _has_signs(text: bytes, signs: tuple[re.Pattern[bytes], ...]) -> bool:
    plain = as_utf8(text).replace(b"\0", b"")
    return sum(sign.search(plain) is not None for sign in signs) >= 2


def typo_in(resource: Resource, tree: Tree) -> Problem | None:
    error = find_typo(resource.value)
    return _located(error, resource.origin, tree) if error else None


def doubt_about(resource: Resource, tree: Tree) -> Problem | None:
    error = cluster_doubt(resource.value)
    return replace(_located(error, resource.origin, tree), code=Code.DOUBTFUL_CLUSTER) if error else None


def lost_documents(path: str, text: bytes) -> Iterator[Problem]:
    """Slips after which Go's YAML reader drops a resource without a word."""
    text, has_kind, first_indent = as_utf8(text), False, None
    if b"kind" in (parts := text.partition(b"\r---"))[0] and b"kind" in parts[2]:
        message = "its lines end in CR alone, so the documents after the first are ignored"
        yield Problem(message, Origin(path, len(parts[0].splitlines()) + 1), "save it with LF or CRLF line ends")
    for number, line in enumerate(text.split(b"\n"), 1):
        if line.startswith(b"---"):
            has_kind, first_indent = False, None
        elif first_indent is None and (key := _FIRST_KEY.match(line)):
            first_indent = number if key[1] else 0
        if line.startswith(b"kind:"):
            if first_indent:
                message = "this line is indented more than those below it, which are therefore ignored"
                yield Problem(message, Origin(path, first_indent), "remove the spaces before it")
            elif has_kind:
                message = "this document has `kind` twice, so one resource is lost"
                yield Problem(message, Origin(path, number), "put a line `---` between the two")
            has_kind = True


def _located(error: FieldError, origin: Origin, tree: Tree) -> Problem:
    text = tree.read(origin.file) if origin.line and tree.lookup(origin.file) else None
    line = line_of(text, error.path, document_line=origin.line) if text else origin.line
    return replace(error.problem, at=Origin(origin.file, line))
