"""A kustomization's remote files and bases. We fetch them and point it at the copies, so Kustomize stays offline."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from undry.golang.yaml.reader import YamlError, load_all
from undry.model.objects import Object, strings_at, text_at, with_metadata
from undry.model.problems import InputError, UndryError
from undry.render.kustomize.urls import RemoteBase, is_web_url, parse_remote_base
from undry.sources.git.revisions import FULL_SHA, HEADS, TAGS
from undry.sources.repo_view import RepoView
from undry.sources.tree import Entry, Tree, file_entry
from undry.sources.web.urls import public_url

FOLDER = ".undry-remote"
# Keys in lower case, as Kustomize reads them in any.
_PATH_KEYS = {
    *("resources", "bases", "components", "generators", "transformers", "validators", "crds", "configurations"),
    *("patchesstrategicmerge", "path", "files", "envs", "env", "valuesfile", "additionalvaluesfiles", "values"),
}
_HOLDERS = {
    *("patches", "patchesjson6902", "replacements", "openapi", "configmapgenerator", "secretgenerator"),
    *("helmcharts", "helmchartinflationgenerator"),
}
_ORIGIN_ANNOTATIONS = ("config.kubernetes.io/origin", "alpha.config.kubernetes.io/transformations")
_ORIGIN_LINE = re.compile(rf"(?m)^(- |  )?(path|configuredIn): .*{re.escape(FOLDER)}/(\w+)/(.*)\n")


class Clone(NamedTuple):
    tree: Tree
    path: str


def copy_name(url: str) -> str:
    """The folder, inside FOLDER, for what a URL gives."""
    return hashlib.sha256(url.encode(errors="replace")).hexdigest()[:16]


def fetch_remote(view: RepoView, url: str, *, may_be_folder: bool) -> Entry | Clone:
    """Kustomize asks for a URL as a file first, and clones it if that gives no manifests."""
    from undry.sources.web.files import web_file

    base = parse_remote_base(url) if may_be_folder else None
    location = url.partition("?")[0]
    is_file = not base or location.endswith((".yaml", ".yml", ".json"))
    if base and (not is_web_url(url) or (not is_file and re.search(r"\.git(/|$)|[^:]//|/_git/", location))):
        return _clone(view, base)
    if not is_web_url(url):
        raise InputError(f"Kustomize cannot read {public_url(url)}", hint="use an http(s) URL for a file, or git's")
    try:
        file = web_file(view, url, check=None if is_file else _require_manifests)
    except UndryError:
        if is_file or not base:
            raise
        return _clone(view, base)
    return file_entry(file.digest, lambda: file.content)


def with_local_paths(kustomization: Any, copies: Mapping[str, str], *, nested: bool = False) -> Any:
    """The kustomization with each URL replaced where it names a file, and nowhere else."""
    if isinstance(kustomization, list):
        return [with_local_paths(item, copies, nested=nested) for item in kustomization]
    if not isinstance(kustomization, dict):
        return kustomization
    changed = dict(kustomization)
    for key, value in kustomization.items():
        if key.casefold() in _PATH_KEYS:
            changed[key] = [_local(it, copies) for it in value] if isinstance(value, list) else _local(value, copies)
        elif key.casefold() in _HOLDERS and not nested:
            changed[key] = with_local_paths(value, copies, nested=True)
    return changed


def with_remote_origins(obj: Object, urls: Mapping[str, str]) -> Object:
    """Make `buildMetadata` annotations name the URLs again (api/resource/origin.go). `urls` is by `copy_name`."""

    def original(line: re.Match[str]) -> str:
        indent, field, url, path = line[1] or "", line[2], urls.get(line[3], ""), line[4]
        base = parse_remote_base(url) or RemoteBase("", url)
        place = [f"{field}: {base.path if path.startswith('file/') else path.removeprefix('git/')}"]
        source = [f"{name}: {_quoted(value)}" for name, value in (("repo", base.url), ("ref", base.ref)) if value]
        lines = place + source if field == "path" else source + place
        return indent + f"\n{' ' * len(indent)}".join(lines) + "\n"

    annotations = strings_at(obj, "metadata", "annotations")
    changed = {key: _ORIGIN_LINE.sub(original, annotations[key]) for key in _ORIGIN_ANNOTATIONS if key in annotations}
    return with_metadata(obj, annotations=obj["metadata"]["annotations"] | changed) if changed else obj


def _quoted(text: str) -> str:
    return f'"{text}"' if re.fullmatch(r"\d+(\.\d*)?", text) else text


def _local(written: Any, copies: Mapping[str, str]) -> Any:
    if not isinstance(written, str) or written in copies:
        return copies.get(written, written) if isinstance(written, str) else written
    key, equals, url = written.rpartition("=")
    return key + equals + copies.get(url, url)


def _require_manifests(content: bytes) -> None:
    try:
        documents = load_all(content)
    except YamlError:
        documents = []
    if not documents or not all(text_at(document, "kind") for document in documents):
        raise InputError("the file holds no manifests")


def _clone(view: RepoView, base: RemoteBase) -> Clone:
    if base.ref in ("", "HEAD") or base.ref.startswith("refs/") or FULL_SHA.fullmatch(base.ref):
        return Clone(view.snapshot(base.url, base.ref).tree, base.path)
    # Kustomize hands the ref to `git fetch`, so `1.x` is a name and no range, and a tag beats a branch.
    try:
        return Clone(view.snapshot(base.url, TAGS + base.ref).tree, base.path)
    except UndryError as error:
        if error.temporary:
            raise
        return Clone(view.snapshot(base.url, HEADS + base.ref).tree, base.path)
