"""`undry verify`."""

from collections.abc import Sequence
from dataclasses import dataclass

from undry.hydrate.inspect.verify import Verdict, Verification
from undry.operations.remotes import RemoteAccess, open_servers
from undry.sources.services import Services


@dataclass(frozen=True)
class VerifyRequest:
    branch: str
    paths: Sequence[str] = ()
    repo_url: str = ""
    dry_branch: str = ""
    remote: str = ""


@dataclass(frozen=True)
class Verified:
    repo_url: str
    branch: str
    commit: str
    verdicts: list[Verdict]

    @property
    def exit_status(self) -> int:
        statuses = {verdict.status for verdict in self.verdicts}
        return 2 if "failed" in statuses else 1 if "different" in statuses else 0


def verify(services: Services, request: VerifyRequest) -> Verified:
    """`services` must have the cache off."""
    servers = open_servers(services, RemoteAccess(request.remote))
    verification = Verification(services, servers, request.branch, request.repo_url, request.paths, request.dry_branch)
    branch = verification.branch
    return Verified(branch.server.name_in_files, branch.name, str(branch.commit), verification.verdicts())
