"""Sources whose `repoURL` is an OCI artifact (Argo CD's util/oci/client.go)."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from undry.golang.semver import SemverError, is_constraint, max_satisfying
from undry.model.problems import InputError, MissingInputError
from undry.model.settings.repo_server import LAYER_TYPES_KEY, PARAMETERS_MAP
from undry.sources.charts.registry import HELM_LAYER, Manifest, Registry
from undry.sources.repo_view import RepoView, Snapshot
from undry.sources.tree import FolderTree

HELM_CONFIG = "application/vnd.cncf.helm.config.v1+json"
_MAX_LAYERS = 10


def artifact_snapshot(view: RepoView, url: str, revision: str, layer_types: Collection[str]) -> Snapshot:
    """The files of an artifact. `revision` is a tag, a range of tags or a digest; the snapshot's is the digest."""
    services = view.services
    if folder := services.mapped(url):
        digest = _folder_digest(folder)
        return Snapshot(view.edits.tree(FolderTree(folder, digest)), digest)
    registry = services.charts.registry(url)
    if revision.startswith(("sha256:", "sha512:")):
        digest = revision
    else:
        digest = view.pins.resolve("artifacts", f"{registry.url}:{revision}", lambda: _resolve(registry, revision))
    what = f"{registry.url}@{digest}"
    media_type, layer = _content_layer(registry.manifest(digest), layer_types, what)
    downloads = services.downloads
    folder = downloads.unpacked(
        layer, lambda: downloads.read(layer, lambda: registry.blob(layer), what=what), what=what
    )
    tree = chart_tree(folder, layer, what) if media_type == HELM_LAYER else FolderTree(folder, layer)
    return Snapshot(view.edits.tree(tree), digest)


def chart_tree(unpacked: Path, digest: str, what: str) -> FolderTree:
    """A chart's archive holds one folder, which is the chart."""
    folders = [path for path in unpacked.iterdir() if (path / "Chart.yaml").is_file()]
    if len(folders) != 1:
        raise InputError(f"{what} is not a Helm chart: it should hold one folder with a Chart.yaml")
    return FolderTree(folders[0], f"{digest}.chart")


def _resolve(registry: Registry, revision: str) -> str:
    if not revision:
        raise InputError(f"{registry.url} needs a targetRevision", hint="name a tag, a version range or a digest")
    if not is_constraint(revision):
        return registry.resolve(revision)
    # A tag that reads as a range, such as `1.x`, means itself.
    tags = registry.tags()
    try:
        return registry.resolve(revision if revision in tags else max_satisfying(revision, tags))
    except SemverError:
        raise InputError(f"no tag of {registry.url} satisfies {revision!r}", hint="widen the range") from None


def _content_layer(manifest: Manifest, allowed: Collection[str], what: str) -> tuple[str, str]:
    if len(manifest.layers) > _MAX_LAYERS:
        raise InputError(f"{what} has {len(manifest.layers)} layers; Argo CD accepts {_MAX_LAYERS}")
    endings = HELM_LAYER if manifest.config.media_type == HELM_CONFIG else ("tar", "tar+gzip", "tar.gzip")
    layers = [layer for layer in manifest.layers if layer.media_type.endswith(endings)]
    for layer in layers:
        if layer.media_type not in allowed:
            hint = f"list that type under {LAYER_TYPES_KEY} in {PARAMETERS_MAP}, or push it as an allowed one"
            raise InputError(f"{what} has a layer of type {layer.media_type}, which Argo CD refuses", hint=hint)
    if len(layers) != 1:
        raise InputError(f"{what} has {len(layers)} content layers", hint="Argo CD needs exactly one tar layer")
    return layers[0].media_type, layers[0].digest


def _folder_digest(folder: Path) -> str:
    """A mapped folder stands in for every revision of the artifact."""
    if not folder.is_dir():
        raise MissingInputError(f"{folder} is not a folder", hint="correct --repo-map")
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes() if path.is_file() else b""
        digest.update(os.fsencode(f"{path.relative_to(folder)}\0{path.lstat().st_mode}\0{len(content)}\0") + content)
    return f"sha256:{digest.hexdigest()}"
