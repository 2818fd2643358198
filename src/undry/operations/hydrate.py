"""`undry hydrate`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from undry.hydrate.plan import Plan
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.reviews.merged import MergedReviews
from undry.hydrate.publishing.bundle import save_bundle
from undry.hydrate.run import Hydration
from undry.model.problems import Problem
from undry.operations.fleets import judge_selection
from undry.operations.progress import Progress, no_progress
from undry.operations.remotes import PullRequests, RemoteAccess, merged_previews, open_servers, with_pull_requests
from undry.sources.services import Services


@dataclass(frozen=True, kw_only=True)
class HydrateRequest:
    paths: Sequence[str] = ()
    dry_branch: str = ""
    policy: Policy = field(default_factory=Policy)
    access: RemoteAccess = field(default_factory=RemoteAccess)
    push: bool = False
    bundle: Path | None = None
    pull_requests: PullRequests | None = None
    # Where to find the reports of merged pull requests, if only their changes are allowed.
    expect_merged: PullRequests | None = None


def hydrate(services: Services, request: HydrateRequest, progress: Progress = no_progress) -> Plan:
    servers = open_servers(services, request.access)
    policy = request.policy
    if request.expect_merged:
        merges = merged_previews(services, servers, request.dry_branch, request.expect_merged)
        policy = replace(policy, reviews=MergedReviews(merges, policy.reviews))
    run = Hydration(services, servers, policy, request.paths, request.dry_branch, progress)
    scope = run.scope
    judge_selection(scope.fleet)
    if scope.selected and not any(app.hydration for app in scope.selected):
        hint = "give an Application a sourceHydrator, or add a rule under `hydrate` in undry.yaml, and push that"
        scope.fleet.warnings.append(Problem(f"no app is hydrated at {scope.view.commit[:7]}", hint=hint))
    plan = with_pull_requests(services, servers, run.push() if request.push else run.plan(), request.pull_requests)
    if request.bundle:
        save_bundle(request.bundle, plan, run.blobs)
    return plan
