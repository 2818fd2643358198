"""Rendering apps into manifests on disk. Only a few facts about each stay in memory."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from undry.diff.digest import digest_objects
from undry.fleet.app import App, Output
from undry.fleet.execution.engine import Engine
from undry.fleet.variation import render_again
from undry.hydrate.blobs import Blobs, blob_id
from undry.hydrate.planning import guards
from undry.hydrate.planning.manifests import manifest_of
from undry.hydrate.planning.targets import is_git
from undry.model.problems import Problem, UndryError
from undry.sources.git import urls
from undry.version import VERSION


@dataclass(frozen=True, slots=True)
class Render:
    problem: Problem | None = None
    blob: str = ""
    size: int = 0
    digest: str = ""
    secrets: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    script: str = ""
    """The blob that holds the README's commands, which may include long inline values."""
    tools: dict[str, str] = field(default_factory=dict)
    revisions: dict[str, str] = field(default_factory=dict)
    warnings: tuple[Problem, ...] = ()
    is_repeated: bool = False


Progress = Callable[[Iterable[tuple[App, Output]], int], Iterable[tuple[App, Output]]]


def render_manifests(
    engine: Engine, reasons: Mapping[App, str], blobs: Blobs, progress: Progress | None = None, *, fresh: bool = False
) -> dict[App, Render]:
    """Each reason shows in `--timings`."""
    renders, outputs = {}, engine.render_many(list(reasons), reasons, fresh=fresh)
    for app, output in progress(outputs, len(reasons)) if progress else outputs:
        try:
            renders[app] = Render(output.problem) if output.problem else _keep(app, output, engine, blobs)
        except UndryError as error:
            renders[app] = Render(error.problem.located(app.origin))
    return renders


def repeat_renders(
    engine: Engine, first: Mapping[App, Render], blobs: Blobs, progress: Progress | None = None
) -> dict[App, Render]:
    """Render these again, and fail each one whose manifest comes out differently."""
    renders, outputs = {}, render_again(engine, list(first))
    for app, output in progress(outputs, len(first)) if progress else outputs:
        problem = output.problem
        if not problem and blob_id(second := manifest_of(app, output.objects)) != first[app].blob:
            problem = guards.varying_refusal(blobs.get(first[app].blob), second, engine.services)
        renders[app] = replace(first[app], problem=problem.located(app.origin) if problem else None, is_repeated=True)
    return renders


def _keep(app: App, output: Output, engine: Engine, blobs: Blobs) -> Render:
    manifest = manifest_of(app, output.objects)
    if problem := guards.marker_refusal(manifest):
        return Render(problem.located(app.origin))
    commands = [source.plan.commands() for source in output.sources]
    script = "\necho ---\n".join("\n".join(it.script) for it in commands if it.script)
    looked_up = ("a parameter that is read from a Secret",) if output.sensitive else ()
    return Render(
        blob=blobs.put(manifest),
        size=len(manifest),
        digest=digest_objects(output.objects, engine.services.secrets),
        secrets=guards.secret_names(output.objects) + looked_up,
        commands=tuple(line for it in commands for line in it.argocd),
        script=blobs.put(script.encode(errors="replace")),
        tools={"undry": VERSION} | engine.plan(app).tools,
        revisions=_outside_revisions(app, output),
        warnings=tuple(output.warnings),
    )


def _outside_revisions(app: App, output: Output) -> dict[str, str]:
    """Chart versions, digests, and commits of other repositories, none of which the dry commit fixes by itself."""
    if app.hydration and not app.hydration.by_rule and is_git(app.application.sources[0]):
        return {}
    requests = (source.request for source in output.sources if not source.request.is_own)
    return {
        f"{urls.identity(it.source.repo_url)}/{it.source.chart}".rstrip("/"): it.snapshot.revision for it in requests
    }
