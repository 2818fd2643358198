"""The three places that publish charts: a web server with an index, an OCI registry, and a mapped folder."""

import contextlib
import re
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import unquote, urljoin

from undry.golang.semver import SemverError, parse_constraint, parse_version
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import dig
from undry.model.problems import InputError, MissingInputError, did_you_mean
from undry.sources.auth.credentials import Credentials, download
from undry.sources.charts.registry import HELM_LAYER, Registry
from undry.sources.memo import Memo
from undry.sources.web.downloads import Downloads, not_cached
from undry.sources.web.http import Http
from undry.sources.web.mapped import mapped_path, read_mapped
from undry.sources.web.urls import origin_of, public_url
from undry.sources.workspace import Workspace

# By chart and version: the archive's URL and its digest, which may be empty.
Index = dict[str, dict[str, list[str]]]
_ARCHIVE_NAME = re.compile(r"(.+?)-(v?\d+\.\d+\.\d+.*)\.tgz")


class ChartRepository(Protocol):
    def versions(self, chart: str) -> list[str]: ...

    def digest(self, chart: str, version: str) -> str:
        """The digest of the chart's archive."""

    def archive(self, chart: str, version: str) -> bytes: ...


def is_registry(url: str) -> bool:
    """To Argo CD, a chart repository with no scheme is a registry."""
    return url.startswith("oci://") or "://" not in url


def satisfies(version: str, constraint: str) -> bool:
    try:
        return parse_constraint(constraint).allows(parse_version(version))
    except SemverError:
        return False


class ChartRepositories:
    def __init__(self, workspace: Workspace, http: Http, credentials: Credentials, downloads: Downloads) -> None:
        self.workspace, self.http, self.credentials, self.downloads = workspace, http, credentials, downloads
        self.folder_indexes: Memo[Index] = Memo()
        self._registries: Memo[Registry] = Memo()

    def open(self, url: str, chart: str) -> ChartRepository:
        if folder := self.workspace.mapped(f"{url}/{chart}") if is_registry(url) else None:
            return _Folder(self, url, folder)
        if folder := mapped_path(self.workspace, url):
            return _Folder(self, url, folder)
        if is_registry(url):
            return _Registry(self, url)
        if not url.lower().startswith(("http://", "https://")):
            hint = f"only http, https and oci work without a Helm plugin; pass --repo-map {public_url(url)}=PATH"
            raise MissingInputError(f"cannot read the chart repository {public_url(url)}", hint=hint)
        self.workspace.require_allowed(url)
        return _Server(self, url)

    def registry(self, url: str) -> Registry:
        """Given as `oci://host/name` or `host/name`."""
        name = url.removeprefix("oci://").rstrip("/")
        self.workspace.require_allowed(f"oci://{name}")
        return self._registries.get(name, lambda: Registry(name, self.http, self.credentials, self.downloads))


class _Registry:
    def __init__(self, charts: ChartRepositories, url: str) -> None:
        self._charts, self._url = charts, url.rstrip("/")

    def versions(self, chart: str) -> list[str]:
        return self._charts.registry(f"{self._url}/{chart}").tags()

    def digest(self, chart: str, version: str) -> str:
        registry = self._charts.registry(f"{self._url}/{chart}")
        layers = registry.manifest(registry.resolve(version, lasting=True)).layers
        # The second is what Helm wrote before 3.7.
        if layer := next((it for it in layers if it.media_type in (HELM_LAYER, "application/tar+gzip")), None):
            return layer.digest
        raise InputError(f"{registry.url}:{version} is not a Helm chart", hint="for an artifact, use path, not chart")

    def archive(self, chart: str, version: str) -> bytes:
        return self._charts.registry(f"{self._url}/{chart}").blob(self.digest(chart, version))


