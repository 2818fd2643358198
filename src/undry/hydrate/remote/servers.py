"""The git servers that hydration reads refs from and pushes to. A mapped folder counts as one."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from undry.hydrate.remote.caller import CallerGit
from undry.hydrate.remote.rejections import RejectedError, classify
from undry.hydrate.remote.scratch import ScratchRepository
from undry.model.problems import InputError, MissingInputError, Problem, did_you_mean
from undry.sources.auth.credentials import Credentials
from undry.sources.git import urls
from undry.sources.git.access import git_access, git_url
from undry.sources.git.repository import Repository
from undry.sources.git.revisions import HEADS, served_refs
from undry.sources.memo import Memo
from undry.sources.retry import jittered, retry
from undry.sources.workspace import Workspace

_READ_ATTEMPTS = 3
_ALL_HISTORY = 2**31 - 1


# Given a server and whether this is a push: its address for git, and the variables that log in.
Access = Callable[["Server", bool], tuple[str, dict[str, str]]]


class Listing(NamedTuple):
    """A server's refs at one moment."""

    refs: dict[str, str]
    default_branch: str

    def tip(self, branch: str) -> str | None:
        return self.refs.get(HEADS + branch)


class Server:
    """One repository, and a scratch repository for its commits."""

    def __init__(
        self, workspace: Workspace, url: str, local: Repository | None, access: Access, *, is_own: bool
    ) -> None:
        self._access = access
        self._workspace, self.url, self._local, self.is_own = workspace, url, local, is_own
        self.name_in_files = urls.without_password(url)
        self.name = self.name_in_files or "this repository"
        self.scratch_repository = ScratchRepository(workspace)
        self.scratch_repository.borrow(local or workspace.checkout)
        self._listing: Memo[Listing] = Memo()

    @property
    def is_reachable(self) -> bool:
        return bool(self._local) or not self._workspace.options.offline

    @property
    def listing(self) -> Listing:
        """The refs as they were last listed."""
        return self._listing.get(None, self._list)

    def list_again(self) -> Listing:
        fresh: Memo[Listing] = Memo()
        listing = fresh.get(None, self._list)
        self._listing = fresh
        return listing

    def fetch(self, commits: Iterable[str | None], *, history: bool | int = False) -> None:
        """Bring commits into the scratch repository, with all of their `history`, that many commits, or none."""
        with self.scratch_repository.fetching:
            shallow = history and (self.scratch_repository.git_dir / "shallow").exists()
            missing = sorted({sha for sha in commits if sha and (shallow or not self.scratch_repository.read(sha))})
            if missing:
                depth = f"--depth={_ALL_HISTORY if history is True else history or 1}"
                options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--stdin", depth)
                refspecs = "".join(f"{sha}:refs/fetched/{sha}\n" for sha in missing)
                self._read("fetch", options, (), refspecs.encode())

    def push(self, updates: dict[str, str], what: str) -> None:
        """Move all of these refs forward, or none of them. Never forced. Some servers take only one at a time."""
        refspecs = [f"{commit}:{ref}" for ref, commit in updates.items()]
        options = ("--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no")
        self._git(f"the push to {what}", "push", ("--atomic", *options) if len(updates) > 1 else options, refspecs)

    def _list(self) -> Listing:
        if self._local:
            return _local_listing(self._local, prefer_remote=False)
        if self.is_own and not self.is_reachable:
            return _local_listing(self._workspace.checkout, prefer_remote=True)
        refs, default = {}, ""
        for line in self._read("ls-remote", ("--symref",), ()).splitlines():
            value, _, name = line.partition("\t")
            if not value.startswith("ref: "):
                refs[name.removesuffix("^{}")] = value
            elif name == "HEAD":
                default = value.removeprefix(f"ref: {HEADS}")
        return _with_head(refs, default)

    def _read(self, command: str, options: Sequence[str], refs: Sequence[str], stdin: bytes = b"") -> str:
        return retry(
            lambda: self._git(f"reading {self.name}", command, options, refs, stdin),
            jittered(_READ_ATTEMPTS),
            on=lambda error: isinstance(error, RejectedError) and error.rejection.reason in ("network", "unknown"),
        )

    def _git(
        self,
        what: str,
        command: str,
        options: Sequence[str],
        refs: Sequence[str],
        stdin: bytes = b"",
    ) -> str:
        if not self.is_reachable:
            hint = f"leave out --offline, or pass --repo-map {self.name}=PATH"
            raise MissingInputError(f"{what} needs the network", hint=hint)
        address, env = (str(self._local.git_dir), {}) if self._local else self._access(self, command == "push")
        arguments = (command, *options, "--", address, *refs)
        if self._workspace.options.verbose:
            self._workspace.report(Problem(f"running: {shlex.join(['git', *arguments])}"))
        result = self.scratch_repository.run(
            *arguments, stdin=stdin, env=env, interactive=os.isatty(0) and sys.stderr.isatty()
        )
        if result.code:
            said = f"{result.stdout.decode(errors='replace')}\n{result.complaint}"
            raise RejectedError(classify(what, self._workspace.secrets.scrub(said)))
        return os.fsdecode(result.stdout)


