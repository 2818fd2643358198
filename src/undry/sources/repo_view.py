"""The repository at one revision, and what each `repoURL` and `targetRevision` means from there."""

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, Self

from undry.model.config.file import CONFIG_FILE, Config, parse_config
from undry.model.problems import InputError
from undry.sources.edits import Edits
from undry.sources.git import revisions, urls
from undry.sources.git.repository import Repository
from undry.sources.git.revisions import HEADS, NO_COMMIT
from undry.sources.git.submodules import with_submodules
from undry.sources.memo import Memo
from undry.sources.pins import Pins
from undry.sources.services import Services
from undry.sources.tree import Tree


class Snapshot(NamedTuple):
    """A source's files. `revision` is a commit, a chart version or a digest."""

    tree: Tree
    revision: str
    repository: Repository | None = None
    # The ref that the revision named, if it named one.
    ref: str | None = None


class RepoView:
    # Whether the options hold all that Argo CD would say of the cluster, as they do in its plugin.
    is_told_capabilities = False

    def __init__(
        self,
        services: Services,
        repository: Repository,
        commit: str | None,
        *,
        refs: Mapping[str, str] | None = None,
        own_urls: Iterable[str] = (),
        stands_for: str = "",
    ) -> None:
        """Without `commit`, the working tree.

        Without `refs` this is a preview: `HEAD` and the default branch mean this very tree. With them, every
        revision of this repository is looked up there alone, so `refs` needs a `HEAD`. In a preview,
        `stands_for` names a branch that means this tree in place of the default one.
        """
        self.services, self.repository, self.is_preview = services, repository, refs is None
        self.is_working_tree, self.stands_for = commit is None, stands_for
        self.commit = commit or repository.commit("HEAD") or NO_COMMIT
        tree = repository.tree(commit) if commit else repository.working_tree()
        self.tree = with_submodules(services, repository, "", tree)
        # Each ref that was followed, by repository, with the commit that it named.
        self.followed: dict[tuple[Repository, str], str] = {}
        self._given_refs, self._given_urls = refs, tuple(own_urls)
        self._snapshots: Memo[Snapshot] = Memo()
        self.edits = Edits()

    @classmethod
    def preview(cls, services: Services, rev: str | None = None) -> Self:
        """The checkout at `rev`, else at `--rev`, else its working tree."""
        checkout = services.checkout
        rev = rev or services.options.rev or (None if checkout.work_tree else "HEAD")
        if rev is None:
            return cls(services, checkout, None)
        commit = checkout.commit(rev) or checkout.commit(f"refs/remotes/{checkout.main_remote}/{rev}")
        if not commit:
            raise InputError(f"revision {rev!r} not found", hint="check the spelling, or fetch it")
        return cls(services, checkout, commit)

    def edited(self, services: Services, edits: Edits) -> Self:
        """The same revision, with trial edits to its files and to those that it gets from elsewhere."""
        view = copy.copy(self)
        view.services, view.edits, view.tree = services, edits, edits.tree(self.tree)
        view.followed, view._snapshots = {}, Memo()
        for name in ("config", "pins"):
            vars(view).pop(name, None)
        return view

    @cached_property
    def config(self) -> Config:
        name, text = self.config_file
        return parse_config(text, self.services.yaml_limits, name)

    @property
    def config_file(self) -> tuple[str, bytes]:
        """The name and text of undry.yaml, or of the file that the caller tries in its place."""
        if trial := self.services.trial_config:
            if not self.is_preview:
                hint = f"commit the file as {CONFIG_FILE}, so that every hydrated commit follows from a dry one"
                raise InputError("--config is only for commands that preview", hint=hint)
            return trial
        return CONFIG_FILE, self.tree.read(CONFIG_FILE) or b""

    @cached_property
    def pins(self) -> Pins:
        return Pins(self.services, self.services.fetched, self.tree)

    def is_own(self, url: str) -> bool:
        """Whether a URL means this repository."""
        return urls.identity(url) in self._own

    def snapshot(self, url: str, revision: str, tag_prefix: str = "") -> Snapshot:
        """A git repository at a revision."""
        find = self._own_snapshot if self.is_own(url) else self._other_snapshot
        return self._snapshots.get((url, revision, tag_prefix), lambda: find(url, revision, tag_prefix))

    @cached_property
    def _own(self) -> set[str]:
        places = [place for place in (self.repository.work_tree, self.repository.git_dir) if place]
        # A clone of the folder that a URL is mapped to is a checkout of that URL.
        origins = [
            (places[0] / path).resolve() for path in map(urls.local_path, self.repository.remotes.values()) if path
        ]
        mapped = (url for url, path in self.services.options.repo_map.items() if path.resolve() in places + origins)
        names = [*self.repository.remotes.values(), *self.config.urls, *self._given_urls, *mapped, *map(str, places)]
        return {urls.identity(name) for name in names}

    @cached_property
    def _refs(self) -> Mapping[str, str]:
        if self._given_refs is not None:
            return self._given_refs
        return revisions.served_refs(self.repository, prefer_remote=True)

    def _own_snapshot(self, url: str, revision: str, tag_prefix: str) -> Snapshot:
        repository = self.repository
        if self.is_preview:
            is_head = revision in ("", "HEAD")
            if is_head and not self.stands_for:
                return Snapshot(self.tree, self.commit, repository)
            revision = HEADS + repository.default_branch if is_head else revision
            if revision.removeprefix(HEADS) == (self.stands_for or repository.default_branch):
                return Snapshot(self.tree, self.commit, repository)
        refs, server = self._refs, self.services.mapped(url) if self.is_preview else None
        # A clone may lack a branch that the mapped copy of its server has.
        if server and not revisions.find_ref(refs, revision, tag_prefix) and not repository.commit(revision):
            repository = self.services.repository(server)
            refs = self.services.mirrors.refs(repository)
        commit, ref = revisions.resolve(repository, refs, revision, urls.without_password(url), tag_prefix)
        return self._followed(repository, url, commit, ref)

    def _other_snapshot(self, url: str, revision: str, tag_prefix: str) -> Snapshot:
        repository, shown = self.services.mirrors.open(url, revision), urls.without_password(url)
        if revisions.FULL_SHA.fullmatch(revision):
            return self._followed(repository, url, revisions.resolve(repository, {}, revision, shown)[0], None)
        # A ref that is neither branch nor tag was fetched just now, so an earlier listing may lack it.
        refs = self.services.mirrors.refs(repository, revision if revision.startswith("refs/") else "")

        def current() -> str:
            return revisions.resolve(repository, refs, revision, shown, tag_prefix)[0]

        commit = self.pins.resolve("revisions", f"{urls.identity(url)}@{tag_prefix}{revision or 'HEAD'}", current)
        ref = revisions.find_ref(refs, revision, tag_prefix)
        ref = ref if ref and refs[ref] == commit else None
        if self.is_preview and repository.work_tree and ref in ("HEAD", HEADS + repository.current_branch):
            tree = with_submodules(self.services, repository, url, repository.working_tree())
            return Snapshot(self.edits.tree(tree), commit, repository, ref)
        return self._followed(repository if ref else self.services.mirrors.open(url, commit), url, commit, ref)

    def _followed(self, repository: Repository, url: str, commit: str, ref: str | None) -> Snapshot:
        if ref:
            self.followed[repository, ref] = commit
        tree = with_submodules(self.services, repository, url, repository.tree(commit))
        return Snapshot(self.edits.tree(tree), commit, repository, ref)
