"""Which apps of a preview are held, so that the change will not reach them."""

from collections.abc import Iterable

from undry.fleet.app import App
from undry.hydrate.branch.contents import Branch
from undry.hydrate.remote.servers import Servers
from undry.model.problems import MissingInputError, Problem, UndryError
from undry.model.resources.application import AppId
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo


def find_holds(apps: Iterable[App], servers: Servers) -> tuple[dict[AppId, str], list[Problem]]:
    """A sentence for each held app, and a warning for each branch that cannot be read. Offline, that is expected."""
    found, warnings, branches = {}, {}, Memo[Branch]()
    for app, target in ((app, app.hydration) for app in apps if app.hydration):
        url, name = target.repo_url, target.sync_branch.removeprefix(HEADS)
        try:
            index = branches.get((url, name), lambda: Branch.fetch(servers.open(url), name)).index  # noqa: B023
        except MissingInputError:
            continue
        except UndryError as error:
            warnings[url] = error.problem.reworded(f"cannot tell which apps are held: {error.problem.message}")
            continue
        for hold in (it for path, it in index.holds.items() if index.paths[path].app == "/".join(app.id)):
            found[app.id] = f"the change will not reach {name}, where the app is {hold}"
    return found, list(warnings.values())
