"""What one run knows about the fleet as a whole."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from undry.fleet.app import App
from undry.fleet.coverage import Coverage, Gone, Lineage, Present, Unknown, about_app, lineage_of
from undry.fleet.fleet import Fleet
from undry.hydrate.branch.index import Basis, Entry
from undry.hydrate.branch.metadata import DryCommit
from undry.hydrate.plan import DryRef
from undry.hydrate.planning.targets import AppTarget, BranchTarget, assign_branches, defining_url
from undry.hydrate.remote.dry import DryRepoView, read_commit
from undry.hydrate.report import app_id
from undry.model.problems import Problem
from undry.model.resources.application import AppId
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo

GroupKey = tuple[str, str]


class HydrationScope:
    def __init__(
        self,
        fleet: Fleet,
        view: DryRepoView,
        roots: Sequence[str] = (),
        owner: str = "",
        dry_views: Sequence[DryRepoView] = (),
    ) -> None:
        """`roots` are the PATH arguments that the fleet was loaded from, if any.

        Where a cluster defines the apps, `owner` names it, and `dry_views` are the dry commits that they read.
        """
        self.fleet, self.view, self.services, self.roots = fleet, view, view.services, tuple(roots)
        self.branch_targets = assign_branches(fleet.apps, view)
        self.defining_url = defining_url(fleet.apps, view)
        self.owner = owner or urls.identity(self.defining_url)
        self.selected = dict.fromkeys(fleet.selected(sharded=False))
        self.by_name = {"/".join(app.id): app for app in fleet.apps}
        self._is_external, self._dry_views = bool(owner), dry_views
        self.engine, self.coverage = fleet.engine, Coverage(fleet)
        self.instance_keys: Memo[str] = Memo()
        self._commits: Memo[DryCommit] = Memo()

    @cached_property
    def failures(self) -> list[Problem]:
        """What went wrong outside the branches, and may be keeping hydrated apps out of sight."""
        parents = self.coverage.failed_parents.items()
        return [
            *self.fleet.errors,
            *(about_app(*it) for it in parents if it[0] in self.selected and not it[0].hydration),
        ]

    @property
    def unhydrated_parents(self) -> list[Problem]:
        """Only a hydrated parent hands Argo CD children that sync from their hydrated paths."""
        by_rule = (app for app in self.selected if app.hydration and app.hydration.by_rule and app.parent)
        parents = dict.fromkeys(self.by_name.get("/".join(app.parent or ())) for app in by_rule)
        hint = "select it with a rule too"
        return [
            Problem(f"{it.id} is not hydrated, so Argo CD goes on rendering its children itself", it.origin, hint)
            for it in parents
            if it and not it.hydration and not self.engine.problem(it)
        ]

    def with_lineage(self, entry: Entry, app: App) -> Entry:
        """Records where to look for a failure, should the app go missing."""
        lineage = lineage_of(app, self.fleet)
        parent, *ancestors = ["/".join(it) for it in lineage.producers if isinstance(it, AppId)] or [""]
        root_file, file = ("", "") if self._is_external else (lineage.root_file, lineage.file)
        return replace(
            entry, parent=parent, ancestors=tuple(ancestors), root_file=root_file, file=file, clusters=lineage.clusters
        )

    def owner_of(self, entry: Entry) -> Present | Gone | Unknown:
        """What became of the app of an entry that no app claims. One that fails may only seem to have moved."""
        producers = tuple(app_id(name) for name in (entry.parent, *entry.ancestors) if name)
        lineage = Lineage(producers, entry.root_file, file=entry.file, clusters=entry.clusters)
        found = self.coverage.of(app_id(entry.app), lineage)
        problem = isinstance(found, Present) and (
            self.coverage.failure_of(found.app) or self.coverage.doubt_about(found.app)
        )
        return Unknown(problem) if problem else found

    @property
    def is_whole_repository(self) -> bool:
        return not self._is_external and not self.coverage.is_narrowed

    def owns(self, entry: Entry) -> bool:
        """Whether the entry's app is defined where ours are."""
        return entry.defined_in == self.owner or (
            not self._is_external and bool(entry.defined_in) and self.view.is_own(f"https://{entry.defined_in}")
        )

    def group_key(self, target: AppTarget) -> GroupKey:
        """As in Argo CD, `main` and `HEAD` are two dry sources even where they are one commit."""
        source = target.dry_source
        if not source:
            return "", self.view.branch
        return "" if self.view.is_own(source.repo_url) else urls.identity(source.repo_url), source.target_revision

    def dry_commit(self, target: AppTarget | None) -> DryCommit:
        repository, sha, url = self.view.repository, self.view.commit, self.defining_url
        if target and (source := target.dry_source):
            view = target.app.context.view
            snapshot = view.snapshot(source.repo_url, source.target_revision, source.tag_prefix)
            repository, sha, url = snapshot.repository or view.repository, snapshot.revision, source.repo_url
        return self._commits.get((url, sha), lambda: read_commit(repository, url, sha))

    def dry_refs(self, branch_target: BranchTarget) -> tuple[DryRef, ...]:
        """All that was followed, but for what only the apps of other branches read, and hydrated branches."""
        if self._dry_views:
            return tuple(dict.fromkeys(ref for it in self._dry_views for _, ref in sorted(it.resolved.items())))
        mine = self._source_keys(target.app for target in branch_target.apps)
        refs = [self.view.own_ref] if self.view.branch else []
        for key, ref in sorted(self.view.resolved.items()):
            if key in mine or (key not in self._all_source_keys and not self._is_hydrated(ref)):
                refs.append(ref)
        return tuple(refs)

    def basis(self, branch_target: BranchTarget) -> Basis:
        refs = self.dry_refs(branch_target)[bool(self.view.branch) :]
        keys = {self.view.ref_key(ref.repo_url, ref.revision, ref.tag_prefix): ref.commit for ref in refs}
        return Basis(self.view.commit, keys, self.roots)

    @cached_property
    def _all_source_keys(self) -> set[str]:
        return self._source_keys(self.fleet.apps)

    def _source_keys(self, apps: Iterable[App]) -> set[str]:
        named = {(it.repo_url, it.target_revision, it.tag_prefix) for app in apps for it in app.application.sources}
        return {self.view.ref_key(*source) for source in named}

    def _is_hydrated(self, ref: DryRef) -> bool:
        servers, name = self.view.servers, ref.revision.removeprefix(HEADS)
        candidates = (it for it in self.branch_targets if name in (it.branch, it.sync_branch))
        return any(it.server and servers.is_at(ref.repo_url, it.server) for it in candidates)
