"""Other git repositories, kept as bare mirrors in the cache."""

import hashlib
import os
import re
import shutil
import time
from pathlib import Path

import msgspec

from undry.model.problems import MissingInputError, TemporaryError, UndryError
from undry.sources import process
from undry.sources.auth.credentials import CREDENTIALS_HINT, Credentials
from undry.sources.files import locked
from undry.sources.git import urls
from undry.sources.git.access import git_access, git_url
from undry.sources.git.repository import SAFE_GIT, GitError, Repository, git_environment
from undry.sources.git.revisions import FULL_SHA, HEADS, TAGS
from undry.sources.memo import Memo
from undry.sources.session import Session
from undry.sources.web.downloads import not_cached

# A new layout gets a new folder.
FOLDER = "git/v1"
_SERVER_HEAD = "refs/undry/HEAD"
_BRANCHES_AND_TAGS = (f"+{HEADS}*:{HEADS}*", f"+{TAGS}*:{TAGS}*")
_OTHER_REF = re.compile(r"refs/(?!heads/|tags/|undry/)[\w./-]+")
_NO_SUCH_REF = re.compile(r"couldn't find remote ref|not our ref|unadvertised object|invalid refspec", re.IGNORECASE)
_REFUSED = re.compile(
    r"authentication failed|could not read (username|password)|permission denied|host key verification"
    r"|not found|error: 40[134]|does not appear to be a git repository|certificate",
    re.IGNORECASE,
)
_PAUSES = (0.2, 0.8)
_FETCH_SECONDS = 900


def open_repository(session: Session, url: str, revision: str = "") -> Repository:
    """Any repository but the checkout: a mapped folder, or else a mirror."""
    if folder := session.mapped(url):
        return session.repository(folder)
    if path := urls.local_path(url):
        hint = f"to read it, pass --repo-map {url}={path}"
        raise MissingInputError(f"{url} is a local path outside the checkout", hint=hint)
    return fetch_repository(session, url, revision)


def fetch_repository(session: Session, url: str, revision: str = "") -> Repository:
    """A mirror with the server's branches and tags as of this run, or under --offline as they were last seen.

    If `revision` is a commit that the mirror has, nothing is fetched. A commit or ref that is on no branch,
    such as a pull request's, is fetched by name.
    """
    session.require_allowed(url)
    shown, done = git_url(url), session.service(_fetched)
    name = hashlib.sha256(os.fsencode(urls.identity(url))).hexdigest()[:32]
    options = session.options
    folder = session.cache_dir / FOLDER / f"{name}.git"
    is_commit = FULL_SHA.fullmatch(revision) is not None

    def has_commit() -> bool:
        return is_commit and _is_ready(folder) and session.repository(folder).commit(revision) is not None

    def update() -> None:
        if has_commit() or (options.offline and _is_ready(folder) and not is_commit):
            return
        if options.offline:
            raise not_cached(f"commit {revision} of {shown}" if is_commit else f"the git repository {shown}", shown)
        done.get(folder, lambda: _update_mirror(session, url, folder))
        if _OTHER_REF.fullmatch(revision) or (is_commit and not has_commit()):
            local = f"refs/undry/{revision}" if is_commit else revision
            with locked(folder.with_suffix(".lock")):
                if not _fetch(session, url, folder, f"+{revision}:{local}") and not is_commit:
                    session.repository(folder).run("update-ref", "-d", revision)

    done.get((folder, revision), update)
    return session.repository(folder)


def _fetched(session: Session) -> Memo[None]:
    return Memo()


def _is_ready(folder: Path) -> bool:
    return (folder / "undry-url").exists() and (folder / "refs").is_dir()


def _update_mirror(session: Session, url: str, folder: Path) -> None:
    with locked(folder.with_suffix(".lock")):
        if not _is_ready(folder):
            shutil.rmtree(folder, ignore_errors=True)
            made = process.run([*SAFE_GIT, "init", "--quiet", "--bare", "--template=", folder], env=git_environment())
            if made.code:
                raise GitError(f"cannot make a repository in {folder}: {made.complaint}")
            (folder / "HEAD").write_text(f"ref: {_SERVER_HEAD}\n")
        # We hold the lock, so any of git's own was left by a run that was killed.
        for stale in [*folder.glob("*.lock"), *folder.glob("refs/**/*.lock")]:
            stale.unlink()
        if not _fetch(session, url, folder, *_BRANCHES_AND_TAGS, f"+HEAD:{_SERVER_HEAD}"):
            _fetch(session, url, folder, *_BRANCHES_AND_TAGS)
            session.repository(folder).run("update-ref", "-d", _SERVER_HEAD)
        (folder / "undry-url").write_text(git_url(url))


def _fetch(session: Session, url: str, folder: Path, *refspecs: str) -> bool:
    """False if the server lacks a ref that is named outright."""
    login = session.service(Credentials).for_git(url)
    env = git_environment() | git_access(session, url, login) | {"GIT_TERMINAL_PROMPT": "0"}
    # No clean-up, because another run may be reading commits that this fetch makes unreachable.
    git = [*SAFE_GIT, f"--git-dir={folder}", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]
    fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"]
    limits = msgspec.structs.replace(session.limits, render_seconds=max(session.limits.render_seconds, _FETCH_SECONDS))
    for pause in (*_PAUSES, None):
        result = process.run([*git, *fetch, "--", git_url(url), *refspecs], cwd=folder, env=env, limits=limits)
        if not result.code or _NO_SUCH_REF.search(result.complaint):
            return not result.code
        if pause is None or _REFUSED.search(result.complaint):
            break
        time.sleep(pause)
    raise _failure(git_url(url), result.complaint)


def _failure(url: str, complaint: str) -> UndryError:
    message = f"cannot fetch {url}: {' '.join(complaint.replace('fatal: ', '').split())}"
    if _REFUSED.search(complaint):
        return MissingInputError(message, hint=f"check the URL and git's access to it, or {CREDENTIALS_HINT}")
    return TemporaryError(message, hint=f"try again, use the cache with --offline, or pass --repo-map {url}=PATH")
