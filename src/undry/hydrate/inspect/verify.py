"""Rendering a branch's recorded dry commits again, and comparing. It trusts neither the cache nor input keys."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal

import msgspec

from undry.fleet.execution.engine import Engine
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Basis
from undry.hydrate.branch.metadata import read_metadata
from undry.hydrate.branch.paths import MANIFEST, METADATA
from undry.hydrate.planning import guards
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render, render_manifests, repeat_renders
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.secrets.generated import with_kept_values
from undry.hydrate.planning.targets import AppTarget, find_server
from undry.hydrate.remote.dry import ANY_OWN_REVISION, DryRepoView
from undry.hydrate.remote.servers import Servers
from undry.hydrate.run import OUTSIDE, load_scope
from undry.model.problems import InputError, Problem, UndryError
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo
from undry.sources.services import Services

_REASON = "verify trusts no earlier render"
# The branch is judged by what it holds, whatever was needed to put that there.
_ANY_OUTPUT = Policy(allow_secrets=True, allow_varying=("*",))
_READ_BY_ARGOCD = (".yaml", ".yml", ".json", ".jsonnet")


class Verdict(msgspec.Struct, frozen=True):
    """`varies` means that the path differs only in generated values."""

    path: str
    app: str
    dry_sha: str
    status: Literal["ok", "different", "varies", "failed"]
    difference: str = ""
    problem: Problem | None = None


def as_on_branch(target: AppTarget, render: Render, branch: Branch, engine: Engine, blobs: Blobs) -> Render:
    """The render, with the generated values that the branch has."""
    render = repeat_renders(engine, {target.app: render}, blobs)[target.app]
    return with_kept_values(target.app, render, branch.manifest(target.path), engine, _ANY_OUTPUT, blobs)


class Verification:
    def __init__(
        self,
        services: Services,
        servers: Servers,
        branch: str,
        repo_url: str = "",
        paths: Sequence[str] = (),
        dry_branch: str = "",
    ) -> None:
        """Without `repo_url`, the branch is looked for in the checkout's remote, then wherever apps are hydrated."""
        if services.options.cache:
            raise ValueError("verifying needs a run without the cache, from which discovery would take parents")
        self._workspace, self._engine, self._paths = services, Engine(services), tuple(paths)
        self._view = DryRepoView.current(services, servers, dry_branch, may_be_empty=bool(paths))
        self._scopes: Memo[tuple[HydrationScope, dict[str, AppTarget]]] = Memo()
        name = branch.removeprefix(HEADS)
        server = find_server(servers, name, repo_url, lambda: self._today.branch_targets, self._view.branch)
        self.branch = Branch.fetch(server, name)

    def verdicts(self) -> list[Verdict]:
        branch = self.branch
        paths = sorted({*branch.hydrated_paths(), *branch.index.paths})
        if not paths:
            raise InputError(f"{branch.name} holds no hydrated manifests", hint="name a branch that a hydrator wrote")
        verdicts, work = [], dict[HydrationScope, list[AppTarget]]()
        for path in paths:
            try:
                scope, target = self._locate(path)
            except UndryError as error:
                app = branch.index.paths[path].app if path in branch.index.paths else ""
                verdicts.append(Verdict(path, app, branch.dry_sha_of(path), "failed", problem=error.problem))
                continue
            if target.app in scope.selected:
                work.setdefault(scope, []).append(target)
        if work and not branch.index.mixed:
            scope, known = max(work, key=lambda it: len(work[it])), set(paths)
            work[scope] += (
                it for path, it in self._targets_here(scope).items() if path not in known and self._is_due(it, scope)
            )
        for scope, apps in work.items():
            with Blobs(self._workspace.scratch) as blobs:
                renders = render_manifests(self._engine, {it.app: _REASON for it in apps}, blobs, fresh=True)
                verdicts += [self._judge(target, scope, renders[target.app], blobs) for target in apps]
        return sorted(verdicts, key=lambda verdict: verdict.path)

    def _is_due(self, target: AppTarget, scope: HydrationScope) -> bool:
        """Whether the branch's dry commit has this app, so that its absence is a difference."""
        if target.app not in scope.selected or target.problem or self._engine.problem(target.app):
            return False
        return scope.dry_commit(target).sha == self.branch.dry_sha

    @cached_property
    def _today(self) -> HydrationScope:
        return load_scope(self._engine, self._view, self._paths)

    def _locate(self, path: str) -> tuple[HydrationScope, AppTarget]:
        """The app behind a path, as it was defined when the path was hydrated."""
        failure = None
        for basis in self._bases(path):
            try:
                scope, by_path = self._scope_at(basis)
            except UndryError as error:
                failure = failure or error.problem
                continue
            if path in by_path:
                return scope, by_path[path]
            failure = failure or next(iter(scope.failures), None)
        message = "no Application is hydrated to this path" + (f": {failure.message}" if failure else "")
        raise InputError(message, hint="if it is not defined in this repository, pass its file as PATH")

    def _bases(self, path: str) -> Iterator[Basis]:
        """Where to look for the app, best first. A path whose app was removed is found in a later place."""
        branch, claimed = self.branch, self.branch.dry_sha_of(path)
        entry = branch.index.paths.get(path)
        last_change = read_metadata(branch.read(f"{path}/{METADATA}"))[1]
        basis = entry and (entry.basis or branch.index.basis)
        rewritten = entry and entry.blob != branch.manifest_id(path) and last_change not in ("", entry.dry_sha)
        if basis and not rewritten:
            # The note moves on without a commit, and then claims that a later dry commit gives the same manifests.
            if claimed and claimed != basis.commit and set(basis.refs.values()) <= {basis.commit}:
                yield Basis(claimed, dict.fromkeys(basis.refs, claimed), basis.roots)
            yield basis
        today = self._targets_here(self._today).get(path)
        source = today and today.dry_source
        if claimed and today and source and self._today.dry_commit(today).sha != self._view.commit:
            key = self._view.ref_key(source.repo_url, source.target_revision, source.tag_prefix)
            yield Basis(self._view.commit, {key: claimed})
        for sha in filter(None, (claimed, last_change)):
            yield Basis(sha, {ANY_OWN_REVISION: sha})
        if claimed:
            yield Basis(self._view.commit, {ANY_OWN_REVISION: claimed})

    def _scope_at(self, basis: Basis) -> tuple[HydrationScope, dict[str, AppTarget]]:
        def load() -> tuple[HydrationScope, dict[str, AppTarget]]:
            root = self._workspace.checkout.work_tree or self._workspace.options.directory
            paths = self._paths or [str(root / path) for path in basis.roots if path != OUTSIDE]
            scope = load_scope(self._engine, self._view.at(basis), paths)
            return scope, self._targets_here(scope)

        return self._scopes.get((basis.commit, basis.roots, *basis.refs.items()), load)

    def _targets_here(self, scope: HydrationScope) -> dict[str, AppTarget]:
        here = (it for it in scope.branch_targets if it.server is self.branch.server)
        matching = (it for it in here if self.branch.name in (it.branch, it.sync_branch))
        return self._by_path.get(scope, lambda: {target.path: target for it in matching for target in it.apps})

    @cached_property
    def _by_path(self) -> Memo[dict[str, AppTarget]]:
        return Memo()

    def _judge(self, target: AppTarget, scope: HydrationScope, render: Render, blobs: Blobs) -> Verdict:
        path = target.path
        if render.problem:
            return Verdict(path, target.name, self.branch.dry_sha_of(path), "failed", problem=render.problem)
        about = path, target.name, scope.dry_commit(target).sha
        extra = "".join(f"{file} is not from the hydrator, and Argo CD applies it too.\n" for file in self._extra(path))
        if render.blob == self.branch.manifest_id(path):
            return Verdict(*about, "different" if extra else "ok", extra)
        render, found = as_on_branch(target, render, self.branch, self._engine, blobs), self.branch.manifest(path)
        if render.blob == self.branch.manifest_id(path):
            return Verdict(*about, "different" if extra else "varies", extra)
        expected = blobs.get(render.blob)
        return Verdict(*about, "different", guards.show_difference(path, expected, found, self._workspace) + extra)

    def _extra(self, path: str) -> list[str]:
        assert self.branch.commit
        names = self.branch.server.scratch_repository.tree(self.branch.commit).children(path)
        own = {MANIFEST, *self.branch.manifest_files(path)}
        return [f"{path}/{name}" for name in names if name not in own and name.endswith(_READ_BY_ARGOCD)]
