"""Rendering apps into manifests on disk. Only a few facts about each stay in memory."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import msgspec

from undry.diff.digest import Digest, digest_of
from undry.fleet.app import App, Output
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.hydrated import without_omitted
from undry.fleet.outputs import Progress
from undry.fleet.variation import render_again
from undry.hydrate.blobs import Blobs
from undry.hydrate.planning import guards
from undry.hydrate.planning.manifests import manifest_of
from undry.hydrate.planning.secrets.commands import shown_commands
from undry.hydrate.planning.secrets.refusals import Secrets, find_secrets
from undry.hydrate.planning.targets import is_git
from undry.model.problems import Code, Problem, UndryError
from undry.model.secrets import Masker
from undry.sources.git import urls
from undry.version import VERSION

# A preview shows such output with a warning, and a branch must not get it.
_NOT_COMMITTED = (Code.ASSUMED_CAPABILITIES, Code.LATER_FIELD)


@dataclass(frozen=True, slots=True)
class Render:
    problem: Problem | None = None
    blob: str = ""
    size: int = 0
    digest: Digest | None = None
    secrets: Secrets = field(default_factory=Secrets)
    from_outside: Masker | None = None
    has_secret_inputs: bool = False
    commands: tuple[str, ...] = ()
    script: str = ""
    """The blob that holds the README's commands, which may include long inline values."""
    tools: dict[str, str] = field(default_factory=dict)
    revisions: dict[str, str] = field(default_factory=dict)
    warnings: tuple[Problem, ...] = ()
    objects: str = ""
    """The blob that holds the whole output as JSON, if another render could differ."""
    again: str = ""
    """The same for a second render."""
    has_generated: bool = False


def render_manifests(
    engine: Engine, reasons: Mapping[App, str], blobs: Blobs, progress: Progress | None = None, *, fresh: bool = False
) -> dict[App, Render]:
    """Each reason shows in `--timings`."""
    renders, outputs = {}, engine.render_many(list(reasons), reasons, fresh=fresh, examine=not fresh)
    for app, output in progress(outputs, len(reasons)) if progress else outputs:
        try:
            renders[app] = Render(output.problem) if output.problem else _keep(app, output, engine, blobs)
        except UndryError as error:
            renders[app] = Render(error.problem.located(app.origin))
    return renders


def inherited_doubts(fleet: Fleet, apps: Iterable[App]) -> dict[App, Render]:
    """Refuse those that a parent might define differently, if the capabilities of its cluster were known."""
    doubt_of, refused = cache(fleet.engine.assumption_behind_children), {}
    for app in apps:
        for parent in fleet.lineage(app):
            if isinstance(parent, App) and (doubt := doubt_of(parent)):
                refused[app] = Render(
                    doubt.reworded(f"in its parent {parent.id}, {doubt.message}").located(parent.origin)
                )
    return refused


def repeat_renders(
    engine: Engine, first: Mapping[App, Render], blobs: Blobs, progress: Progress | None = None
) -> dict[App, Render]:
    """Render again those that could come out differently."""
    apps = [app for app, render in first.items() if render.objects and not (render.again or render.problem)]
    renders, outputs = dict(first), render_again(engine, apps)
    for app, output in progress(outputs, len(apps)) if progress else outputs:
        problem = output.problem.located(app.origin) if output.problem else None
        renders[app] = replace(first[app], problem=problem, again=blobs.put(msgspec.json.encode(output.objects)))
    return renders


def _keep(app: App, output: Output, engine: Engine, blobs: Blobs) -> Render:
    if doubt := next((it for it in output.warnings if it.code in _NOT_COMMITTED), None):
        return Render(doubt)
    objects, omitted = without_omitted(app, output.objects)
    manifest = manifest_of(app, objects)
    if problem := guards.marker_refusal(manifest):
        return Render(problem.located(app.origin))
    commands, from_outside = shown_commands(app, output, objects), output.from_outside(engine.services.secrets)
    return Render(
        blob=blobs.put(manifest),
        size=len(manifest),
        digest=digest_of(objects, from_outside),
        secrets=find_secrets(app, output, objects, omitted),
        from_outside=from_outside,
        has_secret_inputs=commands.is_withheld,
        commands=commands.argocd,
        script=blobs.put(commands.script.encode(errors="replace")),
        tools={"undry": VERSION} | engine.plan(app).tools,
        revisions=_outside_revisions(app, output),
        warnings=tuple(output.warnings),
        objects=blobs.put(msgspec.json.encode(output.objects)) if engine.may_vary(app) else "",
    )


def _outside_revisions(app: App, output: Output) -> dict[str, str]:
    """Chart versions, digests, and commits of other repositories, none of which the dry commit fixes by itself."""
    if app.hydration and not app.hydration.by_rule and is_git(app.application.sources[0]):
        return {}
    requests = (source.request for source in output.sources if not source.request.is_own)
    return {
        f"{urls.identity(it.source.repo_url)}/{it.source.chart}".rstrip("/"): it.snapshot.revision for it in requests
    }
