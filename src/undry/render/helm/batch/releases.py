"""A release as the driver takes it: literals in Go's template language."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# Helm's own rule. Any other name takes the plain path, and gets Helm's error there.
_RELEASE_NAME = re.compile(r"(?=.{1,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_STEP = r"((?:[^=\[,.\\]|\\.)+)(?:\[(0|[1-9][0-9]{0,2})\])?"
_ITEM = r"(?:[^,}\\]|\\.)*"
_PARAMETER = re.compile(
    rf"(?s)(?P<path>{_STEP}(?:\.{_STEP}){{0,20}})=(?:\{{(?P<items>{_ITEM}(?:,{_ITEM})*)\}}|(?!\{{)(?P<text>(?:[^,\\]|\\.)*))"
)
_WORDS = {"true": "true", "false": "false", "null": "nil", "0": "(int64 0)"}


class Release(NamedTuple):
    name: str
    # Empty for Helm's default.
    namespace: str
    # The values files, in order.
    files: Sequence[bytes]
    # From `parameters`.
    parameters: str


def can_batch(helm: tuple[int, ...], name: str, namespace: str) -> bool:
    # The versions whose handling of values and documents the driver follows. 3.18.0 reads numbers its own way.
    is_known = (3, 14) <= helm <= (3, 19, 4) and helm != (3, 18, 0)
    return is_known and bool(_RELEASE_NAME.fullmatch(name) and re.fullmatch(r"[-a-z0-9]*", namespace))


def parameters(typed: Iterable[str], strings: Iterable[str], files: Iterable[tuple[str, bytes]]) -> str | None:
    """The arguments of --set, --set-string and --set-file. None if one is not a single, well-formed assignment."""
    given = [(it, False, None) for it in typed] + [(it, True, None) for it in strings]
    literals = []
    for argument, is_string, content in [*given, *((f"{name}=-", True, content) for name, content in files)]:
        found = _PARAMETER.fullmatch(argument)
        # Helm drops some empty values below a list position.
        if not found or re.search(r"[\0\ud800-\udfff]", argument) or (found["text"] == "" and "[" in found["path"]):
            return None
        if content is not None:
            value = string(content)
        elif found["text"] is not None:
            value = _scalar(found["text"], is_string)
        else:
            value = sequence(_scalar(item, is_string) for item in re.findall(rf"(?s)({_ITEM}),", f"{found['items']},"))
        literals.append(f"(list {sequence(_steps(found['path']))} {value})")
    return sequence(literals)


def string(text: str | bytes) -> str:
    return f'(b64dec "{b64encode(text.encode() if isinstance(text, str) else text).decode()}")'


def sequence(literals: Iterable[str]) -> str:
    return f"(list {' '.join(literals)})"


def _steps(path: str) -> Iterator[str]:
    for key, position in re.findall(f"(?s){_STEP}", path):
        yield string(_unescaped(key))
        if position:
            yield position


def _scalar(written: str, is_string: bool) -> str:
    text = _unescaped(written)
    if is_string:
        return string(text)
    if re.fullmatch(r"(?!0)[+-]?[0-9]{1,4000}", text) and -(2**63) <= int(text) < 2**63:
        return f"(int64 {int(text)})"
    return _WORDS.get(text.casefold()) or string(text)


def _unescaped(text: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", text)