class Servers:
    """The run's servers by URL."""

    def __init__(
        self, workspace: Workspace, *, read: Credentials, write: Credentials | None = None, remote: str = ""
    ) -> None:
        """`remote` is the checkout's remote to use instead of `origin`."""
        self._workspace, self._read, self.write, self.remote = workspace, read, write, remote
        self._servers: Memo[Server] = Memo()
        self._mapped: Memo[Repository] = Memo()
        self._opened: Memo[Server] = Memo()
        self._own_names: set[str] = set()

    @property
    def remote_name(self) -> str:
        return self.remote or self._workspace.checkout.main_remote

    @cached_property
    def own_url(self) -> str:
        """Where the checkout's commits are published. Empty if it has no remote."""
        checkout = self._workspace.checkout
        if self.remote and self.remote not in checkout.remotes:
            hint = did_you_mean(self.remote, checkout.remotes) or "`git remote` lists them"
            raise InputError(f"the checkout has no remote {self.remote!r}", hint=hint)
        return checkout.remotes.get(self.remote_name, "")

    @property
    def own(self) -> Server:
        return self._servers.get("own", self._open_own)

    def call_own(self, names: Iterable[str]) -> None:
        """Take these URLs for other names of the checkout's repository."""
        self._own_names.update(map(urls.identity, names))

    def is_own(self, url: str) -> bool:
        if not url or urls.identity(url) == urls.identity(self.own_url):
            return True
        if folder := self._workspace.mapped(url):
            return self._mapped.get(folder, lambda: self._workspace.repository(folder)) is self._own_local
        return urls.identity(url) in self._own_names

    def open(self, url: str) -> Server:
        if self.is_own(url):
            return self.own
        return self._opened.get(url, lambda: self._servers.get(self._place(url), lambda: self._open(url)))

    def is_at(self, url: str, server: Server) -> bool:
        """Whether a URL names this server. Opens nothing."""
        if server.is_own or self.is_own(url):
            return server.is_own and self.is_own(url)
        return self._place(url) == self._place(server.url)

    def _place(self, url: str) -> Path | str:
        folder = self._workspace.mapped(url)
        return folder.resolve() if folder else urls.identity(url)

    @cached_property
    def caller(self) -> CallerGit:
        return CallerGit(self._workspace.checkout)

    def _access(self, server: Server, pushing: bool) -> tuple[str, dict[str, str]]:
        """A push never uses the read credentials. A read uses the push credentials if it has no others."""
        credentials, url, caller = self._read, server.url, self.caller
        if pushing and server.is_own:
            url = caller.get(f"remote.{self.remote_name}.pushurl") or url
        login = None if pushing else credentials.for_git(url)
        if not login and self.write:
            credentials, login = self.write, self.write.for_git(url)
        env = git_access(credentials, url, login)
        settings = caller.transport_settings(with_credentials=login is None)
        first = int(env["GIT_CONFIG_COUNT"])
        for number, (key, value) in enumerate(settings, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        if any(key.startswith("url.") for key in caller.keys):
            # The caller's own `insteadOf` may lead anywhere, such as to a mirror on disk.
            env["GIT_ALLOW_PROTOCOL"] += ":file"
        return git_url(url), env | {"GIT_CONFIG_COUNT": str(first + len(settings))}

    @cached_property
    def _own_local(self) -> Repository | None:
        checkout, url = self._workspace.checkout, self.own_url
        if not url:
            return checkout
        folder = self._workspace.mapped(url)
        if not folder and (path := urls.local_path(url)):
            folder = (checkout.work_tree or checkout.git_dir) / path
        return self._workspace.repository(folder) if folder else None

    def _open_own(self) -> Server:
        return Server(self._workspace, self.own_url, self._own_local, self._access, is_own=True)

    def _open(self, url: str) -> Server:
        if folder := self._workspace.mapped(url):
            repository = self._workspace.repository(folder)
            if repository.git_dir.is_relative_to(self._workspace.scratch):
                raise InputError(
                    f"{folder} is not a git repository", hint="correct --repo-map, or run `git init --bare`"
                )
            return Server(self._workspace, url, repository, self._access, is_own=False)
        if path := urls.local_path(url):
            hint = f"to use it, pass --repo-map {url}={path}"
            raise MissingInputError(f"{url} is a local path outside the checkout", hint=hint)
        self._workspace.require_allowed(url)
        return Server(self._workspace, url, None, self._access, is_own=False)


def _local_listing(repository: Repository, *, prefer_remote: bool) -> Listing:
    refs = served_refs(repository, prefer_remote=prefer_remote)
    # In a work tree, HEAD is whatever someone is working on.
    default = repository.default_branch if repository.work_tree else repository.current_branch
    return _with_head(refs, default)


def _with_head(refs: dict[str, str], default: str) -> Listing:
    """A server that was made with `git init --bare` often has its HEAD on a branch that nobody pushed."""
    default = next((name for name in (default, "main", "master") if HEADS + name in refs), default)
    others = {name: commit for name, commit in refs.items() if name != "HEAD"}
    return Listing(others | ({"HEAD": refs[HEADS + default]} if HEADS + default in refs else {}), default)
