"""Which entries of a kustomization name a git repository (Kustomize's api/internal/git/repospec.go)."""

import posixpath
import re
from urllib.parse import parse_qs

import msgspec

_START = re.compile(r"(?:git::)?(?P<scheme>(?:ssh|https?|file)://)?(?P<user>[a-z][a-z0-9-]*@)?", re.IGNORECASE)


class RemoteBase(msgspec.Struct, frozen=True):
    url: str
    path: str = ""
    ref: str = ""
    submodules: bool = True


def is_web_url(entry: str) -> bool:
    return entry.lower().startswith(("http://", "https://"))


def parse_remote_base(entry: str) -> RemoteBase | None:
    """The repository, folder and ref that Kustomize would clone, or None for a local path."""
    location, _, query = entry.partition("?")
    start = _START.match(location)
    assert start, "every part of the pattern is optional"
    scheme, user, rest = (start["scheme"] or "").lower(), start["user"] or "", location[start.end() :]
    on_github = rest.lower().startswith(("github.com/", "github.com:"))
    if not (scheme or user or on_github):
        return None
    if scheme == "file://":
        host, rest = scheme, user + rest
    else:
        end = re.search("/" if scheme else "[/:]", rest)
        if not end:
            return None
        host, rest = scheme + user + rest[: end.end()], rest[end.end() :]
        if on_github:
            host = f"{user}github.com:" if user or scheme == "ssh://" else "https://github.com/"
    repository, path = _split(rest, whole=scheme == "file://")
    path = posixpath.normpath(path.lstrip("/") or ".")
    if not repository or path.split("/")[0] == "..":
        return None
    options = {name: values[0] for name, values in parse_qs(query).items()}
    submodules = options.get("submodules") not in ("0", "f", "F", "false", "False", "FALSE")
    ref = options.get("ref") or options.get("version", "")
    return RemoteBase(host + repository, "" if path == "." else path, ref, submodules)


def _split(text: str, *, whole: bool) -> tuple[str, str]:
    before, marker, after = text.partition("_git/")
    if marker:
        name, _, path = after.partition("/")
        return before + marker + name, path
    for separator, kept in ("//", ""), (".git", ".git"):
        before, marker, after = text.partition(separator)
        if marker:
            return before + kept, after
    if whole:
        return text, ""
    segments = text.split("/")
    return ("/".join(segments[:2]), "/".join(segments[2:])) if len(segments) >= 2 else ("", "")
