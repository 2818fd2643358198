"""`undry init`."""

from dataclasses import dataclass

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.init.inference import infer_config
from undry.fleet.init.proposal import propose
from undry.fleet.load import load_fleet
from undry.model.config.file import CONFIG_FILE
from undry.model.problems import InputError, Problem
from undry.operations.progress import Progress, no_progress
from undry.sources.files import write_atomically
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class InitRequest:
    force: bool = False
    dry_run: bool = False


@dataclass(frozen=True)
class Initialised:
    fleet: Fleet
    # The proposed `undry.yaml`, or None if the one that exists is kept.
    text: str | None
    problems: dict[App, Problem | None]

    @property
    def passed_over(self) -> tuple[str, ...]:
        """The folders of backups and examples that the proposal ignores."""
        return self.fleet.view.config.ignore if self.text else ()


def init(services: Services, request: InitRequest, progress: Progress = no_progress) -> Initialised:
    if not (work_tree := services.checkout.work_tree):
        raise InputError("a bare repository has no place for undry.yaml", hint="run this in a work tree")
    engine, view, file, text = Engine(services), RepoView.preview(services), work_tree / CONFIG_FILE, None
    if request.force or request.dry_run or not (file.exists() or file.is_symlink()):
        found = infer_config(engine, view)
        text, fleet = propose(found), found.fleet
        if not request.dry_run:
            write_atomically(file, text.encode())
    else:
        fleet = load_fleet(engine, view)
    apps = fleet.selected()
    return Initialised(fleet, text, {app: it.problem for app, it in progress(engine.render_many(apps), len(apps))})
