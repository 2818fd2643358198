"""Inputs that can change with no commit in this repository."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from undry.check.checked_app import CheckedApp
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.golang.yaml.reader import load
from undry.model.objects import text_at
from undry.model.problems import UndryError
from undry.model.resources.chart import parse_dependencies
from undry.model.resources.source import Source
from undry.model.typed import FieldPath
from undry.render.application import SourcePlan
from undry.render.kustomize.kustomization import (
    KUSTOMIZATION_FILES,
    Kustomization,
    is_inline,
    is_remote,
    kustomizations,
)
from undry.render.kustomize.urls import is_web_url, parse_remote_base
from undry.sources.git.revisions import HEADS, TAGS
from undry.sources.git.urls import identity
from undry.sources.repo_view import RepoView
from undry.sources.tree import join
from undry.sources.web.urls import public_url

UNPINNED_INPUT = Rule("unpinned-input", "warning", "A remote input can change with no commit here.")
RULES = (UNPINNED_INPUT,)

_EXACT_VERSION = re.compile(r"=?v?\d+\.\d+\.\d+(?:[-+_][\w.+-]+)?|sha(?:256|512):\w+")
_COMMIT = re.compile(r"[0-9a-fA-F]{7,40}")
_FIXED_PLACE = re.compile(r"(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])|(?<![\d.])\d+\.\d+\.\d+")


class _Loose(NamedTuple):
    url: str
    revision: str = ""
    # A field of the Application, or else a file of the source and the text to find in it.
    path: FieldPath = ()
    file: str = ""
    text: str = ""


def check(context: CheckContext) -> None:
    view = context.fleet.view
    for checked in (checked for checked in context.checked_apps if checked.plans):
        is_hydrated = checked.app.application.spec.source_hydrator is not None
        for loose in dict.fromkeys(_loose_inputs(checked, view)):
            is_locked = _is_locked(loose, view)
            if is_locked and is_hydrated:
                continue
            hint = "name an exact version, tag or commit" + (", or run `undry lock`" if is_hydrated else "")
            hint += "; Argo CD renders this app itself, and does not read undry.lock" if is_locked else ""
            shown = public_url(loose.url) + (f" at {loose.revision!r}" if loose.revision else "")
            at = context.places.of_text(loose.file, re.escape(loose.text.encode()), first=True) if loose.file else None
            context.add(UNPINNED_INPUT, checked, f"{shown} is not pinned", path=loose.path, hint=hint, at=at)


def _loose_inputs(checked: CheckedApp, view: RepoView) -> Iterator[_Loose]:
    for place, source in checked.sources:
        if not _is_fixed(source, view):
            url = f"{source.repo_url.rstrip('/')}/{source.chart}" if source.chart else source.repo_url
            yield _Loose(url, source.target_revision or "HEAD", (*place, "targetRevision"))
    for plan in checked.plans:
        request = plan.request
        for index, file in enumerate(request.source.helm.value_files if request.source.helm else ()):
            if is_web_url(file) and not _names_a_release(file):
                yield _Loose(file, path=(*request.place, "helm", "valueFiles", index))
        is_here = request.snapshot.tree is view.tree
        for loose in (*_of_dependencies(plan), *_of_kustomizations(plan, view)):
            yield loose._replace(path=request.place, file=loose.file if is_here else "")


def _is_fixed(source: Source, view: RepoView) -> bool:
    revision = source.target_revision
    if source.chart or source.repo_url.startswith("oci://"):
        return bool(_EXACT_VERSION.fullmatch(revision))
    if view.is_own(source.repo_url):
        return True
    try:
        ref = view.snapshot(source.repo_url, revision).ref
    except UndryError:  # No render needs it, or its tags have a prefix.
        return bool(_EXACT_VERSION.fullmatch(revision) or _COMMIT.fullmatch(revision))
    if ref is None:
        return bool(_COMMIT.fullmatch(revision) or _EXACT_VERSION.fullmatch(revision))
    return ref.startswith(TAGS) and ref in (revision, TAGS + revision)


def _of_dependencies(plan: SourcePlan) -> Iterator[_Loose]:
    tree, folder = plan.request.snapshot.tree, plan.request.folder
    names = tree.children(folder)
    # Without downloads, all are vendored or local.
    if plan.type != "helm" or not plan.plan.inputs[0].extra or {"Chart.lock", "requirements.lock"} & names.keys():
        return
    file = join(folder, "requirements.yaml" if "requirements.yaml" in names else "Chart.yaml")
    for it in parse_dependencies(load(tree.read(file) or b""), None):
        if it.repository and not it.repository.startswith("file://") and not _EXACT_VERSION.fullmatch(it.version):
            yield _Loose(f"{it.repository.rstrip('/')}/{it.name}", it.version, file=file, text=it.version)


def _of_kustomizations(plan: SourcePlan, view: RepoView) -> Iterator[_Loose]:
    for closure in plan.plan.inputs if plan.type == "kustomize" else ():
        for file, entry in closure.entries.items():
            if not entry.is_file or file.rpartition("/")[2] not in KUSTOMIZATION_FILES:
                continue
            found = kustomizations(plan.request.files).read(entry)
            if not isinstance(found, Kustomization):
                continue
            for written in (*found.resources, *found.plugins, *found.files):
                if is_remote(written) and not is_inline(written) and (loose := _of_remote(written, view)):
                    yield loose._replace(file=file, text=written)
            for chart in found.maps("helmcharts"):
                repository, name, version = (text_at(chart, key) for key in ("repo", "name", "version"))
                if repository and closure.extra and not _EXACT_VERSION.fullmatch(version):
                    yield _Loose(f"{repository.rstrip('/')}/{name}", version, file=file, text=repository)


def _of_remote(written: str, view: RepoView) -> _Loose | None:
    base = parse_remote_base(written)
    if not base or (is_web_url(written) and not base.ref and written.endswith((".yaml", ".yml", ".json"))):
        return None if _names_a_release(written) else _Loose(written)
    if not base.ref and _names_a_release(written):
        return None
    is_fixed = view.is_own(base.url) or _COMMIT.fullmatch(base.ref) or _is_tag(base.url, base.ref, view)
    return None if is_fixed else _Loose(base.url, base.ref or "HEAD")


def _is_tag(url: str, ref: str, view: RepoView) -> bool:
    """Planning has asked the same, so this fetches nothing."""
    if ref in ("", "HEAD") or ref.startswith(HEADS):
        return False
    try:
        return bool(view.snapshot(url, TAGS + ref.removeprefix(TAGS)))
    except UndryError:
        return False


def _names_a_release(url: str) -> bool:
    path = url.partition("://")[2].partition("/")[2]
    return _FIXED_PLACE.search(path) is not None


def _is_locked(loose: _Loose, view: RepoView) -> bool:
    """Each section of the lock spells its keys in its own way, but all hold the address and end in the revision."""
    address = identity(public_url(loose.url))
    return any(key.endswith(loose.revision) and address in key.lower().replace(":", "/") for _, key in view.pins.lock)
