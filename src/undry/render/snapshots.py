"""From a source's `repoURL` and `targetRevision` to its files, by the rules of the instance's Argo CD."""

import contextlib
from pathlib import Path

from undry.golang.semver import is_constraint
from undry.model.problems import InputError, MissingInputError
from undry.model.resources.source import Source
from undry.sources.context import InstanceContext
from undry.sources.git.revisions import is_version
from undry.sources.repo_view import Snapshot

_ARCHIVES = (".tgz", ".tar.gz", ".tar")


def snapshot_of(context: InstanceContext, source: Source) -> Snapshot:
    if source.repo_url.startswith("oci://"):
        return _artifact(context, source)
    if source.chart:
        from undry.sources.charts.published import chart_snapshot

        return chart_snapshot(context.view, source.repo_url, source.chart, source.target_revision)
    return git_snapshot(context, source.repo_url, source.target_revision, source.tag_prefix)


def git_snapshot(context: InstanceContext, url: str, revision: str, tag_prefix: str = "") -> Snapshot:
    view, rules = context.view, context.rules
    if rules.version_is_a_range and is_version(revision):
        with contextlib.suppress(MissingInputError):
            return view.snapshot(url, f"={revision}")
    snapshot = view.snapshot(url, revision, tag_prefix if rules.has_tag_prefix else "")
    if not rules.has_revision_ranges and is_constraint(revision) and not (snapshot.ref or revision).endswith(revision):
        message = f"Argo CD {context.argocd_version.series} cannot resolve the range {revision!r} in git"
        raise InputError(message, hint="name a tag")
    return snapshot


def _artifact(context: InstanceContext, source: Source) -> Snapshot:
    from undry.sources.charts.oci import artifact_snapshot
    from undry.sources.charts.published import chart_snapshot

    url, revision = source.repo_url.rstrip("/"), source.target_revision
    if not context.rules.has_oci_sources:
        message = f"Argo CD {context.argocd_version.series} has no oci:// sources"
        raise InputError(message, hint="for a chart, write repoURL without the scheme, and name it under `chart`")
    registry, _, name = url.rpartition("/")
    if (folder := context.services.mapped(url)) and folder.is_dir():
        files = [path.name for path in folder.iterdir() if path.name != "index.yaml" and path.name[0] != "."]
        if any(file.startswith(f"{name}-") and file.endswith(".tgz") for file in files):
            return chart_snapshot(context.view, registry, name, revision)
        if source.path.strip("./") == "":
            _require_unpacked(folder, files, url)
    layer_types = context.catalog.settings.oci_layer_types
    return artifact_snapshot(context.view, source.repo_url, revision, layer_types)


def _require_unpacked(folder: Path, names: list[str], url: str) -> None:
    """Or the app would seem to be empty."""
    if names and all(name.endswith(_ARCHIVES) for name in names):
        hint = f"unpack it, or name a chart's archive {url.rpartition('/')[2]}-VERSION.tgz"
        raise MissingInputError(f"{url} is mapped to a folder that holds only the archive {names[0]}", hint=hint)
    if len(names) == 1 and (folder / names[0] / "Chart.yaml").is_file():
        message = f"{url} is mapped to the folder above an unpacked chart"
        raise MissingInputError(message, hint=f"map it to {folder / names[0]}")
