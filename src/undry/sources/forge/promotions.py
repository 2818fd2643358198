"""One open pull request from a branch to another, kept up to date."""

import os
import re
from typing import NamedTuple

from undry.model.objects import Object, dig, text_at
from undry.model.problems import InputError, MissingInputError, UndryError
from undry.sources.auth.credentials import Credentials
from undry.sources.forge.client import FORGES, Forge, NotFoundError, UnprocessableError, segment
from undry.sources.forge.comments import SIZE_LIMITS
from undry.sources.git.urls import without_password
from undry.sources.retry import FORGE_CATCHING_UP, retry
from undry.sources.web.http import Http
from undry.sources.web.urls import host_of

_WEB = re.compile(r"(https?://[^/]+)/(.+)", re.IGNORECASE)
_SSH = re.compile(r"ssh://(?:[^@/]*@)?([^/:]+)(?::\d+)?/(.+)|(?:[^@/]*@)?([^/:]+)[:/](?!/)(.+)", re.IGNORECASE)
# A path that only this kind of server answers. GitLab asks who is calling first.
_PROBES = (("gitea", "version", (200,)), ("gitlab", "version", (200, 401)), ("github", "meta", (200,)))
_HINT = "name the server with --forge github|gitlab|gitea, and its address with --forge-url"


class ForgeChoice(NamedTuple):
    """What the caller says about the server. What is left empty is worked out from the repository's URL."""

    kind: str = ""
    url: str = ""


class Promotion:
    def __init__(
        self, http: Http, credentials: Credentials, repo_url: str, choice: ForgeChoice, source: str, target: str
    ) -> None:
        server, project = _split(without_password(repo_url))
        kind = choice.kind or _guess_kind(http, credentials, choice.url or server)
        if kind != "gitlab":
            # Gitea may be served under a path.
            *prefix, owner, name = ["", *project.split("/")]
            server, project = "/".join([server, *filter(None, prefix)]), f"{owner}/{name}"
        self._forge: Forge = FORGES[kind](http, credentials, choice.url or server)
        if not self._forge.has_token:
            hint = self._forge.token_hint.replace("--token", "--push-token")
            raise MissingInputError("opening a pull request needs a token", hint=hint)
        self._source, self._target, self._project = source, target, project
        self._is_gitlab = kind == "gitlab"
        self.room = SIZE_LIMITS[kind]
        if self._is_gitlab:
            self._path = f"projects/{segment(project)}/merge_requests"
        else:
            self._path = f"repos/{'/'.join(map(segment, project.split('/')))}/pulls"

    def publish(self, title: str, body: str) -> str:
        """Open or update the request, and return its address."""
        text = {"title": title, "description" if self._is_gitlab else "body": body}
        return retry(
            lambda: self._publish(text),
            FORGE_CATCHING_UP,
            on=lambda error: isinstance(error, NotFoundError | UnprocessableError),
        )

    def _publish(self, text: dict[str, str]) -> str:
        if request := self._find():
            return self._update(request, text)
        names = ("source_branch", "target_branch") if self._is_gitlab else ("head", "base")
        branches = dict(zip(names, (self._source, self._target), strict=True))
        response = self._forge.request("POST", self._path, json=text | branches)
        # Another run may have opened it in the meantime.
        if response.status in (409, 422) and (request := self._find()):
            return self._update(request, text)
        return _address(self._forge.require(response).json())

    def _update(self, request: Object, text: dict[str, str]) -> str:
        if any(str(request.get(field) or "").strip() != value.strip() for field, value in text.items()):
            method, number = ("PUT", request.get("iid")) if self._is_gitlab else ("PATCH", request.get("number"))
            self._forge.call(method, f"{self._path}/{segment(str(number))}", json=text)
        return _address(request)

    def _find(self) -> Object | None:
        if self._is_gitlab:
            query = {"state": "opened", "source_branch": self._source, "target_branch": self._target}
        elif self._forge.kind == "github":
            query = {"state": "open", "head": f"{self._project.partition('/')[0]}:{self._source}", "base": self._target}
        else:
            query = {"state": "open"}
        return next(filter(self._is_ours, self._forge.pages(self._path, query)), None)

    def _is_ours(self, request: Object) -> bool:
        """A fork may have a branch of the same name, and its request must not get our summary."""
        if self._is_gitlab:
            branches = request.get("source_branch"), request.get("target_branch")
            is_local = request.get("source_project_id") == request.get("target_project_id")
        else:
            branches = dig(request, "head", "ref"), dig(request, "base", "ref")
            is_local = dig(request, "head", "repo", "id") == dig(request, "base", "repo", "id")
        return is_local and branches == (self._source, self._target)


def _address(request: object) -> str:
    return text_at(request, "html_url") or text_at(request, "web_url")


def _split(url: str) -> tuple[str, str]:
    """The server's web address and the project's path."""
    url = url.rstrip("/").removesuffix(".git")
    if web := _WEB.fullmatch(url):
        return web[1], web[2]
    if ssh := _SSH.fullmatch(url):
        return f"https://{ssh[1] or ssh[3]}", (ssh[2] or ssh[4]).lstrip("/")
    raise InputError(f"{url} is not on a server that has pull requests", hint="leave out --pr")


def _guess_kind(http: Http, credentials: Credentials, server: str) -> str:
    host = host_of(server)
    known = {"github.com": "github", "api.github.com": "github", "gitlab.com": "gitlab"}
    for variable, kind in (("GITEA_SERVER_URL", "gitea"), ("CI_SERVER_URL", "gitlab")):
        if os.environ.get(variable):
            known.setdefault(host_of(os.environ[variable]), kind)
    if host in known:
        return known[host]
    for kind, path, statuses in _PROBES:
        try:
            response = FORGES[kind](http, credentials, server).request("GET", path)
            if response.status in statuses and isinstance(response.json(), dict):
                return kind
        except UndryError:
            continue
    raise InputError(f"cannot tell whether {host} is GitHub, GitLab or Gitea", hint=_HINT)