class _Server:
    def __init__(self, charts: ChartRepositories, url: str) -> None:
        self._charts, self._url, self._shown = charts, url, public_url(url).rstrip("/")
        self._downloads = charts.downloads

    def versions(self, chart: str) -> list[str]:
        return list(self._entries(chart))

    def digest(self, chart: str, version: str) -> str:
        missing = not_cached(f"chart {chart} {version} of {self._shown}", self._shown)
        key = f"chart {self._url.rstrip('/')} {chart} {version}"
        try:
            return str(
                self._downloads.answer(key, lambda: self._download(chart, version), missing=missing, lasting=True)
            )
        except MissingInputError:
            # Offline, `1.2.3` may be in the cache as `v1.2.3`, which only the index can tell.
            with contextlib.suppress(MissingInputError):
                if self._charts.http.offline and any(satisfies(it, version) for it in self._index().get(chart, ())):
                    self._entry(chart, version)
            raise

    def archive(self, chart: str, version: str) -> bytes:
        what = f"chart {chart} {version} of {self._shown}"
        if self._charts.http.offline:
            raise not_cached(what, self._shown)
        url = self._absolute(self._entry(chart, version)[0])
        if url.startswith("oci://"):
            repository, _, name = url.rpartition("/")
            return _Registry(self._charts, repository).archive(name.partition(":")[0], version)
        login = self._charts.credentials.for_download(self._url)
        own = login and (login.pass_to_all or origin_of(url) == origin_of(self._url))
        login = login if own else self._charts.credentials.for_download(url)
        return download(self._charts.http, url, what, login, is_archive=True)

    def _download(self, chart: str, version: str) -> str:
        url, announced = self._entry(chart, version)
        # For a chart kept in a registry, indexes give the digest of the manifest, which the registry verifies.
        if not announced or url.startswith("oci://"):
            return self._downloads.add(self.archive(chart, version))
        digest = "sha256:" + announced.lower().removeprefix("sha256:")
        self._downloads.read(
            digest, lambda: self.archive(chart, version), what=f"chart {chart} {version} of {self._shown}"
        )
        return digest

    def _absolute(self, reference: str) -> str:
        """Helm's ResolveReferenceURL: the repository is a folder, and its query goes with every relative URL."""
        base, mark, query = self._url.partition("?")
        return reference if "://" in reference else urljoin(base.rstrip("/") + "/", reference) + mark + query

    def _index(self) -> Index:
        def fetch() -> Index:
            url = self._absolute("index.yaml")
            login = self._charts.credentials.for_download(url)
            text = download(self._charts.http, url, "the index of a chart repository", login)
            return _parse_index(text, self._shown)

        missing = not_cached(f"the index of the chart repository {self._shown}", self._shown)
        index: Index = self._downloads.answer(f"index {self._url.rstrip('/')}", fetch, missing=missing)
        return index

    def _entries(self, chart: str) -> dict[str, list[str]]:
        index = self._index()
        if chart not in index:
            raise InputError(f"{self._shown} has no chart {chart!r}", hint=did_you_mean(chart, index))
        return index[chart]

    def _entry(self, chart: str, version: str) -> list[str]:
        entries = self._entries(chart)
        if version not in entries:
            raise VersionNotListedError(f"{self._shown} has no version {version} of chart {chart}")
        return entries[version]


class VersionNotListedError(InputError):
    """The index has the chart, but no version spelled so."""


class _Folder(_Server):
    """An index.yaml with its archives, or just archives under the names that `helm package` gives them."""

    def __init__(self, charts: ChartRepositories, url: str, folder: Path) -> None:
        super().__init__(charts, url)
        self._folder, self._shown = folder, f"{self._shown} (mapped to {folder})"

    def digest(self, chart: str, version: str) -> str:
        # Not remembered under the URL, for the folder need not hold what the server does.
        return self._download(chart, version)

    def archive(self, chart: str, version: str) -> bytes:
        reference = self._entry(chart, version)[0]
        path = mapped_path(
            self._charts.workspace, reference if "://" in reference else f"{self._url.rstrip('/')}/{reference}"
        )
        return read_mapped(path or self._folder / Path(unquote(reference)).name, f"chart {chart} {version}")

    def _index(self) -> Index:
        return self._charts.folder_indexes.get(self._folder, self._read_index)

    def _read_index(self) -> Index:
        archives = [
            found for path in sorted(self._folder.glob("*.tgz")) if (found := _ARCHIVE_NAME.fullmatch(path.name))
        ]
        if (self._folder / "index.yaml").exists() or not archives:
            return _parse_index(read_mapped(self._folder / "index.yaml", "a chart repository"), self._shown)
        index: Index = {}
        for found in archives:
            index.setdefault(found[1], {})[found[2]] = [found[0], ""]
        return index


def _parse_index(text: bytes, shown: str) -> Index:
    try:
        document = load(text)
    except YamlError as error:
        raise InputError(f"the index.yaml of {shown} is not valid: {error}", hint="is it a chart repository?") from None
    if not isinstance(document, dict) or "entries" not in document:
        raise InputError(f"the index.yaml of {shown} lists no charts", hint="is it a chart repository?")
    entries: dict[str, Any] = document["entries"] if isinstance(document["entries"], dict) else {}
    index: Index = {}
    for chart, releases in entries.items():
        for release in releases if isinstance(releases, list) else ():
            if isinstance(urls := dig(release, "urls"), list) and urls:
                place = [str(urls[0]), str(release.get("digest") or "")]
                index.setdefault(chart, {}).setdefault(str(release.get("version")), place)
    return index
