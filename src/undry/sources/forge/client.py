"""One client per kind of forge: its API's address, the caller's token, paging and rate limits."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar
from urllib.parse import quote, urlencode

from undry.model.objects import Object
from undry.model.problems import InputError, MissingInputError, TemporaryError, UndryError
from undry.sources.auth.credentials import Credentials
from undry.sources.retry import RATE_LIMIT, retry
from undry.sources.web.http import Http, Response
from undry.sources.web.urls import host_of, public_url

Query = Mapping[str, str | int]

_MAX_PAGES = 1000
_LONGEST_WAIT_SECONDS = 60


class UnprocessableError(InputError):
    """HTTP 422: the server understood the request, and refuses its content."""


class NotFoundError(InputError):
    """HTTP 404, which a forge also answers for what the token may not see."""


def segment(name: str | int) -> str:
    """A name as one step of an API path, whatever it holds."""
    text = quote(str(name), safe="")
    if text in ("", ".", ".."):
        raise InputError(f"{name!r} is not the name of an owner, repository, branch or file")
    return text


class Forge:
    """`api` is the server's address or its API's. Paths are relative to the API; build them with `segment`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    default_api: ClassVar[str] = ""
    api_path: ClassVar[str]
    token_scheme: ClassVar[str] = "Bearer"
    page_size: ClassVar[Query] = {"per_page": 100}

    def __init__(self, http: Http, credentials: Credentials, api: str = "") -> None:
        address = (api or self.default_api).rstrip("/")
        if not address.startswith(("https://", "http://")):
            problem = f"{public_url(address)!r} is not the address of a {self.title} server"
            raise InputError(problem, hint="give its http(s) URL")
        self.api = address if self._is_api(address) else address + self.api_path
        self._http = http
        self._token = credentials.token_for(self.api)

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    @property
    def token_hint(self) -> str:
        return f"put a {self.title} token in a variable, and name it with --token {host_of(self.api)}=VARIABLE"

    def request(self, method: str, path: str, *, query: Query | None = None, json: Any = None) -> Response:
        """The answer, whatever its status. A short rate limit is waited out; a long one is a TemporaryError."""
        url = f"{self.api}/{path.lstrip('/')}" + (f"?{urlencode(query)}" if query else "")
        auth = {"authorization": f"{self.token_scheme} {self._token}"} if self._token else {}
        response = retry(
            lambda: self._http.request(method, url, headers={"accept": "application/json"}, auth=auth, json=json),
            RATE_LIMIT,
            wait_after=_short_wait,
        )
        if (wait := _rate_limit_wait(response)) is not None:
            hint = f"try again in {wait} s" + ("" if self._token else f", or {self.token_hint}")
            raise TemporaryError(f"the rate limit of {host_of(self.api)} is used up", hint=hint)
        return response

    def call(self, method: str, path: str, *, query: Query | None = None, json: Any = None) -> Any:
        """The JSON of a successful answer. Any other raises the error that fits its status."""
        response = self.require(self.request(method, path, query=query, json=json))
        return response.json() if response.body else None

    def get(self, path: str, query: Query | None = None) -> Any:
        return self.call("GET", path, query=query)

    def pages(self, path: str, query: Query | None = None) -> Iterator[Object]:
        """Every item of a listing."""
        for page in range(1, _MAX_PAGES + 1):
            # Counting pages ourselves keeps the token away from whatever address a Link header names.
            response = self.require(self.request("GET", path, query={**(query or {}), **self.page_size, "page": page}))
            items = response.json() or []
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise InputError(f"{public_url(response.url)} did not answer with a list", hint=self._wrong_server)
            yield from items
            if not items or not self._has_more(response, page, len(items)):
                return
        raise InputError(f"{public_url(self.api)}/{path} has more than {_MAX_PAGES} pages", hint="ask for less")

    def require(self, response: Response) -> Response:
        if response.ok:
            return response
        raise self._failure(response)

    @property
    def _wrong_server(self) -> str:
        return f"check that {public_url(self.api)} is a {self.title} API"

    def _is_api(self, address: str) -> bool:
        return address.endswith(self.api_path)

    def _has_more(self, response: Response, page: int, count: int) -> bool:
        return 'rel="next"' in response.headers.get("link", "") or bool(response.headers.get("x-next-page"))

    def _failure(self, response: Response) -> UndryError:
        message = f"{public_url(response.url)} answered HTTP {response.status}{self._reason(response)}"
        access = "check that the token is valid and may do this" if self._token else self.token_hint
        if response.status == 404:
            return NotFoundError(message, hint=f"check the name; if it is private, {access}")
        if response.status in (401, 403):
            return MissingInputError(message, hint=access)
        if response.status == 422:
            return UnprocessableError(message)
        return TemporaryError(message) if response.status >= 500 or response.status == 408 else InputError(message)

    def _reason(self, response: Response) -> str:
        try:
            body = response.json()
        except TemporaryError:
            return ""
        parts = [body.get(key) for key in ("message", "error", "errors")] if isinstance(body, dict) else []
        reason = "; ".join(str(part) for part in parts if part)
        if self._token:
            reason = reason.replace(self._token, "***")
        return f": {reason[:300]!r}" if reason else ""


class GitHub(Forge):
    kind, title = "github", "GitHub"
    default_api, api_path = "https://api.github.com", "/api/v3"

    def __init__(self, http: Http, credentials: Credentials, api: str = "") -> None:
        super().__init__(http, credentials, "" if api.rstrip("/") == "https://github.com" else api)

    def _is_api(self, address: str) -> bool:
        # go-github's WithEnterpriseURLs.
        host = host_of(address)
        return super()._is_api(address) or host.startswith("api.") or ".api." in host


class GitLab(Forge):
    kind, title = "gitlab", "GitLab"
    default_api, api_path = "https://gitlab.com", "/api/v4"


class Gitea(Forge):
    kind, title = "gitea", "Gitea"
    api_path, token_scheme = "/api/v1", "token"
    page_size: ClassVar[Query] = {"limit": 50}

    def _has_more(self, response: Response, page: int, count: int) -> bool:
        # Some listings have a total but no Link header, and the server may cap the size of a page.
        total = _number(response, "x-total-count")
        return super()._has_more(response, page, count) or (total is not None and page * count < total)


FORGES: dict[str, type[Forge]] = {forge.kind: forge for forge in (GitHub, GitLab, Gitea)}


def _short_wait(response: Response, pause: float) -> float | None:
    wait = _rate_limit_wait(response)
    return wait if wait is not None and wait <= _LONGEST_WAIT_SECONDS else None


def _rate_limit_wait(response: Response) -> int | None:
    """The seconds that a rate-limited request should wait, or None if it was not limited."""
    if response.status not in (403, 429):
        return None
    if (asked := _number(response, "retry-after")) is not None:
        return asked
    for prefix in ("x-ratelimit", "ratelimit"):
        if _number(response, f"{prefix}-remaining") == 0 and (reset := _number(response, f"{prefix}-reset")):
            return max(reset - int(time.time()), 1)
    # GitHub asks for over a minute's pause where it names none.
    return _LONGEST_WAIT_SECONDS + 1 if response.status == 429 or b"rate limit" in response.body else None


def _number(response: Response, header: str) -> int | None:
    text = response.headers.get(header, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None
