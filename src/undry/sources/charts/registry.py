"""Reading from an OCI registry, by the OCI distribution specification."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode, urljoin

import msgspec

from undry.model.problems import Code, InputError, MissingInputError
from undry.sources.auth.credentials import Credentials, basic_auth
from undry.sources.web.downloads import Downloads, checked_digest, digest_of, not_cached
from undry.sources.web.http import Http, Response
from undry.sources.web.urls import is_loopback, origin_of, public_url

HELM_LAYER = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
_REPOSITORY = re.compile(r"(?P<host>[A-Za-z0-9.\[\]:-]+)/(?P<name>[a-z0-9][a-z0-9._-]*(/[a-z0-9][a-z0-9._-]*)*)")
_TAG = re.compile(r"\w[\w.-]{0,127}", re.ASCII)
_ACCEPT = {"accept": "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json"}
_LOGIN_HINT = "run `helm registry login` or `docker login`, or pass --repo-creds FILE or --token HOST=VARIABLE"
_MAX_PAGES = 1000


class Descriptor(msgspec.Struct, frozen=True, rename="camel"):
    media_type: str = ""
    digest: str = ""


class Manifest(msgspec.Struct, frozen=True):
    config: Descriptor = Descriptor()
    layers: tuple[Descriptor, ...] = ()


def is_tag(text: str) -> bool:
    return _TAG.fullmatch(text) is not None


class Registry:
    """One repository of a registry."""

    def __init__(self, reference: str, http: Http, credentials: Credentials, downloads: Downloads) -> None:
        if not (parts := _REPOSITORY.fullmatch(reference)):
            hint = "write it as oci://host/name, in lower case, with the tag or version in its own field"
            raise InputError(f"{public_url('https://' + reference)[8:]!r} is not an OCI repository", hint=hint)
        self.url = f"oci://{reference}"
        self._reference, self._http, self._credentials, self._downloads = reference, http, credentials, downloads
        self._host = "registry-1.docker.io" if parts["host"] == "docker.io" else parts["host"]
        self._name = parts["name"]
        self._scheme = ""
        self._auth: dict[str, str] = {}

    def tags(self) -> list[str]:
        """With `+` for `_`, because a tag cannot hold a version's `+`."""
        missing = not_cached(f"the list of tags of {self.url}", self.url)
        tags = self._downloads.answer(f"tags {self.url}", self._list_tags, missing=missing)
        return [tag.replace("_", "+") for tag in tags]

    def resolve(self, tag: str, *, lasting: bool = False) -> str:
        """The digest of the manifest that a tag names."""
        tag = tag.replace("+", "_")
        what = f"{self.url}:{tag}"
        if not is_tag(tag):
            raise InputError(f"{tag!r} is not a tag, digest or version range for {self.url}")

        def fetch() -> str:
            response = self._get(f"manifests/{tag}", what)
            announced = checked_digest(response.headers.get("docker-content-digest", digest_of(response.body)), what)
            self._downloads.read(announced, lambda: response.body, what=f"the manifest of {what}")
            return announced

        return str(self._downloads.answer(f"tag {what}", fetch, missing=not_cached(what, self.url), lasting=lasting))

    def manifest(self, digest: str) -> Manifest:
        what = f"{self.url}@{digest}"
        body = self._downloads.read(digest, lambda: self._get(f"manifests/{digest}", what).body, what=what)
        try:
            return msgspec.json.decode(body, type=Manifest)
        except msgspec.DecodeError as error:
            raise InputError(f"{what} is not an OCI manifest: {error}") from None

    def blob(self, digest: str) -> bytes:
        """Unverified: pass it to `Downloads`."""
        return self._get(f"blobs/{checked_digest(digest, self.url)}", f"a layer of {self.url}").body

    def _list_tags(self) -> list[str]:
        tags: list[str] = []
        page = "tags/list"
        for _ in range(_MAX_PAGES):
            response = self._get(page, f"the tags of {self.url}")
            tags += [tag for tag in _field(response, "tags") or () if isinstance(tag, str)]
            if not (following := re.search(r'<[^>?]*(\?[^>]*)>\s*;\s*rel="?next', response.headers.get("link", ""))):
                return tags
            page = f"tags/list{following[1]}"
        raise InputError(f"{self.url} lists more than {_MAX_PAGES} pages of tags")

    def _get(self, path: str, what: str) -> Response:
        if self._http.offline:
            raise not_cached(what, self.url)
        http, login = self._http, self._credentials.for_registry(self._reference)
        tls = login.tls if login else None
        # As for Docker, a registry on this machine may speak plain HTTP without being configured so.
        guess = not self._scheme and is_loopback(self._host)
        scheme = self._scheme or ("http" if guess or (login and login.plain_http) else "https")
        url = f"{scheme}://{self._host}/v2/{self._name}/{path}"
        get = partial(http.get, url, headers=_ACCEPT, tls=tls, is_archive=path.startswith("blobs/"))
        response = get(auth=self._auth)
        self._scheme = "https" if guess and response.status == 400 else scheme
        if self._scheme != scheme:
            return self._get(path, what)
        if response.status == 401 and origin_of(response.url) == origin_of(url):
            self._auth = self._authorize(response)
            response = get(auth=self._auth)
        if response.status == 404:
            raise InputError(f"cannot find {what}", hint="check the name and the version")
        return response.require(what, hint=_LOGIN_HINT, code=Code.MISSING_CREDENTIALS)

    def _authorize(self, refusal: Response) -> dict[str, str]:
        """Answer a challenge: with the password itself, or with a token from the service that the registry names."""
        login = self._credentials.for_registry(self._reference)
        challenge = refusal.headers.get("www-authenticate", "")
        fields = {name.lower(): value for name, value in re.findall(r'(\w+)="([^"]*)"', challenge)}
        if not challenge.lower().startswith("bearer") or "realm" not in fields or (login and login.bearer_token):
            return basic_auth(login)
        realm = urljoin(refusal.url, fields["realm"])
        if self._scheme == "https" and not realm.startswith("https://"):
            raise InputError(f"{self.url} asks for credentials at {public_url(realm)}, which is not encrypted")
        query = {"service": fields.get("service", ""), "scope": f"repository:{self._name}:pull"}
        http = self._http
        tls = login.tls if login and origin_of(realm)[1] == origin_of(refusal.url)[1] else None
        if login and login.identity_token:
            query |= {"grant_type": "refresh_token", "refresh_token": login.identity_token, "client_id": "undry"}
            form = {"content-type": "application/x-www-form-urlencoded"}
            response = http.request(
                "POST", realm, headers=form, content=urlencode(query).encode(), tls=tls, repeatable=True
            )
        else:
            response = http.get(
                realm + ("&" if "?" in realm else "?") + urlencode(query), auth=basic_auth(login), tls=tls
            )
        response.require(f"a token for {self.url}", hint=_LOGIN_HINT, code=Code.MISSING_CREDENTIALS)
        if not (token := _field(response, "token") or _field(response, "access_token")):
            raise MissingInputError(
                f"{public_url(realm)} gave no token for {self.url}", hint=_LOGIN_HINT, code=Code.MISSING_CREDENTIALS
            )
        return {"authorization": f"Bearer {token}"}


def _field(response: Response, name: str) -> Any:
    answer = response.json()
    return answer.get(name) if isinstance(answer, dict) else None
