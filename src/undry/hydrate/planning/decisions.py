"""What happens to the path of one app."""

from collections.abc import Iterator

from msgspec.structs import replace

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.message import path_readme
from undry.hydrate.branch.metadata import DryCommit, path_metadata
from undry.hydrate.branch.paths import MANIFEST, METADATA, README
from undry.hydrate.branch.resource_files import parted
from undry.hydrate.plan import AppResult, Edit
from undry.hydrate.planning import causes, guards
from undry.hydrate.planning.history import Decision, leave
from undry.hydrate.planning.manifests import input_key
from undry.hydrate.planning.owners.ownership import handover_refusal
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render
from undry.hydrate.planning.reviews import expect
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.secrets import refusals
from undry.hydrate.planning.secrets.generated import with_kept_values
from undry.hydrate.planning.state import BranchState, has_same_inputs
from undry.hydrate.planning.targets import AppTarget
from undry.model.objects import Object
from undry.model.problems import Problem, UndryError
from undry.sources.tree import FILE


def decide_app(
    target: AppTarget, state: BranchState, render: Render | None, scope: HydrationScope, policy: Policy, blobs: Blobs
) -> Decision:
    """`render` is None for an app that `apps_to_render` did not name."""
    name, path, branch, refusal = target.name, target.path, state.branch, state.refusals[target]
    if target.app not in scope.selected and (refusal or not has_same_inputs(target, branch, scope)):
        return leave(branch, name, path, "unselected")
    if render and render.again:
        earlier = branch.manifest(branch.former_path(name, path))
        render = with_kept_values(target.app, render, earlier, scope.engine, policy, blobs)
    if render and not render.problem and render.blob != branch.manifest_id(path):
        refusal = handover_refusal(target, state.target, branch, scope, policy)
    if problem := refusal or (render and _objection(target, branch, render, scope, policy, blobs)):
        return leave(branch, name, path, "failed", problem.located(target.app.origin))
    try:
        if render:
            return _write(target, branch, render, scope, policy, blobs)
        result = AppResult(name, path, "unchanged", scope.dry_commit(target).sha)
        return _record(target, branch, scope, Decision(result), replace(branch.index.paths[path], basis=None))
    except UndryError as error:
        return leave(branch, name, path, "failed", error.problem.located(target.app.origin))


def _objection(
    target: AppTarget, branch: Branch, render: Render, scope: HydrationScope, policy: Policy, blobs: Blobs
) -> Problem | None:
    if render.problem or render.blob == branch.manifest_id(target.path):
        return render.problem
    former = branch.former_path(target.name, target.path)

    def sides() -> tuple[list[Object], list[Object]]:
        old, new = (
            guards.parse_manifest(it, scope.services) for it in (branch.manifest(former), blobs.get(render.blob))
        )
        return old or [], new or []

    if not policy.allow_secrets and (problem := refusals.refusal(target.app, render.secrets, scope.fleet, sides)):
        return problem
    if not render.size and not policy.allow_empty and branch.manifest(former):
        return guards.empty_refusal()
    return guards.file_conflict(branch, target.path, parted(blobs.get(render.blob)))


def _write(
    target: AppTarget, branch: Branch, render: Render, scope: HydrationScope, policy: Policy, blobs: Blobs
) -> Decision:
    assert render.digest
    name, path, app, dry = target.name, target.path, target.app, scope.dry_commit(target)
    old, current = branch.index.paths.get(path), branch.manifest_id(path)
    warnings = tuple(it.reworded(f"{app.id}: {it.message}").located(app.origin) for it in render.warnings)
    entry = Entry(
        app=name,
        dry_sha=old.dry_sha if old and old.blob == render.blob == current else dry.sha,
        blob=render.blob,
        # A hash of secret inputs would confirm a guess. Without one, the app is only rendered more often.
        key="" if render.has_secret_inputs else input_key(scope.engine, app) or "",
        dry_key=dry.sha[:16] if render.has_secret_inputs else causes.dry_key(target, scope),
        digest=render.digest.public,
        masked_digest=render.digest.hidden if render.has_generated else None,
        tools=render.tools,
        revisions=render.revisions,
        foreign_readme=_has_foreign_readme(branch, path),
    )
    if render.blob == current:
        return _record(target, branch, scope, Decision(AppResult(name, path, "unchanged", dry.sha), warnings), entry)
    why = causes.explain(path, branch, entry, scope.view.commit) if current else ()
    if objection := expect.objection(policy.reviews, branch, name, path, render, scope.view, blobs):
        result = replace(leave(branch, name, path, "failed", *objection).result, causes=why)
        return Decision(result, warnings, is_unreviewed=True)
    warnings += tuple(_file_warnings(branch, path, render, scope.services.limits.directory_bytes))
    result = AppResult(name, path, "modified" if current else "added", dry.sha, why)
    edits = tuple(_edits(target, branch, render, dry, entry, blobs))
    return _record(target, branch, scope, Decision(result, warnings, edits), entry)


def _record(target: AppTarget, branch: Branch, scope: HydrationScope, decision: Decision, entry: Entry) -> Decision:
    entry = replace(entry, defined_in=scope.owner, project=target.app.application.project)
    old, warnings = branch.index.paths.get(target.path), decision.warnings
    if old and not scope.owns(old):
        message = f"{target.path} was hydrated from {old.defined_in or 'elsewhere'} until now"
        warnings += (Problem(message, hint=f"make sure that {target.app.id} is no longer defined there"),)
    return replace(decision, warnings=warnings, target=target, entry=scope.with_lineage(entry, target.app))


def _has_foreign_readme(branch: Branch, path: str) -> bool:
    old = branch.index.paths.get(path)
    is_ours = not old.foreign_readme if old else branch.blob(f"{path}/{METADATA}")
    return not is_ours and bool(branch.blob(f"{path}/{README}"))


def _file_warnings(branch: Branch, path: str, render: Render, limit: int) -> Iterator[Problem]:
    if branch.manifest_id(path) and path not in branch.index.paths and not branch.blob(f"{path}/{METADATA}"):
        yield Problem(f"{path}/{MANIFEST} was not written by a hydrator, and is replaced")
    if render.size > limit:
        message = f"{path}/{MANIFEST} has {render.size} bytes, more than Argo CD reads by default"
        yield Problem(message, hint="raise reposerver.max.combined.directory.manifests.size")


def _edits(
    target: AppTarget, branch: Branch, render: Render, dry: DryCommit, entry: Entry, blobs: Blobs
) -> Iterator[Edit]:
    path = target.path
    present = branch.entries.get(f"{path}/{MANIFEST}")
    parts = {name: blobs.put(text) for name, text in parted(blobs.get(render.blob)).items()}
    if not parts:
        # Argo CD creates the file with mode 0777, and keeps the mode of one that exists.
        yield Edit(f"{path}/{MANIFEST}", render.blob, "100644" if present and present.mode == FILE else "100755")
    yield from (Edit(f"{path}/{name}", blob) for name, blob in parts.items() if blob != branch.blob(f"{path}/{name}"))
    yield from (Edit(f"{path}/{name}") for name in branch.manifest_files(path) if name not in (parts or [MANIFEST]))
    yield Edit(f"{path}/{METADATA}", blobs.put(path_metadata(dry, render.commands, list(parts))))
    if not entry.foreign_readme:
        script = blobs.get(render.script).decode()
        readme = path_readme(dry, [script] if script else [], target.app.context.catalog.settings)
        yield Edit(f"{path}/{README}", blobs.put(readme))
