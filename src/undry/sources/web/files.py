"""Single files by URL: Helm value files, and a kustomization's resources."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from undry.model.problems import InputError, MissingInputError
from undry.sources.auth.credentials import CREDENTIALS_HINT, Credentials, basic_auth
from undry.sources.auth.stores import Login
from undry.sources.repo_view import RepoView
from undry.sources.session import Session
from undry.sources.web.downloads import Downloads, digest_of, not_cached
from undry.sources.web.http import Http
from undry.sources.web.urls import public_url


class WebFile(NamedTuple):
    digest: str
    content: bytes


def web_file(view: RepoView, url: str, check: Callable[[bytes], None] | None = None) -> WebFile:
    """`check` may raise for unwanted content, which then is neither kept nor pinned."""
    session, shown = view.session, public_url(url)
    downloads = session.service(Downloads)
    if not url.lower().startswith(("http://", "https://")):
        raise MissingInputError(f"cannot download {shown}", hint="only http and https work without a Helm plugin")
    # A checkout also holds files that git ignores, such as credentials, which no URL may reach.
    mapped = mapped_path(session, url, in_checkouts=False)
    if not mapped:
        session.require_allowed(url)
    missing = not_cached(shown, shown.rpartition("/")[0])

    def fetch() -> bytes:
        if session.options.offline and not mapped:
            raise missing
        content = read_mapped(mapped, shown) if mapped else download(session, url, "a file")
        if check:
            check(content)
        return content

    def current() -> str:
        if mapped:
            return downloads.add(fetch())
        return str(downloads.answer(f"file {url}", lambda: downloads.add(fetch()), missing=missing))

    digest = view.pins.resolve("files", _pin_key(url), current)
    return WebFile(digest, downloads.read(digest, fetch, what=shown))


def _pin_key(url: str) -> str:
    """A query may hold a token, so the lock gets only its hash."""
    query = url.partition("?")[2]
    return public_url(url) + (f"?{digest_of(query.encode())[7:23]}" if query else "")


def download(session: Session, url: str, what: str, login: Login | None = None) -> bytes:
    """With the caller's credentials for that URL, unless `login` names others."""
    login = login or session.service(Credentials).for_download(url)
    response = session.service(Http).get(url, auth=basic_auth(login), tls=login.tls if login else None)
    return response.require(what, credentials_hint=CREDENTIALS_HINT).body


def mapped_path(session: Session, url: str, *, in_checkouts: bool = True) -> Path | None:
    """Where a URL's file is, if `--repo-map` names it or a URL above it."""
    head = url.partition("?")[0].rstrip("/")
    below: list[str] = []
    while session.options.repo_map and not head.endswith("/") and head:
        if (folder := session.mapped(head)) and (in_checkouts or not _is_repository(folder)):
            path = folder.joinpath(*below)
            if (
                "\0" in str(path)
                or not path.resolve().is_relative_to(folder.resolve())
                or ".git" in path.parts[len(folder.parts) :]
            ):
                raise InputError(f"{public_url(url)} leads outside the folder that --repo-map names")
            return path
        head, _, name = head.rpartition("/")
        below.insert(0, unquote(name))
    return None


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())


def read_mapped(path: Path, shown: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        message = f"cannot read {shown} from {path}: {error.strerror}"
        raise MissingInputError(message, hint="put it there, or correct --repo-map") from None
