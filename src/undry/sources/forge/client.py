"""What calls to any forge share: the API's address, the caller's token, paging, rate limits and errors."""

import time
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar
from urllib.parse import quote, urlencode

from undry.model.objects import Object
from undry.model.problems import Code, InputError, MissingInputError, TemporaryError, UndryError
from undry.sources.auth.credentials import Credentials, basic_auth
from undry.sources.auth.stores import Login
from undry.sources.retry import RATE_LIMIT, retry
from undry.sources.web.http import Http, Response
from undry.sources.web.urls import host_of, public_url

Query = Mapping[str, str | int]

_MAX_PAGES = 1000
_LONGEST_WAIT_SECONDS = 60


class UnprocessableError(InputError):
    """HTTP 422: the server understood the request, and refuses its content."""


class ConflictError(InputError):
    """HTTP 409: someone else made or changed the same thing first."""


class NotFoundError(InputError):
    """HTTP 404, which a forge also answers for what the token may not see."""


def segment(name: str | int) -> str:
    """A name as one step of an API path, whatever it holds."""
    text = quote(str(name), safe="")
    if text in ("", ".", ".."):
        raise InputError(f"{name!r} is not the name of an owner, repository, branch or file")
    return text


def segments(path: str) -> str:
    return "/".join(map(segment, path.split("/")))


