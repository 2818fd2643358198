"""The branch that Argo CD syncs, its staging branch, and the apps on them that a command is about."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from undry.fleet.fleet import selection
from undry.hydrate.branch.contents import Branch, hydrated_branches
from undry.hydrate.planning.targets import BranchTarget
from undry.hydrate.remote.servers import Server
from undry.hydrate.report import app_id
from undry.model.config.file import CONFIG_FILE
from undry.model.options import Options
from undry.model.problems import InputError, did_you_mean

# Tells by its name in the index whether an app is meant.
Selection = Callable[[str], bool]


class Environment(NamedTuple):
    live: Branch
    # Has no commit if there is none, as when hydration writes straight to `live`.
    staged: Branch


def read_environment(server: Server, name: str, staging: str) -> Environment:
    """If the staging branch is for one folder, the rest of the sync branch is left to the others."""
    staged = Branch.fetch(server, staging)
    live = Branch.fetch(server, name, active_path=staged.active_path)
    return Environment(live, staged if staging != name else live.at(None))


def find_staging(live: Branch, given: str, targets: Callable[[], Sequence[BranchTarget]]) -> str:
    """The branch that hydration writes to. The indexes usually tell, so that a broken dry branch stops no rollback."""
    server, name, index = live.server, live.name, live.index
    if live.blob(CONFIG_FILE) and not live.dry_sha:
        raise InputError(
            f"{name} holds {CONFIG_FILE}, so it is a dry branch", hint="name the branch that Argo CD syncs"
        )
    if index.branch == name and index.sync_branch not in ("", name):
        raise _is_staging(name, index.sync_branch)
    if given:
        return _checked(Branch.fetch(server, given), name)
    named = Branch.fetch(server, index.branch or name)
    writers = (it for it in (named, *hydrated_branches(server)) if it.index.branch == it.name)
    found = {it.name for it in writers if it.index.sync_branch == name}
    if len(found) != 1:
        here = [it for it in targets() if it.server is server]
        for target in (it for it in here if it.branch == name != it.sync_branch):
            raise _is_staging(name, target.sync_branch)
        found = {it.branch for it in here if it.sync_branch == name} or found
    if not found and index.branch and named.index.sync_branch in ("", name):
        found = {index.branch}
    if len(found) != 1:
        known = (
            f"{' and '.join(sorted(found))} are hydrated for it" if found else "nothing is known to be hydrated for it"
        )
        raise InputError(f"cannot tell what stages {name}: {known}", hint="name its staging branch with --staging")
    return found.pop()


def select_apps(options: Options) -> Selection:
    if options.selector or options.shard:
        raise InputError("a hydrated branch knows its apps only by name", hint="use --app instead of -l or --shard")
    if options.rev:
        raise InputError("--rev has no bearing on a hydrated branch", hint="to go back, use `undry rollback --to`")
    is_named = selection(options)
    return lambda app: is_named(found := app_id(app), {}) and (options.instance or found.instance) == found.instance


def no_such_app(options: Options, branches: Iterable[Branch]) -> InputError:
    branches = [it for it in branches if it.commit]
    names = [app_id(entry.app).name for it in branches for entry in it.index.paths.values()]
    close = did_you_mean(options.apps[0], names) if options.apps else ""
    hint = "`undry status` lists them" if names else "undry knows a branch's apps once it has hydrated it"
    return InputError(f"no app on {' or '.join(it.name for it in branches)} matches the selection", hint=close or hint)


def _checked(staged: Branch, name: str) -> str:
    if not staged.dry_sha or staged.index.sync_branch not in ("", name):
        raise InputError(f"{staged.name} is not hydrated for {name}", hint="correct --staging")
    return staged.name


def _is_staging(name: str, sync_branch: str) -> InputError:
    return InputError(f"{name} is a staging branch", hint=f"name the branch that Argo CD syncs: {sync_branch}")
