"""What a worker is handed: all that it needs for one branch, and no credential beyond that."""

import base64
from pathlib import Path

from msgspec.structs import replace

from undry.controller.cluster.apps import digest
from undry.controller.cluster.keyring import ORIGIN_ENTRY
from undry.controller.cluster.snapshot import Branch, ClusterSnapshot
from undry.controller.replica import Replica
from undry.controller.workers.app_keys import AppKeys
from undry.controller.workers.planning import AppInput, PlanTask, Scope
from undry.controller.workers.pushing import PushTask
from undry.model.objects import Object
from undry.sources.git import urls

_PUBLIC_CLUSTER_ENTRIES = ("name", "server", "project", "namespaces")


def plan_task(
    replica: Replica,
    snapshot: ClusterSnapshot,
    branch: Branch,
    keys: AppKeys,
    mirrors: dict[str, str],
    bundle: Path,
    *,
    hard: bool,
) -> PlanTask:
    scopes: dict[str, Scope] = {}
    by_reader: dict[tuple[str, str], Scope] = {}
    for app in branch.admitted:
        if not (scope := by_reader.get((app.project, app.dry.url))):
            logins = [snapshot.keyring.to_read(url, app.project) for url in (app.dry.url, branch.url)]
            logins += snapshot.keyring.for_dependencies(snapshot.projects.get(app.project), app.dry.url)
            if (key := digest(logins)) not in scopes:
                cache = replica.cache_dir / "scopes" / digest(sorted({it.get(ORIGIN_ENTRY, "") for it in logins}))
                scopes[key] = Scope(cache, list(map(keys.withhold, logins)), [])
            scope = by_reader[app.project, app.dry.url] = scopes[key]
        scope.apps.append(AppInput(app.name, app.dry, app.encoded))
    options = replica.worker_options
    projects = [it.value for it in snapshot.catalog.of_kind("AppProject")]
    clusters = [_without_credentials(it.secret) for it in snapshot.catalog.clusters if it.secret]
    return PlanTask(
        options=replace(options, skip=False, cache=False) if hard else options,
        config=replica.config,
        scopes=list(scopes.values()),
        catalog=[*snapshot.settings, *snapshot.public_keys, *projects, *clusters, *branch.values],
        mirrors=mirrors,
        is_narrowed=snapshot.is_narrowed,
        bundle=bundle,
        turns=replica.services.scratch,
    )


def push_task(
    replica: Replica, snapshot: ClusterSnapshot, branch: Branch, keys: AppKeys, planned: PlanTask
) -> PushTask:
    """As in Argo CD, a branch that several projects share is written with credentials that belong to none."""
    projects = {app.project for app in branch.admitted}
    login = snapshot.keyring.to_write(branch.url, projects.pop() if len(projects) == 1 else "")
    return PushTask(
        options=replica.worker_options,
        bundle=planned.bundle,
        url=branch.url,
        branch=branch.name,
        sync_branches=frozenset(app.place.sync_branch for app in branch.admitted),
        mirror=planned.mirrors.get(urls.identity(branch.url), ""),
        read_logins=[login for scope in planned.scopes for login in scope.logins],
        write_login=keys.withhold(login, read_only=False),
    )


def _without_credentials(secret: Object) -> Object:
    data = secret.get("data") or {}
    public = {name: data[name] for name in _PUBLIC_CLUSTER_ENTRIES if name in data}
    return secret | {"data": public | {"config": base64.b64encode(b"{}").decode()}}
