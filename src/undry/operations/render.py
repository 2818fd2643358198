"""`undry render`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from undry.fleet.app import App, Output
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.stored.printing import Printed, Printer
from undry.golang.yaml.writer import dump_all
from undry.model.problems import Problem
from undry.model.resources.application import DEFAULT_INSTANCE
from undry.operations.fleets import judge_selection, load_selected
from undry.operations.progress import Progress, no_progress
from undry.render.applied import as_applied
from undry.sources.files import write_atomically
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class RenderRequest:
    paths: Sequence[str] = ()
    # Whether to add tracking and namespaces, as Argo CD does when it applies.
    as_applied: bool = False
    # A folder in which each app gets a folder.
    out: Path | None = None


class Rendering:
    """Renders as it is iterated, so that a large fleet is never in memory at once."""

    def __init__(self, fleet: Fleet, request: RenderRequest, progress: Progress) -> None:
        self.fleet, self._request, self._progress = fleet, request, progress
        self._has_failed_app = False

    def __iter__(self) -> Iterator[tuple[App, Output]]:
        apps, out = self.fleet.selected(), self._request.out
        for app, output in self._progress(self.fleet.engine.render_many(apps, examine=True), len(apps)):
            if self._request.as_applied:
                output.objects = as_applied(output.objects, app.application, app.context, output.warnings)
            if out and not output.problem and (problem := _write(out, app, output)):
                output = Output(problem=problem)
            self._has_failed_app |= output.problem is not None
            yield app, output

    @property
    def exit_status(self) -> int:
        """Final once all apps have been iterated."""
        return 2 if self._has_failed_app or self.fleet.errors else 0


class Printing:
    """The same as YAML, for which it need not load the apps that are stored and unchanged."""

    def __init__(self, printer: Printer, progress: Progress) -> None:
        self.fleet, self._printer, self._progress = printer.fleet, printer, progress
        # Final once all apps have been iterated.
        self.exit_status = 2 if self.fleet.errors else 0

    def __iter__(self) -> Iterator[Printed]:
        for printed in self._progress(self._printer, len(self._printer.order)):
            self.exit_status = 2 if printed.problem else self.exit_status
            yield printed


def render_as_yaml(services: Services, paths: Sequence[str], progress: Progress = no_progress) -> Printing:
    printer = Printer(Engine(services), RepoView.preview(services), paths)
    judge_selection(printer.fleet)
    return Printing(printer, progress)


def render(services: Services, request: RenderRequest, progress: Progress = no_progress) -> Rendering:
    return Rendering(load_selected(services, request.paths), request, progress)


def _write(out: Path, app: App, result: Output) -> Problem | None:
    names = [] if app.id.instance == DEFAULT_INSTANCE else [app.id.instance]
    names.append(app.application.instance_name(app.context.catalog.namespace))
    unfit = any(name.startswith(".") or "/" in name or not name.isprintable() or len(name) > 255 for name in names)
    if unfit or out.joinpath(*names).resolve() != out.resolve().joinpath(*names):
        return Problem(f"{'/'.join(names)!r} cannot be a folder inside {out}", app.origin, "rename the app")
    write_atomically(out.joinpath(*names, "manifest.yaml"), dump_all(result.objects).encode())
    return None
