"""Which forge a repository or a pull request is on, and what that forge's API calls it."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from undry.model.problems import InputError, UndryError
from undry.sources.auth.credentials import Credentials
from undry.sources.forge.ci import current_job
from undry.sources.forge.interface import Address, Forge, Location
from undry.sources.forge.kinds.azure_devops import AzureDevOps
from undry.sources.forge.kinds.bitbucket_cloud import BitbucketCloud
from undry.sources.forge.kinds.bitbucket_server import BitbucketServer
from undry.sources.forge.kinds.gitea import Gitea
from undry.sources.forge.kinds.github import GitHub
from undry.sources.forge.kinds.gitlab import GitLab
from undry.sources.web.http import Http
from undry.sources.web.urls import host_of, public_url

# In the order in which they are tried: from the most particular URLs and answers to the least.
FORGES: dict[str, type[Forge]] = {
    forge.kind: forge for forge in (AzureDevOps, BitbucketServer, BitbucketCloud, Gitea, GitLab, GitHub)
}

_WEB = re.compile(r"(https?://)(?:[^/]*@)?([^/]+)/(.+)", re.IGNORECASE)
_SSH = re.compile(r"ssh://(?:[^@/]*@)?([^/:]+)(?::\d+)?/(.+)|(?:[^@/]*@)?([^/:]+)[:/](?!/)(.+)", re.IGNORECASE)
_SERVER_VARIABLES = {"GITEA_SERVER_URL": "gitea", "CI_SERVER_URL": "gitlab"}
_NUMBER = re.compile(r"[0-9]{1,18}")


class ForgeChoice(NamedTuple):
    """What the caller says about the server. What is left empty is worked out from the repository's URL."""

    kind: str = ""
    url: str = ""


class Project(NamedTuple):
    forge: Forge
    name: str


class ForgeFinder:
    def __init__(self, http: Http, credentials: Credentials, env: Mapping[str, str]) -> None:
        self._http, self._credentials, self._env = http, credentials, env

    def project(self, repo_url: str, choice: ForgeChoice) -> Project:
        """Asks the server only where the URL, the caller and the CI's variables leave a doubt."""
        address = _parse(repo_url)
        kind, server = self._known(address, choice)
        candidates = [
            self._connect(forge, location._replace(server=server or location.server))
            for forge in ([FORGES[kind]] if kind else FORGES.values())
            if kind or forge.probe
            for location in forge.locations(address, server)
        ]
        if kind and not candidates:
            raise InputError(f"{public_url(repo_url)} is not the URL of a repository on {FORGES[kind].title}")
        if kind and len(candidates) == 1:
            return candidates[0]
        if found := next((it for it in candidates if _answers(it.forge)), candidates[0] if kind else None):
            return found
        hint = f"name it with --forge {'|'.join(sorted(FORGES))}, and its address with --forge-url"
        raise InputError(f"cannot tell what kind of server {host_of(server or address.origin)} is", hint=hint)

    def pull_request(self, given: str = "") -> tuple[Project, int]:
        """The pull request that `given` names by URL or number, or else the one that CI is running for."""
        if found := self._by_page(given):
            return found
        if given and not _NUMBER.fullmatch(given):
            raise InputError("--pr is neither a number nor the URL of a pull request", hint="copy it from the browser")
        # Jenkins names its pull request by URL.
        if found := self._by_page(self._env.get("CHANGE_URL", "")):
            return found[0], int(given or found[1])
        job = current_job(self._env)
        is_located = job.repository.project if isinstance(job.repository, Location) else job.repository
        if job.kind not in FORGES or not is_located or not _NUMBER.fullmatch(given or job.number):
            hint = "run this in a pull request's CI job, or name it with --pr URL"
            raise InputError("found no pull request to comment on", hint=hint)
        if isinstance(job.repository, Location):
            return self._connect(FORGES[job.kind], job.repository), int(given or job.number)
        return self.project(job.repository, ForgeChoice(job.kind)), int(given or job.number)

    def _by_page(self, url: str) -> tuple[Project, int] | None:
        for kind, forge in FORGES.items():
            page = re.fullmatch(rf"(https?://[^/]+/[^?#]+){forge.request_page}(?:[/?#].*)?", url)
            if page and forge.locations(_parse(page[1]), ""):
                return self.project(page[1], ForgeChoice(kind)), int(page[2])
        return None

    def _known(self, address: Address, choice: ForgeChoice) -> ForgeChoice:
        host = host_of(choice.url or address.origin)
        for variable, kind in _SERVER_VARIABLES.items():
            if (server := self._env.get(variable)) and host_of(server) == host and choice.kind in ("", kind):
                return ForgeChoice(kind, choice.url or server)
        known = (kind for kind, forge in FORGES.items() if forge.hosts and re.fullmatch(forge.hosts, host))
        by_path = AzureDevOps.kind if address.steps[-2:-1] == ("_git",) else ""
        return ForgeChoice(choice.kind or next(known, by_path), choice.url)

    def _connect(self, forge: type[Forge], location: Location) -> Project:
        return Project(forge(self._http, self._credentials, location.server), unquote(location.project))


def _parse(url: str) -> Address:
    plain = url.strip().rstrip("/").removesuffix(".git")
    if web := _WEB.fullmatch(plain):
        return Address(web[1].lower() + web[2], tuple(filter(None, web[3].split("/"))))
    if ssh := _SSH.fullmatch(plain):
        return Address(f"https://{ssh[1] or ssh[3]}", tuple(filter(None, (ssh[2] or ssh[4]).split("/"))), is_ssh=True)
    raise InputError(f"{public_url(url) or 'this repository'} is not on a server that has pull requests")


def _answers(forge: Forge) -> bool:
    try:
        return forge.answers_probe(forge.request("GET", forge.probe))
    except UndryError:
        return False
