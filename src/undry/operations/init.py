"""`undry init`."""

import contextlib
from dataclasses import dataclass, field

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.init.inference import infer_config
from undry.fleet.init.proposal import propose
from undry.fleet.init.rules import propose_rules
from undry.fleet.load import load_fleet
from undry.golang.text import as_utf8
from undry.golang.yaml.reader import YamlError, load
from undry.model.config.file import CONFIG_FILE, parse_config
from undry.model.objects import dig
from undry.model.problems import InputError, Origin, Problem
from undry.operations.progress import Progress, no_progress
from undry.sources.files import write_atomically
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


@dataclass(frozen=True)
class InitRequest:
    force: bool = False
    dry_run: bool = False
    # Whether to add hydration rules too.
    hydrate: bool = False


@dataclass(frozen=True)
class Initialised:
    fleet: Fleet
    # The proposed `undry.yaml`, or None if the one that exists is kept.
    text: str | None
    problems: dict[App, Problem | None]
    # For each app that would be hydrated, the objects that Argo CD would then apply differently.
    changes: dict[App, list[str]] = field(default_factory=dict)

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
    else:
        fleet = load_fleet(engine, view)
    if request.hydrate and not fleet.view.config.hydrate.rules:
        text = _with_rules(as_utf8(file.read_bytes()).decode(errors="replace") if text is None else text, fleet)
        view = RepoView.preview(services)
        view.config = parse_config(text.encode(), services.yaml_limits)
        fleet = load_fleet(engine, view)
    if text is not None and not request.dry_run:
        write_atomically(file, text.encode())
    hydrated = [app for app in fleet.selected() if request.hydrate and app.hydration]
    others = [app for app in fleet.selected() if not (request.hydrate and app.hydration)]
    problems = {app: it.problem for app, it in progress(engine.render_many(others), len(others))}
    if not hydrated:
        return Initialised(fleet, text, problems)
    from undry.hydrate.inspect.readiness import readiness

    found_out = readiness(fleet, hydrated, progress)
    problems |= {app: it.problem for app, it in found_out.items()}
    return Initialised(fleet, text, problems, {app: it.changes for app, it in found_out.items() if not it.problem})


def _with_rules(text: str, fleet: Fleet) -> str:
    """Appended as text, so that the file keeps its comments."""
    rules, before = propose_rules(fleet.apps), load(text)
    joined = f"{text.rstrip()}\n\n{rules}"
    with contextlib.suppress(YamlError):
        if dig(before, "hydrate") is None and load(joined) == (before or {}) | load(rules):
            return joined.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in text else joined
    raise InputError(
        "cannot add rules to this undry.yaml", at=Origin(CONFIG_FILE), hint=f"add these yourself:\n{rules}"
    )
