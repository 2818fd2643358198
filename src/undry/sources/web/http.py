"""The one HTTP client: offline mode, retries, size limits, and credentials that stay with their host."""

import json
import os
import threading
import time
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import msgspec

from undry.model.limits import LimitError
from undry.model.problems import Code, InputError, MissingInputError, TemporaryError, UndryError
from undry.sources.retry import NETWORK, retry
from undry.sources.web.proxies import unusable_proxy
from undry.sources.web.urls import origin_of, public_url
from undry.version import VERSION

if TYPE_CHECKING:
    import ssl

    import httpx2

_REDIRECTS = {301, 302, 303, 307, 308}
_WORTH_RETRYING = {408, 429, 500, 502, 503, 504}
_SAFE_TO_REPEAT = {"GET", "HEAD", "PUT", "DELETE"}
_MAX_REDIRECTS = 10
_LONGEST_PAUSE = 20.0
_SILENCE_SECONDS = 30.0
_DEADLINE_SECONDS = 600.0


class Tls(msgspec.Struct, frozen=True):
    """How to secure the connection to one host. The first three are paths of PEM files."""

    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    insecure: bool = False


class Response(msgspec.Struct, frozen=True):
    """`url` is the one that answered. Header names are in lower case."""

    url: str
    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise TemporaryError(f"{public_url(self.url)} did not answer with JSON") from error

    def require(self, what: str, *, hint: str = "", code: Code = Code.OTHER) -> "Response":
        """This response if it is a success; otherwise the error that fits its status."""
        if self.ok:
            return self
        message = f"cannot get {what}: {public_url(self.url)} answered HTTP {self.status}"
        if self.status in (401, 403):
            raise MissingInputError(message, hint=hint or "check the credentials for that host", code=code)
        raise (TemporaryError if self.status in _WORTH_RETRYING else InputError)(message)


class Http:
    """Safe to use from several threads."""

    def __init__(self, *, offline: bool, largest: int) -> None:
        self.offline, self._largest = offline, largest
        self._clients: dict[Tls, httpx2.Client] = {}
        self._lock = threading.Lock()

    def request(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        auth: Mapping[str, str] | None = None,
        json: Any = None,
        content: bytes | None = None,
        tls: Tls | None = None,
        limit: int | None = None,
        repeatable: bool | None = None,
        is_archive: bool = False,
    ) -> Response:
        """Send a request and return the answer, whatever its status. Outages raise TemporaryError.

        `auth` holds secret headers. They, `tls` and a request's body go only to the scheme, host and port of
        `url`, wherever it redirects. POST and PATCH are sent once unless `repeatable` says that repeating is safe.
        An archive keeps its bytes as they were sent: some servers label a `.tgz` with `Content-Encoding: gzip`.
        """
        if self.offline:
            raise MissingInputError(f"{public_url(url)} is needed, but --offline is set", hint="run without --offline")
        own = {"user-agent": f"undry/{VERSION}", "accept-encoding": "identity"}
        headers = own | {name.lower(): value for name, value in (headers or {}).items()}
        if json is not None:
            content = msgspec.json.encode(json)
            headers.setdefault("content-type", "application/json")
        home, limit = origin_of(url), limit or self._largest
        for _ in range(_MAX_REDIRECTS + 1):
            at_home = origin_of(url) == home
            sent = {**headers, **(auth or {})} if at_home else {k: headers[k] for k in headers if k != "authorization"}
            client = self._client(tls if tls and at_home else Tls())
            repeat = method in _SAFE_TO_REPEAT if repeatable is None else repeatable
            response = retry(
                partial(_send, client, method, url, sent, content, limit, is_archive),
                NETWORK if repeat else (),
                on=lambda error: isinstance(error, _Interrupted),
                wait_after=_wait_after,
            )
            if response.status not in _REDIRECTS or "location" not in response.headers:
                return response
            previous, url = url, urljoin(url, response.headers["location"])
            if response.status == 303:
                method, content = "GET", None
            if origin_of(previous)[0] == "https" and origin_of(url)[0] != "https":
                raise InputError(f"{public_url(previous)} redirects to {public_url(url)}, which is not encrypted")
            if content is not None and origin_of(url) != home:
                raise InputError(f"{public_url(previous)} redirects a {method} to another host", hint="use the new URL")
        raise InputError(f"{public_url(url)} redirects more than {_MAX_REDIRECTS} times")

    def get(self, url: str, **options: Any) -> Response:
        return self.request("GET", url, **options)

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _client(self, tls: Tls) -> "httpx2.Client":
        import httpx2

        with self._lock:
            if tls not in self._clients:
                verify = _ssl_context(tls)
                try:
                    self._clients[tls] = httpx2.Client(verify=verify, timeout=_SILENCE_SECONDS)
                except (ValueError, httpx2.InvalidURL):
                    raise unusable_proxy() from None
            return self._clients[tls]