def number_in(response: Response, header: str) -> int | None:
    text = response.headers.get(header, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 19 else None


class ApiClient:
    """`api` is the server's address or its API's. Paths are relative to the API; build them with `segment`."""

    kind: ClassVar[str]
    title: ClassVar[str]
    default_api: ClassVar[str] = ""
    api_path: ClassVar[str]
    headers: ClassVar[dict[str, str]] = {"accept": "application/json"}
    token_scheme: ClassVar[str] = "Bearer"
    takes_password: ClassVar[bool] = False
    """Whether a token that is given as `USER:TOKEN` must be sent with its user."""
    first_page: ClassVar[Query] = {"per_page": 100, "page": 1}
    items_key: ClassVar[str] = ""
    """Where a page has its items, unless it is a plain list."""

    def __init__(self, http: Http, credentials: Credentials, api: str = "") -> None:
        address = (api or self.default_api).rstrip("/")
        if not address.startswith(("https://", "http://")):
            problem = f"{public_url(address)!r} is not the address of a {self.title} server"
            raise InputError(problem, hint="give its http(s) URL")
        self.api, self._http = self._api_at(address), http
        user, colon, token = (credentials.api_token_for(self.api) or "").partition(":")
        self._user, self._token = (user, token) if colon else ("", user)

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def token_hint(self, option: str = "--token") -> str:
        return f"put a {self.title} token in a variable, and name it with {option} {host_of(self.api)}=VARIABLE"

    def require_token(self, action: str, option: str = "--token") -> None:
        if not self._token:
            hint = self.token_hint(option)
            raise MissingInputError(f"{action} needs a token", hint=hint, code=Code.MISSING_CREDENTIALS)

    def request(self, method: str, path: str, *, query: Query | None = None, json: Any = None) -> Response:
        """The answer, whatever its status. A short rate limit is waited out; a long one is a TemporaryError."""
        url = f"{self.api}/{path.lstrip('/')}" + (f"?{urlencode(query)}" if query else "")
        auth = self._authorization() if self._token else {}
        response = retry(
            lambda: self._http.request(method, url, headers=self.headers, auth=auth, json=json),
            RATE_LIMIT,
            wait_after=_short_wait,
        )
        if (wait := _rate_limit_wait(response)) is not None:
            hint = f"try again in {wait} s" + ("" if self._token else f", or {self.token_hint()}")
            raise TemporaryError(f"the rate limit of {host_of(self.api)} is used up", hint=hint)
        return response

    def call(self, method: str, path: str, *, query: Query | None = None, json: Any = None) -> Any:
        """The JSON of a successful answer. Any other raises the error that fits its status."""
        response = self.require(self.request(method, path, query=query, json=json))
        return response.json() if response.body else None

    def get(self, path: str, query: Query | None = None) -> Any:
        return self.call("GET", path, query=query)

    def pages(self, path: str, query: Query | None = None, *, key: str = "") -> Iterator[Object]:
        """Every item of a listing."""
        key, position, seen = key or self.items_key, self.first_page, 0
        for page in range(1, _MAX_PAGES + 1):
            response = self.require(self.request("GET", path, query={**(query or {}), **self.first_page, **position}))
            body = response.json()
            items = body.get(key) if key and isinstance(body, dict) else body or []
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                hint = f"check that {public_url(self.api)} is a {self.title} API"
                raise InputError(f"{public_url(response.url)} did not answer with a list", hint=hint)
            yield from items
            seen += len(items)
            if not items or not (following := self._next_page(response, body, page, seen)):
                return
            position = following
        raise InputError(f"{public_url(self.api)}/{path} has more than {_MAX_PAGES} pages", hint="ask for less")

    def require(self, response: Response) -> Response:
        if response.ok:
            return response
        raise self._failure(response)

    def _api_at(self, address: str) -> str:
        return address if address.endswith(self.api_path) else address + self.api_path

    def _authorization(self) -> dict[str, str]:
        if self._user and self.takes_password:
            return basic_auth(Login(username=self._user, password=self._token))
        return {"authorization": f"{self.token_scheme} {self._token}"}

    def _next_page(self, response: Response, body: Any, page: int, seen: int) -> Query | None:
        # Counting pages ourselves keeps the token away from whatever address a Link header names.
        has_more = 'rel="next"' in response.headers.get("link", "") or response.headers.get("x-next-page")
        return {"page": page + 1} if has_more else None

    def _access_hint(self, reason: str) -> str:
        return "check that the token is valid and may do this" if self._token else self.token_hint()

    def _failure(self, response: Response) -> UndryError:
        reason = self._reason(response)
        message = f"{public_url(response.url)} answered HTTP {response.status}" + (f": {reason!r}" if reason else "")
        if response.status == 404:
            return NotFoundError(message, hint=f"check the name; if it is private, {self._access_hint(reason)}")
        if response.status in (401, 403):
            return MissingInputError(message, hint=self._access_hint(reason))
        if response.status >= 500 or response.status == 408:
            return TemporaryError(message)
        return {409: ConflictError, 422: UnprocessableError}.get(response.status, InputError)(message)

    def _reason(self, response: Response) -> str:
        try:
            reason = "; ".join(_messages(response.json()))
        except TemporaryError:
            return ""
        return (reason.replace(self._token, "***") if self._token else reason)[:300]


def _messages(body: Any, depth: int = 0) -> Iterator[str]:
    """Each forge nests its explanation in its own way, under these few keys."""
    if isinstance(body, list) and depth < 4:
        yield from (text for item in body for text in _messages(item, depth + 1))
    elif isinstance(body, dict) and depth < 4:
        parts = [body[key] for key in ("message", "error", "errors") if body.get(key)]
        yield from _messages(parts, depth) if parts or not depth else [str(body)]
    elif body:
        yield str(body)


def _short_wait(response: Response, pause: float) -> float | None:
    wait = _rate_limit_wait(response)
    return wait if wait is not None and wait <= _LONGEST_WAIT_SECONDS else None


def _rate_limit_wait(response: Response) -> int | None:
    """The seconds that a rate-limited request should wait, or None if it was not limited."""
    if response.status not in (403, 429):
        return None
    if (asked := number_in(response, "retry-after")) is not None:
        return asked
    for prefix in ("x-ratelimit", "ratelimit"):
        if number_in(response, f"{prefix}-remaining") == 0 and (reset := number_in(response, f"{prefix}-reset")):
            return max(reset - int(time.time()), 1)
    # GitHub asks for over a minute's pause where it names none.
    return _LONGEST_WAIT_SECONDS + 1 if response.status == 429 or b"rate limit" in response.body else None
