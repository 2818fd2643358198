"""Finding a Helm source's value files (`getResolvedValueFiles`, `util/io/path/resolved.go`)."""

import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from undry.golang.glob import GlobError, doublestar_glob
from undry.model.problems import InputError, did_you_mean
from undry.model.resources.git_url import normalize_git_url
from undry.model.resources.source import Helm, Source
from undry.render.plan import Request
from undry.render.sandbox.symlinks import require_contained_links
from undry.render.snapshots import git_snapshot
from undry.sources.repo_view import Snapshot
from undry.sources.tree import LINK, Entry, OutsideError, Tree, clean, file_entry

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*):")
_MAX_LINKS = 10
_GLOB = re.compile(r"[*?\[]")


class ValueFile(NamedTuple):
    """A file in a snapshot, or the download of the URL `path` if there is no snapshot."""

    path: str
    entry: Entry | None
    source: Source
    snapshot: Snapshot | None

    @property
    def place(self) -> tuple[str, str]:
        return self.snapshot.tree.id if self.snapshot else "", self.path


def value_files(request: Request, helm: Helm) -> list[ValueFile]:
    """In the order in which Helm gets them."""
    named = [locate(request, written, "valueFiles", index) for index, written in enumerate(helm.value_files)]
    explicit = {file.place for file in named}
    chosen: list[ValueFile] = []
    has_globs = request.context.rules.has_value_file_globs
    for index, file in enumerate(named):
        where = ("helm", "valueFiles", index)
        if has_globs and file.snapshot and has_pattern(file.path):
            matches = _expand(request, file, file.snapshot, where)
            if not matches and not helm.ignore_missing_value_files:
                message = f"values file glob {helm.value_files[index]!r} matched no files"
                raise request.error(message, *where, hint="correct it, or set ignoreMissingValueFiles")
            files = [match for match in matches if match.place not in explicit]
        else:
            files = [file] if file.entry or not helm.ignore_missing_value_files else []
        for found in files:
            require_file(request, found, helm.value_files[index], "valueFiles", index)
            if "," in found.path:
                hint = "rename it: Helm splits the name there, also under Argo CD"
                raise request.error(f"values file {found.path!r} has a comma in its name", *where, hint=hint)
            chosen.append(found)
    # A dictionary keeps the position of a key's first entry.
    return list({file.place: file for file in chosen}.values()) if has_globs else chosen


def has_pattern(path: str) -> bool:
    return bool(_GLOB.search(path))


def locate(request: Request, written: str, *fields: str | int) -> ValueFile:
    source, snapshot, start = request.source, request.snapshot, request.written_folder
    name, _, rest = written.partition("/")
    has_refs = fields[0] == "valueFiles" or request.context.rules.file_parameters_have_refs
    if has_refs and request.refs is not None and name.startswith("$"):
        source, snapshot = _referenced(request, request.refs, name, fields)
        written = f"/{rest}"
    text = request.substitute(written)
    if scheme := _SCHEME.match(text):
        if scheme[1].lower() not in [
            allowed.lower() for allowed in request.context.catalog.settings.value_file_schemes
        ]:
            hint = "Argo CD's setting helm.valuesFileSchemes lists the allowed ones"
            raise request.error(f"the URL scheme {scheme[1]!r} is not allowed", "helm", *fields, hint=hint)
        return ValueFile(text, _download(request, text), source, None)
    try:
        path, entry = _resolve(snapshot.tree, clean(text, "" if text.startswith("/") else start))
    except OutsideError:
        message = f"file {written!r} resolved to outside repository root"
        raise request.error(message, "helm", *fields, hint="a leading / means the repository's root") from None
    if not path:
        raise request.error(f"file {written!r} resolved to the repository root", "helm", *fields, hint="name a file")
    return ValueFile(path, entry, source, snapshot)


def _resolve(tree: Tree, path: str) -> tuple[str, Entry | None]:
    """Argo CD follows a link to a file by joining names, so `..` in it does not mind the links among its folders."""
    links: list[str] = []
    found = tree.resolve(path, links)
    for _step in range(_MAX_LINKS if links else 0):
        folder, _, name = path.rpartition("/")
        entry = tree.children(tree.resolve(folder)[0]).get(name)
        if not entry or entry.mode != LINK:
            return tree.resolve(path)
        path = clean(os.fsdecode(entry.read()), folder)
    return found


def require_file(request: Request, file: ValueFile, written: str, *fields: str | int) -> Entry:
    if file.entry and file.entry.is_file:
        return file.entry
    if file.entry:
        raise request.error(f"values file {file.path!r} is a folder", "helm", *fields, hint="name a file")
    folder, _, name = file.path.rpartition("/")
    close = did_you_mean(name, file.snapshot.tree.children(folder)) if file.snapshot else ""
    if _GLOB.search(written) and not request.context.rules.has_value_file_globs:
        close = f"Argo CD {request.context.argocd_version.series} has no globs here; list the files"
    hint = close or f"add {file.path} to git, or correct the name"
    raise request.error(f"values file {written!r} not found", "helm", *fields, hint=hint)


def _download(request: Request, url: str) -> Entry:
    from undry.sources.web.files import web_file

    file = web_file(request.context.view, url)
    return request.context.view.edits.file(file_entry(file.digest, lambda: file.content))


def _expand(request: Request, pattern: ValueFile, snapshot: Snapshot, where: tuple[str | int, ...]) -> list[ValueFile]:
    try:
        paths = list(doublestar_glob(pattern.path, snapshot.tree.list_folder))
    except GlobError as error:
        raise request.error(f"bad values file glob {pattern.path!r}: {error}", *where, hint="correct it") from None
    return [pattern._replace(path=path, entry=snapshot.tree.resolve(path)[1]) for path in paths]


def _referenced(
    request: Request, refs: Mapping[str, Source], name: str, fields: tuple[str | int, ...]
) -> tuple[Source, Snapshot]:
    if not (source := refs.get(name)):
        hint = did_you_mean(name, refs) or f"give one of at least two sources `ref: {name[1:]}`"
        raise request.error(f"source referenced {name!r}, but no source has that ref", "helm", *fields, hint=hint)
    if source.chart:
        raise request.error(f"{name} refers to a chart, which a ref cannot", "helm", *fields, hint="refer to git")
    # Argo CD resolves a ref without its tagPrefix.
    snapshot = git_snapshot(request.context, source.repo_url, source.target_revision)
    require_contained_links(request.files, snapshot.tree)
    same_url = normalize_git_url(source.repo_url)
    if same_url == normalize_git_url(request.source.repo_url) and snapshot.revision != request.snapshot.revision:
        raise _different_revisions(name, request.source, source)
    helm = request.source.helm or Helm()
    for used in (*helm.value_files, *(parameter.path for parameter in helm.file_parameters)):
        other = refs.get(used.partition("/")[0])
        differs = other and other.target_revision != source.target_revision
        if other and differs and normalize_git_url(other.repo_url) == same_url:
            raise _different_revisions(name, other, source)
    return source, snapshot


def _different_revisions(name: str, one: Source, other: Source) -> InputError:
    revisions = f"{one.target_revision or 'HEAD'!r} and {other.target_revision or 'HEAD'!r}"
    message = f"{name} cannot reference a different revision of the same repository: {revisions}"
    return InputError(message, hint="give both sources the same targetRevision")
