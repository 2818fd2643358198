"""Rendering, in a worker that holds no credentials to write to git, and none for any cluster."""

from collections import defaultdict
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec.structs import replace

from undry.controller.cluster.apps import DrySource
from undry.controller.cluster.keyring import Entries
from undry.controller.config import ControllerConfig
from undry.controller.workers.app_keys import supply
from undry.controller.workers.children import Ask
from undry.controller.workers.live import read_through_parent
from undry.controller.workers.mirrors import open_server
from undry.controller.workers.render_limiter import RenderLimiter
from undry.fleet import Fleet, load_fleet
from undry.fleet.execution.renderer import Renderer
from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.metadata import DryCommit
from undry.hydrate.plan import BranchPlan, DryRef
from undry.hydrate.planning.planner import Planner
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import AppTarget, BranchTarget
from undry.hydrate.publishing.bundle import save_bundle
from undry.hydrate.remote.dry import DryRepoView, read_commit
from undry.hydrate.remote.servers import Server
from undry.hydrate.run import OUTSIDE
from undry.model.config.file import Config
from undry.model.objects import Object, Resource, identify
from undry.model.options import Options
from undry.model.problems import InputError, Origin, Problem, TemporaryError, UndryError
from undry.sources.git import revisions
from undry.sources.session import Session
from undry.sources.tools.finder import Tools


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
        session = stack.enter_context(Session(task.options, planned.warnings.append))
        fleets = []
        for scope in task.scopes:
            scoped = stack.enter_context(_ScopedSession(session, scope.cache_dir, task.turns))
            supply(scoped, scope.logins, ask)
            read_through_parent(scoped, ask)
            fleets += _load(task, scoped, scope, planned)
        if not fleets or (planned.failures and not task.config.keep_going):
            return planned
        blobs = stack.enter_context(Blobs(session.scratch))
        whole = Planner(_BranchScope(fleets, task), _policy(task.config), blobs).plan()
        if whole.errors or len(whole.branches) != 1:
            raise InputError("; ".join(map(str, whole.errors)) or "the apps do not go to one branch")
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
    )


def _load(task: PlanTask, session: Session, scope: Scope, planned: Planned) -> list[Fleet]:
    """One fleet for each dry commit, since each has a lock of its own."""
    by_source, fleets = defaultdict(list), []
    for app in scope.apps:
        by_source[app.dry.key].append(app)
    for key, apps in by_source.items():
        dry = apps[0].dry
        try:
            server = open_server(session, dry.url, task.mirrors.get(dry.repository, ""))
            commit = _resolve(server, dry)
            if planned.commits.setdefault(key, commit) != commit:
                raise TemporaryError(f"{key} moved while it was being read")
            documents = [*(msgspec.json.decode(app.encoded) for app in apps), *task.catalog]
            resources = [Resource(obj, Origin(str(identify(obj)))) for obj in documents]
            view = _ClusterRepoView(session, server, commit, task.config.namespace)
            fleet = load_fleet(session, view, resources=resources)
        except UndryError as error:
            planned.failures |= dict.fromkeys((app.name for app in apps), error.problem)
            continue
        # An app with a faulty definition has no branch, so no plan would mention it.
        faulty = {app: problem for app in fleet.apps if (problem := app.definition_problem)}
        planned.failures |= {"/".join(app.id[1:]): problem for app, problem in faulty.items()}
        fleet.apps = [app for app in fleet.apps if app not in faulty]
        fleets += [fleet] if fleet.apps else []
    return fleets


def _resolve(server: Server, dry: DrySource) -> str:
    refs = server.listing.refs
    if not revisions.find_ref(refs, dry.revision) and not server.scratch_repository.commit(dry.revision):
        if revisions.FULL_SHA.fullmatch(dry.revision):
            server.fetch([dry.revision])
        elif dry.revision.isalnum():
            # An abbreviated id can only be found in the whole history.
            server.fetch(refs.values(), history=True)
    return revisions.resolve(server.scratch_repository, refs, dry.revision, server.name)[0]


class _ScopedSession(Session):
    def __init__(self, shared: Session, cache_dir: Path, turns: Path) -> None:
        super().__init__(replace(shared.options, cache_dir=cache_dir), shared.report)
        self._shared, self.secrets = shared, shared.secrets
        self._services.get(Renderer, lambda: RenderLimiter(self, turns))

    @property
    def tools(self) -> Tools:
        return self._shared.tools


class _ClusterRepoView(DryRepoView):
    def __init__(self, session: Session, server: Server, commit: str, argocd_namespace: str) -> None:
        self._argocd_namespace = argocd_namespace
        super().__init__(session, server, commit, "")

    @cached_property
    def config(self) -> Config:
        """A repository may choose its tools, but what the cluster knows, the repository has no say in."""
        given = super().config
        instances = given.all_instances()
        chosen = next((it for it in instances if it.name == self.session.options.instance), instances[0])
        name = self.session.options.instance or chosen.name
        instance = replace(chosen, name=name, namespace=self._argocd_namespace, roots=(), clusters=(), settings=())
        return Config(instances=(instance,), hydrate=given.hydrate)


class _BranchScope(HydrationScope):
    """Several fleets that share a branch. Each app's dry commit is read through its own view."""

    def __init__(self, fleets: list[Fleet], task: PlanTask) -> None:
        self._views = [it.view for it in fleets if isinstance(it.view, DryRepoView)]
        apps, errors = [app for it in fleets for app in it.apps], [error for it in fleets for error in it.errors]
        merged = Fleet(fleets[0].session, fleets[0].view, apps, errors=errors)
        roots = [OUTSIDE] if task.is_narrowed else []
        super().__init__(merged, self._views[0], roots, owner=f"cluster:{task.config.namespace}")

    @property
    def sees_all_apps(self) -> bool:
        return not self.roots

    def dry_commit(self, placed: AppTarget | None) -> DryCommit:
        if not (placed and (source := placed.dry_source)):
            return super().dry_commit(placed)
        view = placed.app.context.view
        url, sha = source.repo_url, view.snapshot(source.repo_url, source.target_revision).revision
        return self._commits.get((url, sha), lambda: read_commit(view.repository, url, sha))

    def dry_refs(self, branch_target: BranchTarget) -> tuple[DryRef, ...]:
        return tuple(dict.fromkeys(ref for it in self._views for _, ref in sorted(it.resolved.items())))
