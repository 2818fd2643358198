"""Names on a hydrated branch, and which of them undry may write."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec

from undry.hydrate.branch.resource_files import is_resource_file
from undry.model.problems import InputError

MANIFEST = "manifest.yaml"
METADATA = "hydrator.metadata"
README = "README.md"
ATTRIBUTES = ".gitattributes"
INDEX = "undry.index"
APP_FILES = (MANIFEST, METADATA, README)
ROOT_FILES = (METADATA, ATTRIBUTES, INDEX)

Sha = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{40}\Z")]

_CONTROL = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")
# The spellings of ".git" that git refuses to check out on some file system.
_GIT_FOLDER = re.compile(r"(\.git|git~1)[. ]*(:.*)?", re.IGNORECASE)
_BAD_BRANCH = re.compile(r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|^[-/]|[/.]$|(^|/)\.|\.lock(/|$)")


def clean_path(path: str) -> str:
    """The one spelling of an app's folder. Raises if it is not a folder below the root."""
    cleaned = posixpath.normpath(path)
    hint = "give each app a relative folder of its own, such as 'apps/shop'"
    if not cleaned.strip("/."):
        where = "leaves" if ".." in cleaned else "is the root of"
        raise InputError(f"hydrated path {path!r} {where} the branch", hint=hint)
    if cleaned.startswith(("/", "../")):
        raise InputError(f"hydrated path {path!r} leaves the branch", hint=hint)
    parts = cleaned.split("/")
    if _CONTROL.search(cleaned) or any(_GIT_FOLDER.fullmatch(part) for part in parts):
        raise InputError(f"hydrated path {path!r} cannot be stored in git", hint=hint)
    if parts[0] in ROOT_FILES:
        raise InputError(f"hydrated path {path!r} would replace the branch's {parts[0]}", hint=hint)
    return cleaned


def is_clean_path(path: str) -> bool:
    try:
        return clean_path(path) == path
    except InputError:
        return False


def is_hydrated_file(path: str) -> bool:
    """Whether a hydrator could have written this file."""
    folder, _, name = path.rpartition("/")
    return path in ROOT_FILES or ((name in (*APP_FILES, INDEX) or is_resource_file(name)) and is_clean_path(folder))


def is_branch_name(name: str) -> bool:
    """The rules of `git check-ref-format --branch`."""
    return name not in ("", "@", "HEAD") and not name.startswith("refs/") and not _BAD_BRANCH.search(name)


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_within(path: str, folder: str) -> bool:
    """The empty folder is the root."""
    return not folder or f"{path}/".startswith(f"{folder}/")


def active_path_in(branch: str) -> str:
    """gitops-promoter names a staging branch `BRANCH-next/FOLDER` if it promotes only that folder, its `activePath`."""
    folder = branch.partition("-next/")[2]
    return folder if is_clean_path(folder) else ""


def nested(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each (outer, inner) pair of paths where one lies inside the other."""
    known = dict.fromkeys(paths)
    for inner in known:
        yield from ((outer, inner) for outer in ancestors(inner) if outer in known)
