"""Logging in as a GitHub App: its private key signs a JWT, which buys a token for one repository and one hour."""

import base64
import re
import time
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

import msgspec

from undry.model.objects import dig, text_at
from undry.model.problems import InputError, TemporaryError
from undry.sources.web.http import Http, Tls
from undry.sources.web.urls import public_url

TOKEN_USER = "x-access-token"
KEY_ENTRY = "githubAppPrivateKey"
_PUBLIC_API = "https://api.github.com"
_REUSE_SECONDS = 30 * 60
_HINT = "check githubAppID, githubAppInstallationID and githubAppPrivateKey, and that the App is installed there"


class GitHubApp(msgspec.Struct, frozen=True):
    id: str
    installation: str
    private_key: str
    api: str

    def __repr__(self) -> str:
        return f"GitHubApp({self.id!r})"


def github_app(data: Mapping[str, str]) -> GitHubApp | None:
    """The App that the entries of an Argo CD repository Secret name."""
    if not (key := data.get(KEY_ENTRY)):
        return None
    api = data.get("githubAppEnterpriseBaseUrl", "").strip().rstrip("/") or _PUBLIC_API
    return GitHubApp(data.get("githubAppID", "").strip(), data.get("githubAppInstallationID", "").strip(), key, api)


# Gives the token for a URL if another process holds the App's key, and otherwise nothing.
TokenTrade = Callable[[GitHubApp, str], str]


class AppTokens:
    def __init__(self, http: Http, trade: TokenTrade | None = None) -> None:
        self._http, self._trade = http, trade
        self._tokens: dict[tuple[GitHubApp, str, bool], tuple[str, float]] = {}

    def get(self, app: GitHubApp, url: str, tls: Tls, *, read_only: bool = False) -> str:
        """A token for the repository at `url`. Without `read_only` it has all of the App's permissions."""
        if self._trade and (given := self._trade(app, url)):
            return given
        if not (found := re.match(r"/([\w.-]+)/([\w.-]+?)(\.git)?(/|$)", urlsplit(url).path)):
            raise InputError(f"{public_url(url)} is not the URL of a GitHub repository")
        key = (app, f"{found[1]}/{found[2]}", read_only)
        token, good_until = self._tokens.get(key, ("", 0.0))
        if time.time() >= good_until:
            token = self._buy(*key, tls)
            self._tokens[key] = token, time.time() + _REUSE_SECONDS
        return token

    def _buy(self, app: GitHubApp, repository: str, read_only: bool, tls: Tls) -> str:
        auth = {"authorization": f"Bearer {_signed_claim(app)}"}

        def ask(method: str, path: str, body: object = None) -> object:
            accept = {"accept": "application/vnd.github+json"}
            answer = self._http.request(method, app.api + path, headers=accept, auth=auth, json=body, tls=tls)
            return answer.require(f"a token of GitHub App {app.id} for {repository}", hint=_HINT).json()

        installation = app.installation
        if installation in ("", "0"):
            installation = str(dig(ask("GET", f"/repos/{repository}/installation"), "id"))
        if not installation.isdecimal():
            raise InputError(f"the installation of GitHub App {app.id} is not a number", hint=_HINT)
        wanted: dict[str, object] = {"repositories": [repository.partition("/")[2]]}
        if read_only:
            wanted["permissions"] = {"contents": "read"}
        if not (token := text_at(ask("POST", f"/app/installations/{installation}/access_tokens", wanted), "token")):
            raise TemporaryError(f"{public_url(app.api)} gave no token for GitHub App {app.id}")
        return token


def _signed_claim(app: GitHubApp) -> str:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import padding, rsa

    try:
        key = serialization.load_pem_private_key(app.private_key.encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey):
        raise InputError(f"the private key of GitHub App {app.id} is not an RSA key in PEM form", hint=_HINT)
    # A minute back, for clocks that differ. GitHub accepts an end at most ten minutes ahead.
    now = int(time.time())
    parts = ({"alg": "RS256", "typ": "JWT"}, {"iat": now - 60, "exp": now + 540, "iss": app.id})
    signed = b".".join(_base64url(msgspec.json.encode(part)) for part in parts)
    return (signed + b"." + _base64url(key.sign(signed, padding.PKCS1v15(), hashes.SHA256()))).decode()


def _base64url(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")
