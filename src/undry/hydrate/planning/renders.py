"""Rendering apps into manifests on disk. Only a few facts about each stay in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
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


Progress = Callable[[Iterable[tuple[App, Output]], int], Iterable[tuple[App, Output]]]


class Renders:
    """Each app is rendered once, however often its branch is planned."""

    def __init__(self, engine: Engine, blobs: Blobs, progress: Progress | None = None) -> None:
        self._services, self._engine, self._blobs = engine.services, engine, blobs
        self._progress: Progress = progress or (lambda outputs, _: outputs)
        self._done: dict[App, Render] = {}
        self._repeated: set[App] = set()

    def __getitem__(self, app: App) -> Render:
        return self._done[app]

    def render(self, reasons: Mapping[App, str], *, fresh: bool = False) -> None:
        """Each reason shows in `--timings`."""
        apps = [app for app in reasons if app not in self._done]
        outputs = self._engine.render_many(apps, reasons, fresh=fresh)
        for app, output in self._progress(outputs, len(apps)):
            try:
                self._done[app] = Render(output.problem) if output.problem else self._keep(app, output)
            except UndryError as error:
                self._done[app] = Render(error.problem.located(app.origin))

    def repeat(self, apps: Sequence[App]) -> None:
        """Render these again, and fail each one whose manifest comes out differently."""
        apps = [app for app in apps if app not in self._repeated]
        self._repeated.update(apps)
        outputs = render_again(self._engine, apps)
        for app, output in self._progress(outputs, len(apps)):
            first, problem = self._done[app], output.problem
            if not problem and blob_id(second := manifest_of(app, output.objects)) != first.blob:
                problem = guards.varying_refusal(self._blobs.get(first.blob), second, self._services)
            if problem:
                self._done[app] = replace(first, problem=problem.located(app.origin))

    def _keep(self, app: App, output: Output) -> Render:
        manifest = manifest_of(app, output.objects)
        if problem := guards.marker_refusal(manifest):
            return Render(problem.located(app.origin))
        commands = [source.plan.commands() for source in output.sources]
        script = "\necho ---\n".join("\n".join(it.script) for it in commands if it.script)
        looked_up = ("a parameter that is read from a Secret",) if output.sensitive else ()
        return Render(
            blob=self._blobs.put(manifest),
            size=len(manifest),
            digest=digest_objects(output.objects, self._services.secrets),
            secrets=guards.secret_names(output.objects) + looked_up,
            commands=tuple(line for it in commands for line in it.argocd),
            script=self._blobs.put(script.encode(errors="replace")),
            tools={"undry": VERSION} | self._engine.plan(app).tools,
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
