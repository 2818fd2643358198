"""A pull request from each staging branch to its sync branch, saying what merging it would change."""

import os

from msgspec.structs import replace

from undry.diff.formats.markdown import format_markdown
from undry.diff.formats.markup import fence
from undry.diff.report import Report
from undry.diff.summary import compare_outputs
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.joining import Divergence, changed_by_hand
from undry.hydrate.plan import BranchPlan, Plan
from undry.hydrate.planning.guards import parse_manifest
from undry.hydrate.remote.servers import Servers
from undry.model.problems import UndryError
from undry.model.text import some
from undry.sources.forge.finder import ForgeChoice, ForgeFinder
from undry.sources.forge.promotions import Promotion
from undry.sources.services import Services


def open_pull_requests(
    services: Services, servers: Servers, plan: Plan, choice: ForgeChoice, message: str = ""
) -> Plan:
    """Also for a branch that did not move this time, so that running again makes up for a request that failed.

    With `message`, the request is titled and opened like that commit, and need not change a manifest.
    """
    branches = []
    for branch in plan.branches:
        try:
            is_staged = branch.status in ("pushed", "current") and branch.branch != branch.sync_branch
            branches.append(
                replace(branch, pull_request=_open(services, servers, branch, choice, message)) if is_staged else branch
            )
        except UndryError as error:
            problem = replace(
                error.problem, message=f"no pull request to {branch.sync_branch}: {error.problem.message}"
            )
            branches.append(branch.ended(branch.status, problem))
    return replace(plan, branches=tuple(branches))


def _open(services: Services, servers: Servers, plan: BranchPlan, choice: ForgeChoice, message: str) -> str:
    server = servers.open(plan.repo_url)
    server.list_again()
    staged = Branch.fetch(server, plan.branch)
    live = Branch.fetch(server, plan.sync_branch, active_path=staged.active_path)
    paths = sorted({*staged.hydrated_paths(), *live.hydrated_paths()})
    changed = [path for path in paths if staged.manifest_id(path) != live.manifest_id(path)]
    if not (changed or message) or not staged.commit:
        return ""
    project = ForgeFinder(services.http, servers.write or services.credentials, os.environ).project(
        plan.repo_url, choice
    )
    request = Promotion(project, plan.branch, plan.sync_branch)
    apps = []
    for path in changed:
        before, after = (parse_manifest(side.manifest(path), services) for side in (live, staged))
        apps += compare_outputs({path: (before, after)}, services.secrets).apps
    held = [f"{path} is {hold}" for path, hold in staged.index.holds.items()]
    by_hand = [] if message else changed_by_hand(staged, live, Divergence())
    remarks = [*held, *(f"{path} was edited by hand on {live.name}, and this undoes that" for path in by_hand)]
    usual = f"Promote {staged.dry_sha[:7]} to {live.name}\nHydrated from dry commit {staged.dry_sha}."
    usual = f"Promote {some(changed, 3)} to {live.name}" if staged.index.mixed else usual
    title, _, details = (message or usual).partition("\n")
    # Reasons and paths are other people's text.
    said = "\n".join([details, *remarks]).strip()[: request.room // 16]
    opening = fence(said, "text") if said else ""
    summary = format_markdown(Report(apps=apps), request.room - len(opening.encode())) if apps else ""
    return request.publish(title, opening + summary)
