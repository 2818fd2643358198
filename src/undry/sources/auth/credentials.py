"""The caller's credentials, and which host may have each. Nothing here comes from the repository being rendered."""

import base64
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from undry.model.options import Options
from undry.model.problems import Code, InputError, MissingInputError
from undry.sources.auth.github_app import TOKEN_USER, AppTokens
from undry.sources.auth.stores import Login, docker_login, helm_repositories, repository_secrets, secret_login
from undry.sources.web.http import Http
from undry.sources.web.urls import api_host_of, host_of, is_loopback

CREDENTIALS_HINT = "pass --repo-creds FILE with an Argo CD repository Secret, or --token HOST=VARIABLE"


def basic_auth(login: Login | None) -> dict[str, str]:
    """The secret headers for `Http.request(auth=...)`."""
    if login and login.bearer_token:
        return {"authorization": f"Bearer {login.bearer_token}"}
    if not login or not (login.username or login.password):
        return {}
    return {"authorization": "Basic " + base64.b64encode(f"{login.username}:{login.password}".encode()).decode()}


def token_login(url: str, token: str) -> Login:
    """`token` may be `USER:PASSWORD`. Of the hosts that take a bare token, only Bitbucket minds the user's name."""
    username, colon, password = token.partition(":")
    if colon:
        return Login(username=username, password=password)
    return Login(username="x-token-auth" if host_of(url) == "bitbucket.org" else "oauth2", password=token)


def download(http: Http, url: str, what: str, login: Login | None, *, is_archive: bool = False) -> bytes:
    response = http.get(url, auth=basic_auth(login), tls=login.tls if login else None, is_archive=is_archive)
    return response.require(what, hint=CREDENTIALS_HINT, code=Code.MISSING_CREDENTIALS).body


class Credentials:
    def __init__(
        self, options: Options, scratch: Path, app_tokens: AppTokens, logins: Iterable[Mapping[str, str]] = ()
    ) -> None:
        """`logins` are the entries of repository Secrets that come from no file. Among equals, the first wins."""
        self._tokens, self._files, self._logins = options.tokens, options.repo_creds, logins
        self._scratch, self._app_tokens = scratch, app_tokens
        self._docker: dict[str, Login | None] = {}

    def token_for(self, url: str) -> str | None:
        """The API token for the host of `url`: from `--token HOST=VARIABLE`, else a well-known variable."""
        return self._named_token(url) or self._well_known_token(url)

    def api_token_for(self, url: str) -> str | None:
        """The same, but for GitLab's job token, which is for cloning: most of the API refuses it."""
        named = self._named_token(url)
        return named if named and not named.startswith("gitlab-ci-token:") else self._well_known_token(url)

    def for_git(self, url: str) -> Login | None:
        """None leaves it to git's own helpers and SSH."""
        return self._from_secrets(url, {"git"}) or self._token_login(url)

    def for_download(self, url: str) -> Login | None:
        """For a chart repository, or a file by URL."""
        known = [login for login in self._helm_repositories if _contains(login.url, url)]
        from_helm = max(known, key=lambda login: len(login.url), default=None)
        return self._from_secrets(url, {"helm", "git"}) or self._token_login(url) or from_helm

    def for_registry(self, reference: str) -> Login | None:
        """For an OCI repository, given as `host/path`."""
        found = self._from_secrets(reference, {"helm", "oci"}) or self._token_login(f"https://{reference}")
        host = host_of(reference)
        if not found and host not in self._docker:
            self._docker[host] = docker_login(host)
        return found or self._docker[host]

    def chart_repository_named(self, name: str) -> str | None:
        """The URL behind `@name` or `alias:name` in a chart's dependencies."""
        return next((login.url for login in (*self._secrets, *self._helm_repositories) if login.name == name), None)

    @cached_property
    def _secrets(self) -> list[Login]:
        from_files = [login for file in self._files for login in repository_secrets(file, self._scratch)]
        return from_files + [secret_login(data, self._scratch) for data in self._logins]

    @cached_property
    def _helm_repositories(self) -> list[Login]:
        return helm_repositories()

    def _from_secrets(self, url: str, types: set[str]) -> Login | None:
        """The Secret with the longest URL that contains `url`, as in Argo CD, but never across hosts."""
        usable = (login for login in self._secrets if login.type in types and login.has_secret)
        found = max((s for s in usable if _contains(s.url, url)), key=lambda login: len(login.url), default=None)
        if found and found.github_app and url.lower().startswith(("https://", "http://")):
            token = self._app_tokens.get(found.github_app, url, found.tls)
            return replace(found, username=TOKEN_USER, password=token)
        return found

    def _token_login(self, url: str) -> Login | None:
        token = self._named_token(url) if url.startswith(("https://", "http://")) else None
        return token_login(url, token) if token else None

    def _named_token(self, url: str) -> str | None:
        named = []
        for entry in self._tokens:
            host, _, variable = entry.partition("=")
            if not host or not variable.isidentifier():
                # The entry is not quoted, because the likely mistake is to give the token itself.
                raise InputError("--token takes HOST=VARIABLE", hint="name the environment variable with the token")
            named += [(host_of(host), variable)] if _serves(host, url) else []
        if not named:
            return None
        # A token for the very host beats one for its site.
        host, variable = min(named, key=lambda entry: entry[0] != host_of(url))
        if not os.environ.get(variable):
            raise MissingInputError(f"the variable that --token names for {host} is not set")
        return os.environ[variable].strip()

    def _well_known_token(self, url: str) -> str | None:
        for variables, server_variables, default_hosts in _well_known_tokens():
            token = next(filter(None, map(os.environ.get, variables)), None)
            hosts = [*filter(None, map(os.environ.get, server_variables))] or list(default_hosts)
            if token and any(_serves(host, url) for host in hosts):
                return token.strip()
        return None


