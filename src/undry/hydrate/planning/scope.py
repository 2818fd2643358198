"""What one run knows about the fleet as a whole."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from undry.fleet import App, Fleet
from undry.fleet.absences import QuietFailures, lineage
from undry.fleet.changes import mentions_children
from undry.hydrate.branch.index import Basis, Entry
from undry.hydrate.branch.metadata import DryCommit
from undry.hydrate.plan import DryRef
from undry.hydrate.planning.targets import AppTarget, BranchTarget, defining_url, place
from undry.hydrate.remote.dry import DryRepoView, read_commit
from undry.hydrate.remote.servers import Servers
from undry.model.problems import Problem
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo

GroupKey = tuple[str, str]


class HydrationScope:
    def __init__(self, fleet: Fleet, view: DryRepoView, roots: Sequence[str] = (), owner: str = "") -> None:
        """`roots` are the PATH arguments that the fleet was loaded from, if any.

        `owner` names where the apps are defined, when that is not the view's repository.
        """
        self.fleet, self.view, self.session, self.roots = fleet, view, view.session, tuple(roots)
        self.branch_targets = place(fleet.apps, view)
        self.defining_url = defining_url(fleet.apps, view)
        self.owner = owner or urls.identity(self.defining_url)
        self.selected = dict.fromkeys(fleet.selected(sharded=False))
        self.by_name = {"/".join(app.id): app for app in fleet.apps}
        self._is_external = bool(owner)
        self._quiet = QuietFailures(fleet)
        self._commits: Memo[DryCommit] = Memo()

    @cached_property
    def failures(self) -> list[Problem]:
        """What went wrong outside the branches, and may be keeping hydrated apps out of sight."""
        return [*self.fleet.errors, *self._named(app for app in self.selected if not app.hydration)]

    @cached_property
    def pruning_doubt(self) -> Problem | None:
        """Why an app that is not in the fleet may exist all the same."""
        if self.is_narrowed:
            hint = "run --prune without PATH, --app, -l, --instance or --no-recurse"
            return Problem("nothing is pruned while only some apps are selected", hint=hint)
        if self.is_hidden_by_failure:
            return Problem("nothing is pruned while a failure could be hiding apps", hint="repair it, and run again")
        return None

    @property
    def unhydrated_parents(self) -> list[Problem]:
        """Only a hydrated parent hands Argo CD children that sync from their hydrated paths."""
        by_rule = (app for app in self.selected if app.hydration and app.hydration.by_rule and app.parent)
        parents = dict.fromkeys(self.by_name.get("/".join(app.parent or ())) for app in by_rule)
        hint = "select it with a rule too"
        return [
            Problem(f"{it.id} is not hydrated, so Argo CD goes on rendering its children itself", it.origin, hint)
            for it in parents
            if it and not it.hydration and not it.problem
        ]

    def with_ancestry(self, entry: Entry, app: App) -> Entry:
        """Records where to look for a failure, should the app go missing."""
        producers = list(lineage(app, self.fleet))
        parent, *forebears = ["/".join(it.id) for it in producers if isinstance(it, App)] or [""]
        top = producers[-1] if producers else app
        origin = top.origin if isinstance(top, App) else top.resource.origin
        # What a chart or a kustomization makes has no line, and their failures are never quiet.
        is_file = origin.line and not self._is_external and self.view.tree.lookup(origin.file)
        return replace(entry, parent=parent, forebears=tuple(forebears), root_file=origin.file if is_file else "")

    def failure_behind(self, entry: Entry) -> Problem | None:
        """Why an entry that no app claims is likely that of a failed app, rather than a moved or removed one."""
        if owner := self.by_name.get(entry.app):
            return self._quiet.of_app(owner)
        nearest = next(filter(None, map(self.by_name.get, (entry.parent, *entry.forebears))), None)
        own = self._quiet.of_app(nearest) if nearest else entry.root_file and self._quiet.of_file(entry.root_file)
        # A parent that is gone too may have moved, to where any failure could be hiding it.
        is_untraced = entry.parent and entry.parent not in self.by_name
        return own or next(iter(self._hiding if is_untraced else self.fleet.errors), None)

    def _named(self, apps: Iterable[App]) -> list[Problem]:
        broken = ((app, app.problem.located(app.origin)) for app in apps if app.problem and _may_hide_apps(app))
        return [replace(problem, message=f"{problem.message} (app {app.id})") for app, problem in broken]

    @cached_property
    def _hiding(self) -> list[Problem]:
        return [*self.fleet.errors, *self._named(self.fleet.apps)]

    @property
    def is_hidden_by_failure(self) -> bool:
        return bool(self._hiding)

    @cached_property
    def is_narrowed(self) -> bool:
        options = self.session.options
        return bool(self.roots or options.apps or options.selector or options.instance or not options.recurse)

    @property
    def is_whole_repository(self) -> bool:
        return not self._is_external and not self.is_narrowed

    @property
    def sees_all_apps(self) -> bool:
        """`--app` and `-l` narrow what is hydrated, but unlike the others they leave every app in the fleet."""
        options = self.session.options
        return not self.roots and not options.instance and options.recurse

    def owns(self, entry: Entry) -> bool:
        """Whether the entry's app is defined where ours are."""
        return entry.defined_in == self.owner or (
            not self._is_external and bool(entry.defined_in) and self.view.is_own(f"https://{entry.defined_in}")
        )

    def group_key(self, placed: AppTarget) -> GroupKey:
        """As in Argo CD, `main` and `HEAD` are two dry sources even where they are one commit."""
        source = placed.dry_source
        if not source:
            return "", self.view.branch
        return "" if self.view.is_own(source.repo_url) else urls.identity(source.repo_url), source.target_revision

    def dry_commit(self, placed: AppTarget | None) -> DryCommit:
        view, url = self.view, self.defining_url
        repository, sha = view.repository, view.commit
        if source := placed and placed.dry_source:
            snapshot = view.snapshot(source.repo_url, source.target_revision, source.tag_prefix)
            repository, sha, url = snapshot.repository or repository, snapshot.revision, source.repo_url
        return self._commits.get((url, sha), lambda: read_commit(repository, url, sha))

    def dry_refs(self, branch_target: BranchTarget) -> tuple[DryRef, ...]:
        """All that was followed, but for what only the apps of other branches read, and hydrated branches."""
        mine = self._source_keys(placed.app for placed in branch_target.apps)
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
        servers, name = self.session.service(Servers), ref.revision.removeprefix(HEADS)
        candidates = (it for it in self.branch_targets if name in (it.branch, it.sync_branch))
        return any(it.server and servers.is_at(ref.repo_url, it.server) for it in candidates)


def _may_hide_apps(failed: App) -> bool:
    """Not so one that only `--no-skip` has rendered, which must change no answer."""
    return bool(failed.definition_problem) or not failed.sources or mentions_children(failed)