def accept_private_authority(context: "ssl.SSLContext") -> None:
    """Since Python 3.13 a certificate must have key identifiers. Go asks for none, and older clusters lack them."""
    import ssl

    context.verify_flags &= ~ssl.VERIFY_X509_STRICT


def _ssl_context(tls: Tls) -> "ssl.SSLContext | bool":
    import ssl

    file = tls.ca_file or os.environ.get("SSL_CERT_FILE") or None
    folder = None if file else os.environ.get("SSL_CERT_DIR") or None
    if tls == Tls() and not (file or folder):
        return True
    try:
        context = ssl.create_default_context(cafile=file, capath=folder)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file or None, password="")
    except OSError as error:
        raise InputError(f"cannot load the TLS files {file or tls.cert_file}: {error}") from error
    if file or folder:
        accept_private_authority(context)
    if tls.insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _wait_after(response: Response, pause: float) -> float | None:
    asked = response.headers.get("retry-after", "")
    wait = float(asked) if asked.isascii() and asked.isdigit() else pause
    return wait if response.status in _WORTH_RETRYING and wait <= _LONGEST_PAUSE else None


class _Interrupted(TemporaryError):
    """The connection failed in a way that an immediate second try may not repeat."""


def _send(
    client: "httpx2.Client",
    method: str,
    url: str,
    headers: Mapping[str, str],
    content: bytes | None,
    limit: int,
    is_archive: bool,
) -> Response:
    import httpx2

    deadline = time.monotonic() + _DEADLINE_SECONDS
    body = bytearray()
    try:
        # Built apart from the client, which would add the cookies of earlier answers.
        timeout = {"timeout": client.timeout.as_dict()}
        request = httpx2.Request(method, url, headers=headers, content=content, extensions=timeout)
        response = client.send(request, stream=True)
        try:
            for chunk in response.iter_raw() if is_archive else response.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise LimitError(f"the size of {public_url(url)}", "archive_bytes", limit)
                if time.monotonic() > deadline:
                    raise TemporaryError(f"{public_url(url)} took more than {_DEADLINE_SECONDS:.0f} s")
        finally:
            response.close()
    except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, httpx2.LocalProtocolError, UnicodeError):
        # Not chained or quoted: the library's message repeats the header, which may be a token.
        raise InputError(f"cannot request {public_url(url)}: the URL or its credentials are malformed") from None
    except httpx2.HTTPError as error:
        raise _connection_error(url, error) from error
    return Response(url, response.status_code, dict(response.headers.items()), bytes(body))


def _connection_error(url: str, error: Exception) -> UndryError:
    import httpx2

    message = f"cannot reach {public_url(url)}: {error or type(error).__name__}"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return MissingInputError(message, hint="set SSL_CERT_FILE to a bundle with that server's authority")
    return (TemporaryError if isinstance(error, httpx2.TimeoutException) else _Interrupted)(message)
