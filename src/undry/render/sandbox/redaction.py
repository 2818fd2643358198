"""Keeping Secret values out of a tool's error, which may quote whole resources, patches and values."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from undry.model.objects import dig
from undry.model.problems import UndryError
from undry.model.secrets import Masker, scalar_texts, secret_values
from undry.model.secrets.carriers import documents_in
from undry.model.secrets.names import names_a_credential
from undry.render.kustomize.kustomization import Kustomization
from undry.render.sandbox.closure import Closure
from undry.sources.tree import clean

_SECRET_POINTERS = ("/data", "/stringData")
# A password that a template leaves unquoted and that starts with `*`, `{` or `!` is a YAML error, which quotes it.
_QUOTED_BY_PARSERS = re.compile(
    r"(invalid map key: |unknown anchor |cannot decode !!\w+ |line (?=\[\d))(?:'.*'|`.*`|\[[\d ]+\]|.+)"
)
_SHORTEST = 4
_NESTING = 3


def credentials_among(invocation: Any, inputs: Iterable[Closure]) -> list[str]:
    """The values in a render's inputs that are in a Secret or are named like a credential."""
    values = list(_secrets(msgspec.to_builtins(invocation), 0))
    for closure in inputs:
        for path, entry in closure.files():
            with contextlib.suppress(UndryError):
                documents = documents_in(entry.read()) if "/templates/" not in f"/{path}" else []
                values += _secrets(documents, 0)
                values += (text for document in documents for text in _generated(document, path, closure))
    return values


def redacted(error: UndryError, invocation: Any, inputs: Iterable[Closure]) -> UndryError:
    masker, words = Masker(), error.problem.message
    masker.add([value for value in credentials_among(invocation, inputs) if len(value) >= _SHORTEST])
    # Kustomize folds long lines when it quotes YAML, which would split a value.
    words = re.sub(r"(?s)(SecretGenerator with config: )`.*`", r"\1(not shown)", words)
    words = _QUOTED_BY_PARSERS.sub(r"\1(not shown)", words)
    error.problem = msgspec.structs.replace(error.problem, message=masker.scrub(words))
    error.args = (str(error.problem),)
    return error


def _is_credential(key: str) -> bool:
    """A failed render has no output that could tell which values end up in a Secret, so their names must."""
    # A bare `key`, as in selectors and tolerations, is often what the error is about.
    return key != "key" and names_a_credential(key)


def _secrets(value: Any, nesting: int) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _secrets(item, nesting)
    elif isinstance(value, dict):
        if value.get("kind") == "Secret":
            yield from secret_values([value])
        if str(value.get("path")).startswith(_SECRET_POINTERS):
            yield from scalar_texts(value.get("value"))
        for key, item in value.items():
            is_scalar = isinstance(item, str | int) and not isinstance(item, bool)
            yield from [str(item)] if is_scalar and _is_credential(key) else _secrets(item, nesting)
    elif isinstance(value, str):
        name, equals, given = value.partition("=")
        if equals and "\n" not in name and _is_credential(name):
            yield given
        elif ":" in value and nesting < _NESTING:
            # Inline values and patches.
            yield from _secrets([it for it in documents_in(value) if not isinstance(it, str)], nesting + 1)


def _generated(document: Any, path: str, closure: Closure) -> Iterator[str]:
    """What a Secret generator takes from literals and files."""
    found = Kustomization(document)
    generators = [found.fields] if dig(document, "kind") == "SecretGenerator" else found.maps("secretgenerator")
    for generator in map(Kustomization, generators):
        lines = generator.strings("literals")
        for file in generator.files:
            text = (closure.tree.read(clean(file, path.rpartition("/")[0])) or b"").decode(errors="replace")
            lines += [text, *text.splitlines()]
        for line in lines:
            yield line.partition("=")[2].strip("\"'") if "=" in line and "\n" not in line else line
