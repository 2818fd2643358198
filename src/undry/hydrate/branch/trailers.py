"""The `Argocd-reference-commit-*` trailers, read as Argo CD's util/git/client.go reads them."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from email.errors import MessageError
from email.header import decode_header, make_header

PREFIX = "Argocd-reference-commit-"

_ATOM = r"[^\x00-\x20\x7f()<>\[\]:;@\\,\".]+"
_ADDRESS = rf"{_ATOM}(?:\.{_ATOM})*@{_ATOM}(?:\.{_ATOM})*"
_WORD = r'"(?:[^"\\]|\\.)*"|[^\x00-\x20\x7f()<>\[\]:;@\\,"]++'
_NAMED = re.compile(rf"\s*((?:(?:{_WORD})\s*)*+)<({_ADDRESS})>\s*(?:\([^()]*\)\s*)*")
_BARE = re.compile(rf"\s*({_ADDRESS})\s*(?:\(([^()]*)\)\s*)?")
_RFC3339 = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,]\d+)?(Z|[+-]\d\d:\d\d)", re.ASCII)
_BAD_URL = re.compile(r"[\x00-\x1f\x7f]|^:|^[^?#]*%(?![0-9a-fA-F]{2})|^(?![a-zA-Z][a-zA-Z0-9+.-]*:)[^/?#]*:")


def read_reference(text: str) -> tuple[dict[str, str] | None, str]:
    """The commit that the trailers in `text` refer to, and the lines that are not valid trailers."""
    found: dict[str, str] = {}
    rest = []
    for raw in text.removesuffix("\n").split("\n") if text else ():
        line = raw.removesuffix("\r")
        key, separator, value = line.partition(": ")
        field = _FIELDS.get(key.removeprefix(PREFIX)) if separator and key.startswith(PREFIX) else None
        parsed = field[1](value) if field else None
        if field and parsed is not None:
            found[field[0]] = parsed
        else:
            rest.append(line + "\n")
    if not any(found.values()):
        return None, "".join(rest)
    # Go prints the zero mail.Address as "<@>".
    found.setdefault("author", "<@>")
    return {name: found[name] for name, _ in _FIELDS.values() if found.get(name)}, "".join(rest)


def _author(value: str) -> str | None:
    if named := _NAMED.fullmatch(value):
        name, address = " ".join(_unquote(word) for word in re.findall(_WORD, named[1])), named[2]
    elif bare := _BARE.fullmatch(value):
        name, address = bare[2] or "", bare[1]
    else:
        return None
    return f"{_display_name(name)} <{address}>" if name else f"<{address}>"


def _unquote(word: str) -> str:
    if word.startswith('"'):
        return re.sub(r"\\(.)", r"\1", word[1:-1])
    try:
        return str(make_header(decode_header(word))) if word.startswith("=?") else word
    except (ValueError, LookupError, MessageError):
        return word


def _display_name(name: str) -> str:
    """Go's mail.Address.String: quoted if it is ASCII, else encoded words of at most 75 bytes."""
    if all(" " <= char <= "~" or char == "\t" for char in name):
        return '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
    letter, encode = ("b", _base64) if re.search(r"[\"#$%&'(),.:;<>@\[\]^`{|}~]", name) else ("q", _quoted_printable)
    words = [""]
    for char in name:
        if len(encode(words[-1] + char)) > 63:
            words.append("")
        words[-1] += char
    return " ".join(f"=?utf-8?{letter}?{encode(word)}?=" for word in words)


def _base64(text: str) -> str:
    from base64 import b64encode

    return b64encode(text.encode()).decode()


def _quoted_printable(text: str) -> str:
    return "".join(
        "_" if byte == 0x20 else chr(byte) if 0x20 < byte < 0x7F and byte not in b"=?_" else f"={byte:02X}"
        for byte in text.encode()
    )


def _date(value: str) -> str | None:
    match = _RFC3339.fullmatch(value)
    if not match:
        return None
    try:
        return datetime.fromisoformat(match[1] + match[2]).isoformat().replace("+00:00", "Z")
    except ValueError:
        return None


def _body(value: str) -> str | None:
    if value.strip() == "null":
        return ""
    try:
        text: str | None = json.loads(value) if value.lstrip().startswith('"') else None
    except ValueError:
        return None
    return text and re.sub("[\ud800-\udfff]", "\ufffd", text)


# Trailer suffix to JSON name and parser, in the order of Argo CD's CommitMetadata.
_FIELDS: dict[str, tuple[str, Callable[[str], str | None]]] = {
    "author": ("author", _author),
    "date": ("date", _date),
    "subject": ("subject", lambda value: value),
    "body": ("body", _body),
    "sha": ("sha", lambda value: value if re.fullmatch("[0-9a-f]{5,40}", value) else None),
    "repourl": ("repoUrl", lambda value: None if _BAD_URL.search(value) else value),
}
