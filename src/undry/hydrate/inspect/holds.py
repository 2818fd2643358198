"""Which apps of a preview are held, so that the change will not reach them."""

from collections.abc import Iterable
from functools import partial

from undry.fleet.app import App
from undry.hydrate.branch.contents import Branch
from undry.hydrate.remote.servers import Servers
from undry.model.problems import MissingInputError, Problem, UndryError
from undry.model.resources.application import AppId
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace


def find_holds(apps: Iterable[App], servers: Servers, workspace: Workspace) -> tuple[dict[AppId, str], list[Problem]]:
    """A sentence for each held app, and a warning for each repository that fails. Offline, that is expected."""
    found, warnings, branches = {}, {}, Memo[Branch | None]()
    for app, target in ((app, app.hydration) for app in apps if app.hydration):
        url, name = target.repo_url, target.sync_branch.removeprefix(HEADS)
        try:
            branch = branches.get((url, name), partial(_read, url, name, servers, workspace))
            entries = branch.index.paths.values() if branch and branch.index.holds else ()
        except MissingInputError:
            continue
        except UndryError as error:
            warnings[url] = error.problem.reworded(f"cannot tell which apps are held: {error.problem.message}")
            continue
        for entry in (it for it in entries if it.hold and it.app == "/".join(app.id)):
            found[app.id] = f"the change will not reach {name}, where the app is {entry.hold}"
    return found, list(warnings.values())


def _read(url: str, name: str, servers: Servers, workspace: Workspace) -> Branch | None:
    """A preview works before anything is published, so a remote that the checkout has never met is left alone."""
    server, tracking = servers.open(url), f"refs/remotes/{servers.remote_name}/"
    is_far = server.is_own and server.url and not (workspace.mapped(server.url) or urls.local_path(server.url))
    if is_far and not any(ref.startswith(tracking) for ref in workspace.checkout.refs()):
        return None
    return Branch.fetch(server, name)
