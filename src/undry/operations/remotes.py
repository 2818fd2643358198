"""The git servers of the commands for hydrated branches."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from undry.hydrate.plan import Plan
from undry.hydrate.remote.servers import Servers
from undry.model.problems import Problem
from undry.sources.services import Services


@dataclass(frozen=True)
class RemoteAccess:
    # The checkout's remote to use instead of `origin`.
    remote: str = ""
    # What may write. Only git and the forge see these.
    push_tokens: tuple[str, ...] = ()
    push_creds: tuple[Path, ...] = ()


@dataclass(frozen=True)
class PullRequests:
    """The forge that has the pull requests. What is left empty is found out."""

    forge: str = ""
    forge_url: str = ""


def open_servers(services: Services, access: RemoteAccess) -> Servers:
    writing = replace(services.options, tokens=access.push_tokens, repo_creds=access.push_creds)
    writer = services.cleanup.enter_context(Services(writing))
    servers = Servers(services, read=services.credentials, write=writer.credentials, remote=access.remote)
    if services.options.offline and not servers.own.is_reachable:
        message = f"warning: offline: using the branches of {servers.own.name} as they were last fetched"
        services.report(Problem(message))
    return servers


def with_pull_requests(
    services: Services, servers: Servers, plan: Plan, wanted: PullRequests | None, message: str = ""
) -> Plan:
    if not wanted:
        return plan
    from undry.hydrate.publishing.pull_requests import open_pull_requests
    from undry.sources.forge.finder import ForgeChoice

    return open_pull_requests(services, servers, plan, ForgeChoice(wanted.forge, wanted.forge_url), message)


def merged_previews(
    services: Services, servers: Servers, dry_branch: str, place: PullRequests
) -> Iterator[tuple[str, list[bytes]]]:
    """With the credentials for reading. The forge is not called until the first one is asked for."""
    from undry.sources.forge.finder import ForgeChoice, ForgeFinder
    from undry.sources.forge.reports import merged_reports

    finder = ForgeFinder(services.http, services.credentials, os.environ)
    project = finder.project(servers.own_url, ForgeChoice(place.forge, place.forge_url))
    yield from merged_reports(project, dry_branch or servers.own.listing.default_branch)