def _well_known_tokens() -> list[tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]]:
    """Variables holding a token, the variables in which CI names the server it is for, and its hosts otherwise."""
    actions = ("GITHUB_SERVER_URL", "GITHUB_API_URL")
    gitea: tuple[str, ...] = ("GITEA_SERVER_URL",)
    if os.environ.get("GITEA_ACTIONS") or os.environ.get("FORGEJO_ACTIONS"):
        gitea += actions
    if os.environ.get("CI_FORGE_TYPE") in ("gitea", "forgejo"):
        gitea += ("CI_FORGE_URL",)
    return [
        (("GITEA_TOKEN",), gitea, ()),
        (("GH_TOKEN", "GITHUB_TOKEN"), actions, ("github.com",)),
        (("GITLAB_TOKEN",), ("CI_SERVER_URL", "CI_API_V4_URL"), ("gitlab.com",)),
        (("BITBUCKET_TOKEN",), ("BITBUCKET_SERVER_URL",), ("bitbucket.org",)),
        (("AZURE_DEVOPS_EXT_PAT", "SYSTEM_ACCESSTOKEN"), ("SYSTEM_COLLECTIONURI",), ("dev.azure.com",)),
    ]


def _serves(configured: str, url: str) -> bool:
    """Whether a token for the host `configured` may be sent to `url`."""
    host = host_of(configured)
    return host_of(url) in (host, api_host_of(host)) and _may_carry_secret(url, configured)


def _may_carry_secret(url: str, configured: str) -> bool:
    """A repository must not be able to downgrade a token to plain HTTP, unless the caller spelled the host so."""
    return not url.startswith("http://") or configured.startswith("http://") or is_loopback(url)


def _contains(prefix: str, url: str) -> bool:
    """Whether `url` is `prefix` or lies under it. Whole segments count, so `host.com` misses `host.com.evil`."""
    outer, inner = _segments(prefix), _segments(url)
    return inner[: len(outer)] == outer and ".." not in inner


def _segments(url: str) -> list[str]:
    url = url.lower().removeprefix("oci://").replace("%2e", ".")
    scheme, separator, rest = url.partition("://")
    if not separator and "@" in url.partition("/")[0]:
        scheme, rest = "ssh", url.replace(":", "/", 1)
    elif not separator:
        scheme, rest = "oci", url
    host, _, path = rest.rstrip("/").partition("/")
    return [scheme, host, *filter(None, path.removesuffix(".git").split("/"))]
