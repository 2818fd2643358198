"""`undry push`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.publishing.bundle import load_bundle
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.publishing.validation import validate_bundle
from undry.operations.remotes import PullRequests, RemoteAccess, open_servers, with_pull_requests
from undry.sources.services import Services


@dataclass(frozen=True, kw_only=True)
class PushRequest:
    bundle: Path
    # Globs for the only branches that it may write to.
    branches: Sequence[str] = ()
    access: RemoteAccess = field(default_factory=RemoteAccess)
    pull_requests: PullRequests | None = None


def push(services: Services, request: PushRequest) -> Plan:
    servers = open_servers(services, request.access)
    with Blobs(services.scratch) as blobs:
        plan = validate_bundle(servers, load_bundle(request.bundle, blobs), request.branches)
        return with_pull_requests(services, servers, push_plan(services, servers, plan, blobs), request.pull_requests)
