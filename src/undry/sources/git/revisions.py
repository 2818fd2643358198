"""From a `targetRevision` to a commit, in Argo CD's order (`util/git/client.go`)."""

import re
from collections.abc import Mapping

from undry.golang.semver import SemverError, max_satisfying, parse_version
from undry.model.problems import MissingInputError, did_you_mean
from undry.sources.git.repository import Repository

# `$ARGOCD_APP_REVISION` in a folder that has no commit yet.
NO_COMMIT = "0" * 40
HEADS, TAGS = "refs/heads/", "refs/tags/"
FULL_SHA = re.compile(r"[0-9a-fA-F]{40}")
_SHORT_SHA = re.compile(r"[0-9a-fA-F]{7,}")


def served_refs(repository: Repository, *, prefer_remote: bool = False) -> dict[str, str]:
    """The refs as the repository's server would list them: a clone's tracking refs stand in for branches."""
    refs = repository.refs()
    tracking = f"refs/remotes/{repository.main_remote}/"
    remote = {HEADS + name.removeprefix(tracking): sha for name, sha in refs.items() if name.startswith(tracking)}
    remote.pop(f"{HEADS}HEAD", None)
    served = refs | remote if prefer_remote else remote | refs
    return served | ({"HEAD": head} if (head := repository.commit("HEAD")) else {})


def find_ref(refs: Mapping[str, str], revision: str, tag_prefix: str = "") -> str | None:
    """The full name of the ref that a revision means."""
    if revision in ("", "HEAD"):
        return "HEAD" if "HEAD" in refs else None
    if FULL_SHA.fullmatch(revision):
        return None
    if is_version(revision):
        revision = tag_prefix + revision
    elif tag := _highest_tag(refs, revision, TAGS + tag_prefix):
        return tag
    return next((name for name in (revision, HEADS + revision, TAGS + revision) if name in refs), None)


def resolve(
    repository: Repository, refs: Mapping[str, str], revision: str, url: str, tag_prefix: str = ""
) -> tuple[str, str | None]:
    """The commit, and the ref that names it unless the revision is a SHA."""
    if ref := find_ref(refs, revision, tag_prefix):
        return refs[ref], ref
    if _SHORT_SHA.fullmatch(revision) and (commit := repository.commit(revision)):
        return commit, None
    names = (name.removeprefix(HEADS).removeprefix(TAGS) for name in refs if name.startswith((HEADS, TAGS)))
    hint = did_you_mean(revision, names) or "check the spelling, or fetch it: a shallow clone lacks other revisions"
    raise MissingInputError(f"revision {revision or 'HEAD'!r} not found in {url}", hint=hint)


def _highest_tag(refs: Mapping[str, str], constraint: str, prefix: str) -> str | None:
    try:
        best = max_satisfying(constraint, [name.removeprefix(prefix) for name in refs if name.startswith(prefix)])
    except SemverError:
        return None
    return prefix + best if best else None


def is_version(text: str) -> bool:
    try:
        parse_version(text)
    except SemverError:
        return False
    return True
