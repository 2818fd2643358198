"""The plan of one branch, app by app."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from undry.fleet.coverage import Unknown
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.message import path_readme
from undry.hydrate.branch.metadata import path_metadata
from undry.hydrate.branch.paths import MANIFEST, METADATA, README
from undry.hydrate.plan import AppResult, BranchPlan, Change, Edit
from undry.hydrate.planning import guards, orphans
from undry.hydrate.planning.causes import Causes
from undry.hydrate.planning.expect import Expectation
from undry.hydrate.planning.history import Group, write_history
from undry.hydrate.planning.manifests import input_key
from undry.hydrate.planning.ownership import Ownership
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render, Renders
from undry.hydrate.planning.scope import GroupKey, HydrationScope
from undry.hydrate.planning.targets import AppTarget, BranchTarget
from undry.model.config.file import CONFIG_FILE
from undry.model.problems import InputError, Problem, UndryError
from undry.model.settings.argocd_cm import Settings
from undry.sources.tree import FILE


@dataclass(frozen=True)
class Means:
    """What the drafts of one run share."""

    scope: HydrationScope
    policy: Policy
    renders: Renders
    causes: Causes
    blobs: Blobs


class Draft:
    """Make one, render what `to_render` names, repeat what `changing` names, then `finish`."""

    def __init__(self, branch_target: BranchTarget, means: Means) -> None:
        assert branch_target.server
        self._branch_target, self._means, self._scope, self._policy = branch_target, means, means.scope, means.policy
        self._tip = branch_target.server.listing.tip(branch_target.branch)
        self._branch = Branch.fetch(branch_target.server, branch_target.branch, start=branch_target.sync_branch)
        if self._branch.blob(CONFIG_FILE) and not self._branch.dry_sha:
            message = f"{branch_target.branch} holds {CONFIG_FILE}, so it is a dry branch, and is never hydrated to"
            raise InputError(message, hint="hydrate to a branch of its own, such as 'env/dev'")
        self._old = self._branch.index.paths
        self._claimed = {placed.path for placed in branch_target.apps}
        self._ownership = Ownership(self._old, self._claimed, self._scope, by_project=self._policy.guard_projects)
        self._refusals = {placed: self._refusal(placed) for placed in branch_target.apps}
        self._groups: dict[GroupKey, Group] = {}
        self._behind: dict[str, str] = {}
        self._warnings = list(branch_target.warnings)
        if self._tip and not branch_target.server.listing.tip(branch_target.sync_branch):
            message = f"its sync branch {branch_target.sync_branch} does not exist, so Argo CD has nothing to sync"
            self._warnings.append(Problem(message, hint=f"create it from the first commit of {branch_target.branch}"))
        self._expectation = Expectation(self._policy.reviews, self._branch, self._scope.services, means.blobs)

    def to_render(self) -> dict[AppTarget, str]:
        """With the reason for each. Even `--no-skip` leaves an app that may vary alone, so that it keeps its bytes."""
        skip, reasons = self._scope.services.options.skip, {}
        for placed, refusal in self._refusals.items():
            if refusal or placed.app not in self._scope.selected:
                continue
            if not self._has_same_inputs(placed):
                reasons[placed] = "its inputs changed" if placed.path in self._old else "the index does not have it"
            elif not skip and not self._scope.engine.may_vary(placed.app):
                reasons[placed] = "--no-skip"
        return reasons

    def changing(self) -> Iterator[AppTarget]:
        for placed in self.to_render():
            render = self._means.renders[placed.app]
            if not render.problem and render.blob != self._manifest(placed.path):
                yield placed

    def finish(self) -> BranchPlan:
        branch_target, rendered = self._branch_target, set(self.to_render())
        results = [self._settle(placed, placed in rendered) for placed in branch_target.apps]
        results += [self._settle_unclaimed(path, old) for path, old in self._old.items() if path not in self._claimed]
        if len(self._groups) > 1:
            names = ", ".join(f"{it.dry.repo_url} at {key[1] or 'HEAD'}" for key, it in sorted(self._groups.items()))
            message = f"it is fed by several dry sources, and its note can name only one: {names}"
            self._warnings.append(Problem(message, hint="give each dry source a branch of its own"))
        plan = BranchPlan(
            branch_target.repo_url,
            branch_target.branch,
            branch_target.sync_branch,
            "failed",
            tip=self._tip,
            base=self._branch.commit,
            base_note=self._branch.note,
            apps=tuple(results),
            warnings=tuple(dict.fromkeys([*self._warnings, *self._expectation.warnings])),
        )
        has_failures = any(result.problem for result in results)
        if self._expectation.is_broken or (has_failures and not self._policy.keep_going):
            return plan
        if not self._groups:
            return replace(plan, status="failed" if has_failures else "current", hydrated_sha=self._tip or "")
        groups = [group for _, group in sorted(self._groups.items())]
        for group in groups:
            group.is_whole = not has_failures and all(result.change != "unselected" for result in self._known(results))
        commits, note = write_history(
            self._branch, groups, self._behind, self._scope.basis(branch_target), self._means.blobs
        )
        is_current = self._tip and not commits and note == self._branch.note
        return replace(
            plan,
            status="current" if is_current else "pending",
            commits=commits,
            note=note,
            dry_refs=self._scope.dry_refs(branch_target),
            hydrated_sha="" if commits else self._tip or "",
        )

    def _known(self, results: list[AppResult]) -> Iterator[AppResult]:
        """The results of apps that the fleet has and that have files on the branch."""
        return (result for result in results if result.path in self._claimed and result.dry_sha)

    def _manifest(self, path: str) -> str | None:
        return self._branch.blob(f"{path}/{MANIFEST}")

    def _has_same_inputs(self, placed: AppTarget) -> bool:
        old = self._old.get(placed.path)
        return bool(
            old
            and (old.app, old.key, old.blob)
            == (placed.name, input_key(self._scope.engine, placed.app), self._manifest(placed.path))
        )

    def _refusal(self, placed: AppTarget) -> Problem | None:
        objection = self._policy.objection
        problem = placed.problem or (objection and objection(placed.app)) or self._scope.engine.problem(placed.app)
        problem = problem or guards.path_conflict(self._branch, placed.path) or self._ownership.conflict(placed)
        return problem.located(placed.app.origin) if problem else None

    def _group(self, placed: AppTarget | None) -> Group:
        scope = self._scope
        key = scope.group_key(placed) if placed else next(iter(sorted(self._groups)), ("", scope.view.branch))
        if key not in self._groups:
            self._groups[key] = Group(
                scope.dry_commit(placed), placed.app.context.catalog.settings if placed else Settings()
            )
        return self._groups[key]

    def _leave(
        self, app: str, path: str, change: Change, problem: Problem | None = None, detail: str = ""
    ) -> AppResult:
        dry_sha = self._branch.dry_sha_of(path)
        if change != "orphaned":
            self._behind[path] = dry_sha
        return AppResult(app, path, change, dry_sha, problem=problem, detail=detail)

    def _settle(self, placed: AppTarget, is_rendered: bool) -> AppResult:
        name, path, refusal = placed.name, placed.path, self._refusals[placed]
        if placed.app not in self._scope.selected and (refusal or not self._has_same_inputs(placed)):
            return self._leave(name, path, "unselected")
        render = self._means.renders[placed.app] if is_rendered else None
        if problem := refusal or (render and self._objection(placed, render)):
            return self._leave(name, path, "failed", problem.located(placed.app.origin))
        try:
            group = self._group(placed)
            if render:
                return self._write(placed, render, group)
        except UndryError as error:
            return self._leave(name, path, "failed", error.problem.located(placed.app.origin))
        self._record(placed, replace(self._old[path], basis=None), group)
        return AppResult(name, path, "unchanged", group.dry.sha)

    def _objection(self, placed: AppTarget, render: Render) -> Problem | None:
        if render.problem or render.blob == self._manifest(placed.path):
            return render.problem
        if render.secrets and not self._policy.allow_secrets:
            return guards.secrets_refusal(render.secrets)
        if not render.size and not self._policy.allow_empty:
            former = self._branch.former_path(placed.name, placed.path)
            return guards.empty_refusal() if self._branch.read(f"{former}/{MANIFEST}") else None
        return None

    def _record(self, placed: AppTarget, entry: Entry, group: Group) -> None:
        entry = replace(entry, defined_in=self._scope.owner, project=placed.app.application.project)
        entry = self._scope.with_ancestry(entry, placed.app)
        old = self._old.get(placed.path)
        if old and not self._scope.owns(old):
            message = f"{placed.path} was hydrated from {old.defined_in or 'elsewhere'} until now"
            self._warnings.append(Problem(message, hint=f"make sure that {placed.app.id} is no longer defined there"))
        group.entries[placed.path] = entry
        # A new key alone is not worth a commit: it costs one more render, until the next commit records it.
        group.needs_commit |= not old or _committed_fields(old) != _committed_fields(entry)

    def _write(self, placed: AppTarget, render: Render, group: Group) -> AppResult:
        name, path, app = placed.name, placed.path, placed.app
        old, current = self._old.get(path), self._manifest(path)
        self._warnings += (replace(it, message=f"{app.id}: {it.message}").located(app.origin) for it in render.warnings)
        entry = Entry(
            app=name,
            dry_sha=old.dry_sha if old and old.blob == render.blob == current else group.dry.sha,
            blob=render.blob,
            key=input_key(self._scope.engine, app) or "",
            dry_key=self._means.causes.dry_key(placed),
            digest=render.digest,
            tools=render.tools,
            revisions=render.revisions,
            foreign_readme=self._has_foreign_readme(path),
        )
        if render.blob == current:
            self._record(placed, entry, group)
            return AppResult(name, path, "unchanged", group.dry.sha)
        causes = self._means.causes.explain(placed, self._branch, entry) if current else ()
        if objection := self._expectation.check(name, path, render):
            return replace(self._leave(name, path, "failed", *objection), causes=causes)
        group.edits += list(self._edits(placed, render, group, entry))
        group.needs_commit = True
        self._record(placed, entry, group)
        return AppResult(name, path, "modified" if current else "added", group.dry.sha, causes)

    def _has_foreign_readme(self, path: str) -> bool:
        old = self._old.get(path)
        is_ours = not old.foreign_readme if old else self._branch.blob(f"{path}/{METADATA}")
        return not is_ours and bool(self._branch.blob(f"{path}/{README}"))

    def _edits(self, placed: AppTarget, render: Render, group: Group, entry: Entry) -> Iterator[Edit]:
        path, blobs, services = placed.path, self._means.blobs, self._scope.services
        dry = self._scope.dry_commit(placed)
        present = self._branch.entries.get(f"{path}/{MANIFEST}")
        if present and path not in self._old and not self._branch.blob(f"{path}/{METADATA}"):
            self._warnings.append(Problem(f"{path}/{MANIFEST} was not written by a hydrator, and is replaced"))
        if render.size > services.limits.directory_bytes:
            message = f"{path}/{MANIFEST} has {render.size} bytes, more than Argo CD reads by default"
            self._warnings.append(Problem(message, hint="raise reposerver.max.combined.directory.manifests.size"))
        # Argo CD creates the file with mode 0777, and keeps the mode of one that exists.
        yield Edit(f"{path}/{MANIFEST}", render.blob, "100644" if present and present.mode == FILE else "100755")
        yield Edit(f"{path}/{METADATA}", blobs.put(path_metadata(dry, render.commands)))
        if not entry.foreign_readme:
            script = blobs.get(render.script).decode()
            readme = path_readme(dry, [script] if script else [], placed.app.context.catalog.settings)
            yield Edit(f"{path}/{README}", blobs.put(readme))

    def _settle_unclaimed(self, path: str, old: Entry) -> AppResult:
        scope = self._scope
        owner = scope.by_name.get(old.app)
        if not scope.owns(old):
            return self._leave(old.app, path, "unselected")
        if isinstance(found := scope.owner_of(old), Unknown):
            failure = found.cause
            if scope.coverage.is_narrowed and owner not in scope.selected:
                return self._leave(old.app, path, "unselected")
            message = f"the app is missing, and a failure may be hiding it, so its files stay: {failure.message}"
            return self._leave(old.app, path, "failed", replace(failure, message=message))
        servers = scope.view.servers
        if warning := orphans.still_synced(path, self._branch_target, scope.fleet.apps, servers):
            self._warnings.append(warning)
        elif owner:
            message = f"{owner.id} has left {path}, but Argo CD still syncs it until it has the new Application"
            self._warnings.append(Problem(message, owner.origin, "let that change reach the cluster before you prune"))
        doubt = orphans.reason_not_to_prune(scope.coverage) if self._policy.prune else None
        self._warnings += [doubt] if doubt else []
        if doubt or not self._policy.prune:
            return self._leave(old.app, path, "orphaned")
        if not owner and (objection := self._expectation.check(old.app, path, None)):
            return self._leave(old.app, path, "failed", *objection)
        group = self._group(None)
        group.edits += orphans.removal(self._branch, path, old)
        group.entries[path], group.needs_commit = None, True
        return AppResult(old.app, path, "pruned")


def _committed_fields(entry: Entry) -> tuple[object, ...]:
    return entry.app, entry.defined_in, entry.project, entry.blob, entry.foreign_readme
