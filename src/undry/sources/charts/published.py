"""Charts from Helm repositories and OCI registries."""

from collections.abc import Callable
from typing import NamedTuple

from undry.golang.semver import is_constraint, parse_version
from undry.model.objects import text_at
from undry.model.problems import InputError
from undry.sources.charts.oci import chart_tree
from undry.sources.charts.repositories import ChartRepository, VersionNotListedError, satisfies
from undry.sources.repo_view import RepoView, Snapshot
from undry.sources.web.urls import public_url


class PublishedChart(NamedTuple):
    version: str
    digest: str
    # Gives the archive, verified.
    archive: Callable[[], bytes]


def chart_snapshot(view: RepoView, repo_url: str, chart: str, version: str) -> Snapshot:
    """The unpacked chart. `version` may be a range, and the snapshot's revision is the version that Argo CD reports."""
    found = published_chart(view, repo_url, chart, version)
    what = f"chart {chart} {found.version} of {public_url(repo_url)}"
    folder = view.services.downloads.unpacked(found.digest, found.archive, what=what)
    tree = view.edits.tree(chart_tree(folder, found.digest, what))
    return Snapshot(tree, found.version if is_constraint(version) else version)


def published_chart(view: RepoView, repo_url: str, chart: str, version: str) -> PublishedChart:
    repository = view.services.charts.open(repo_url, chart)
    name = f"{public_url(repo_url).removeprefix('oci://').rstrip('/')}/{chart}"

    def current() -> dict[str, str]:
        found, digest = _resolve(repository, chart, version, name)
        return {"version": found, "digest": digest}

    pin = view.pins.resolve("charts", f"{name}@{version}", current)
    found, digest = text_at(pin, "version"), text_at(pin, "digest")
    read = view.services.downloads.read
    return PublishedChart(
        found, digest, lambda: read(digest, lambda: repository.archive(chart, found), what=f"chart {name} {found}")
    )


def _resolve(repository: ChartRepository, chart: str, wanted: str, name: str) -> tuple[str, str]:
    """The published version, and its archive's digest."""
    if not wanted:
        raise InputError(f"chart {name} needs a version", hint="set targetRevision; '*' means the latest")
    # Argo CD passes on whatever parses as a version, and with an index `helm pull` takes `1.2` for `1.2.x`.
    if not is_constraint(wanted):
        try:
            return wanted, repository.digest(chart, wanted)
        except VersionNotListedError:
            pass
    versions = repository.versions(chart)
    found = wanted if wanted in versions else _highest(wanted, versions)
    if not found:
        latest = _highest("*", versions)
        raise InputError(f"chart {name} has no version that fits {wanted!r}", hint=latest and f"the latest is {latest}")
    return found, repository.digest(chart, found)


def _highest(constraint: str, versions: list[str]) -> str:
    fitting = [version for version in versions if satisfies(version, constraint)]
    return max(fitting, key=parse_version, default="")
