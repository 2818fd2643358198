"""Rendering, in a worker that holds no credentials to write to git, and none for any cluster."""

from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec.structs import replace

from undry.controller.cluster.apps import DrySource
from undry.controller.cluster.keyring import Entries
from undry.controller.config import ControllerConfig
from undry.controller.workers.app_keys import worker_services
from undry.controller.workers.children import Ask
from undry.controller.workers.live import read_through_parent
from undry.controller.workers.mirrors import open_server
from undry.controller.workers.render_limiter import RenderLimiter
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import Fleet
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import BranchPlan
from undry.hydrate.planning.policy import Policy
from undry.hydrate.publishing.bundle import save_bundle
from undry.hydrate.remote.dry import resolve_revision
from undry.hydrate.remote.servers import Servers
from undry.model.objects import Object
from undry.model.options import Options
from undry.model.problems import Problem, TemporaryError, UndryError
from undry.operations.reconcile import load_cluster_apps, plan_cluster_branch
from undry.sources.services import Services


class AppInput(msgspec.Struct, frozen=True):
    name: str
    dry: DrySource
    encoded: bytes


class Scope(msgspec.Struct, frozen=True):
    """Apps whose projects may use the same credentials. They have a cache that no others read."""

    cache_dir: Path
    logins: list[Entries]
    apps: list[AppInput]


class PlanTask(msgspec.Struct, frozen=True):
    options: Options
    config: ControllerConfig
    scopes: list[Scope]
    catalog: list[Object]
    mirrors: dict[str, str]
    is_narrowed: bool
    bundle: Path
    turns: Path
    """A folder that all workers of the replica share."""


class Planned(msgspec.Struct):
    branch: BranchPlan | None = None
    """Without its commits, which are in the bundle."""
    commits: dict[str, str] = {}
    """By dry source."""
    failures: dict[str, Problem] = {}
    """By app, for those whose dry commit could not be read."""
    warnings: list[Problem] = []


def plan(task: PlanTask, ask: Ask) -> Planned:
    planned = Planned()
    with ExitStack() as stack:
        services = stack.enter_context(Services(task.options, planned.warnings.append))
        engine, fleets = Engine(services, RenderLimiter(task.turns, services.jobs).turn), []
        for scope in task.scopes:
            options = replace(task.options, cache_dir=scope.cache_dir)
            scoped = stack.enter_context(worker_services(options, scope.logins, ask, services))
            read_through_parent(scoped, ask)
            fleets += _load(task, engine, scoped, scope, planned)
        if not fleets or (planned.failures and not task.config.keep_going):
            return planned
        blobs = stack.enter_context(Blobs(services.scratch))
        policy = _policy(task.config)
        whole = plan_cluster_branch(fleets, task.config.namespace, policy, blobs, is_narrowed=task.is_narrowed)
        if whole.branches[0].status == "pending":
            save_bundle(task.bundle, whole, blobs)
        planned.branch = replace(whole.branches[0], commits=())
        planned.warnings += whole.branches[0].warnings
        return planned


def _policy(config: ControllerConfig) -> Policy:
    return Policy(
        allow_secrets=config.allow_secrets,
        allow_empty=config.allow_empty,
        allow_varying=config.allow_varying,
        keep_going=config.keep_going,
        guard_projects=True,
        apps_are_applied=True,
    )


def _load(task: PlanTask, engine: Engine, services: Services, scope: Scope, planned: Planned) -> list[Fleet]:
    """One fleet for each dry commit, since each has a lock of its own."""
    by_source, fleets = defaultdict(list), []
    servers = Servers(services, read=services.credentials)
    for app in scope.apps:
        by_source[app.dry.key].append(app)
    for key, apps in by_source.items():
        dry = apps[0].dry
        try:
            server = open_server(services, servers, dry.url, task.mirrors.get(dry.repository, ""))
            commit = resolve_revision(server, dry.revision)
            if planned.commits.setdefault(key, commit) != commit:
                raise TemporaryError(f"{key} moved while it was being read")
            documents = [*(msgspec.json.decode(app.encoded) for app in apps), *task.catalog]
            fleet = load_cluster_apps(engine, services, servers, server, commit, documents, task.config.namespace)
        except UndryError as error:
            planned.failures |= dict.fromkeys((app.name for app in apps), error.problem)
            continue
        # An app with a faulty definition has no branch, so no plan would mention it.
        faulty = {app: problem for app in fleet.apps if (problem := app.definition_problem)}
        planned.failures |= {"/".join(app.id[1:]): problem for app, problem in faulty.items()}
        fleet.apps = [app for app in fleet.apps if app not in faulty]
        fleets += [fleet] if fleet.apps else []
    return fleets
