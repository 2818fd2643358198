"""Single files by URL: Helm value files, and a kustomization's resources."""

from collections.abc import Callable
from typing import NamedTuple

from undry.model.problems import MissingInputError
from undry.sources.auth.credentials import download
from undry.sources.repo_view import RepoView
from undry.sources.web.downloads import digest_of, not_cached
from undry.sources.web.mapped import mapped_path, read_mapped
from undry.sources.web.urls import public_url


class WebFile(NamedTuple):
    digest: str
    content: bytes


def web_file(view: RepoView, url: str, check: Callable[[bytes], None] | None = None) -> WebFile:
    """`check` may raise for unwanted content, which then is neither kept nor pinned."""
    services, shown = view.services, public_url(url)
    downloads = services.downloads
    if not url.lower().startswith(("http://", "https://")):
        raise MissingInputError(f"cannot download {shown}", hint="only http and https work without a Helm plugin")
    # A checkout also holds files that git ignores, such as credentials, which no URL may reach.
    mapped = mapped_path(services, url, in_checkouts=False)
    if not mapped:
        services.require_allowed(url)
    missing = not_cached(shown, shown.rpartition("/")[0])

    def fetch() -> bytes:
        if services.options.offline and not mapped:
            raise missing
        content = (
            read_mapped(mapped, shown)
            if mapped
            else download(services.http, url, "a file", services.credentials.for_download(url))
        )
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
