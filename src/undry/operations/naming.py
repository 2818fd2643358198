"""Finding the one app that a name on the command line means."""

from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

from undry.fleet.app import App
from undry.fleet.coverage import Coverage
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.fleet.load import load_fleet
from undry.model.problems import InputError
from undry.model.resources.application import AppId
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


def load_whole(services: Services) -> Fleet:
    return load_fleet(Engine(services), RepoView.preview(services))


def find_app(fleet: Fleet, written: str) -> App:
    """NAME, with its namespace or instance or both before it where that is needed."""
    found = [app for app in fleet.apps if written in _spellings(app.id)]
    # What `undry apps -o name` prints always means that app.
    found = [app for app in found if str(app.id) == written] or found
    if len(found) == 1:
        return found[0]
    if found:
        choices = ", ".join("/".join(app.id) for app in found)
        raise InputError(f"several apps are called {written!r}", hint=f"choose one of {choices}")
    if any(it.id.name == written for it in fleet.sets):
        members = [str(app.id) for app in fleet.apps if app.application_set and app.application_set.name == written]
        raise InputError(f"{written!r} is an ApplicationSet", hint=nearest(written, members) or "it yields no app")
    gaps = Coverage(fleet).gaps
    hidden = f", but a failure may be hiding it: {gaps[0].message}" if gaps else ""
    by_name = "/" not in written
    hint = nearest(written, [app.id.name if by_name else "/".join(app.id) for app in fleet.apps])
    raise InputError(f"there is no app {written!r}{hidden}", at=gaps[0].at if gaps else None, hint=hint)


def short_names(fleet: Fleet) -> dict[AppId, str]:
    """Each app's name, with its instance and namespace only where another app has the same name."""
    counts = Counter(app.id.name for app in fleet.apps)
    return {app.id: str(app.id) if counts[app.id.name] > 1 else app.id.name for app in fleet.apps}


def nearest(word: str, known: Iterable[str]) -> str:
    """A hint with the closest names, or with the first few if none is close."""
    names = {name.lower(): name for name in known}
    close = [names[it] for it in get_close_matches(word.lower(), names)]
    close = close or [name for lower, name in names.items() if word.lower() in lower][:3]
    if close:
        return f"did you mean {' or '.join(map(repr, close))}?"
    listed = ", ".join(list(names.values())[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")
    return listed and f"there are {listed}"


def _spellings(app: AppId) -> tuple[str, ...]:
    return app.name, f"{app.namespace}/{app.name}", f"{app.instance}/{app.name}", "/".join(app)
