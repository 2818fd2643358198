"""Pushing, in a worker: the only process that gets write credentials. No renderer runs here."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from undry.controller.cluster.keyring import Entries
from undry.controller.workers.app_keys import worker_services
from undry.controller.workers.children import Ask
from undry.controller.workers.mirrors import open_server
from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import BranchPlan
from undry.hydrate.publishing.bundle import load_bundle
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.publishing.validation import validate_merge
from undry.hydrate.remote.servers import Servers
from undry.model.options import Options
from undry.model.problems import InputError
from undry.sources.git import urls


class PushTask(msgspec.Struct, frozen=True):
    options: Options
    bundle: Path
    url: str
    branch: str
    sync_branches: frozenset[str]
    mirror: str
    read_logins: list[Entries]
    """To see that no dry ref has moved."""
    write_login: Entries


def push(task: PushTask, ask: Ask) -> BranchPlan:
    writing = replace(task.options, tokens=(), repo_creds=())
    with (
        worker_services(task.options, task.read_logins, ask) as services,
        worker_services(writing, [task.write_login], ask) as writer,
        Blobs(services.scratch) as blobs,
    ):
        servers = Servers(services, read=services.credentials, write=writer.credentials)
        plan = load_bundle(task.bundle, blobs)
        if len(plan.branches) != 1 or not _is_expected(plan.branches[0], task):
            raise InputError(f"the renderer planned another branch than {task.branch}", hint="please report it")
        open_server(services, servers, task.url, task.mirror)
        validate_merge(servers, plan.branches[0])
        return replace(push_plan(services, servers, plan, blobs).branches[0], commits=())


def _is_expected(plan: BranchPlan, task: PushTask) -> bool:
    same_repository = urls.identity(plan.repo_url) == urls.identity(task.url)
    return same_repository and plan.branch == task.branch and plan.sync_branch in task.sync_branches
