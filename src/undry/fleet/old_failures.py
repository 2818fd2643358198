"""Failures that a change found there and did not touch, so that they say nothing about the change.

What a failed app would have read is unknown. We take everything that its definition leads to, and err towards more.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from undry.fleet.app import App
from undry.fleet.changes import AppPair
from undry.fleet.execution.engine import Engine
from undry.fleet.fleet import AppSet, Fleet
from undry.model.objects import Object, dig, text_at
from undry.model.problems import Problem, UndryError
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES
from undry.sources.repo_view import RepoView
from undry.sources.tree import Entry, Tree, clean

_UPWARD = re.compile(r"(?:\.\./)+[^\s\"'#,\]]*|\.\.(?=[\s\"',\]]|$)")
_WILDCARD = re.compile(r"[*?\[{$]")
_LINE = re.compile(r"(\.(?:ya?ml|json)):\d+")


def old_failure(pair: AppPair, engine: Engine) -> Problem | None:
    """How the app fails, if it does so on both sides from the same inputs. It renders only parents."""
    if not (pair.old and pair.new and pair.has_same_application) or pair.moves_hydration:
        return None
    before, after = _problem(pair.old, engine), _problem(pair.new, engine)
    is_alike = before and after and _wording(before, pair.old.context.view) == _wording(after, pair.new.context.view)
    return after if is_alike and _inputs(pair.old, engine) == _inputs(pair.new, engine) else None


def old_errors(base: Fleet, head: Fleet) -> list[Problem]:
    """Those of the head's errors that the base has too, from the same file or ApplicationSet."""
    known = {(_wording(problem, base.view), _cause(problem, base)) for problem in base.errors if problem.at}
    return [it for it in head.errors if it.at and (_wording(it, head.view), _cause(it, head)) in known]


def _problem(app: App, engine: Engine) -> Problem | None:
    if engine.problem(app) or not engine.mentions_children(app):
        return engine.problem(app)
    return engine.render(app, "its children are needed").problem


def _wording(problem: Problem, view: RepoView) -> str:
    """Without what differs between any two revisions."""
    return _LINE.sub(r"\1", problem.message.replace(view.commit, "").replace(view.commit[:7], ""))


def _inputs(app: App, engine: Engine) -> object:
    plan, view = engine.plan(app), app.context.view
    if plan.sources:
        return [source.key for source in plan.sources]
    return _named_files(app.document, view), {pin: view.pins.lock.get(pin) for pin in plan.pins}


def _cause(problem: Problem, fleet: Fleet) -> object:
    if failed := [found for found in fleet.sets if problem in found.errors]:
        return tuple(_set_inputs(found, fleet.view) for found in failed)
    assert problem.at
    entry = fleet.view.tree.lookup(problem.at.file)
    # A root that does not build is reported at its kustomization or chart.
    folder, _, name = problem.at.file.rpartition("/")
    reached = _reached(fleet.view.tree, [folder]) if name in (*KUSTOMIZATION_FILES, "Chart.yaml") else frozenset()
    return problem.at.file, entry and entry.id, reached


def _set_inputs(found: AppSet, view: RepoView) -> object:
    return found.instance, repr(found.resource.value), _named_files(found.resource.value, view)


def _named_files(document: Object, view: RepoView) -> frozenset[tuple[str, str | None]]:
    sources = list(_with_repository(document.get("spec")))
    own = [source for source in sources if _follows_the_change(source, view)]
    refs = {f"${text_at(source, 'ref')}" for source in own}
    paths = [text_at(it, "path") for source in own for key in ("directories", "files") for it in _items(source, key)]
    for source in sources:
        folder = text_at(source, "path") if source in own else None
        paths += [folder] if folder else []
        paths += map(str, _items(source, "directory", "jsonnet", "libs")) if source in own else ()
        for file in _files_of(source):
            ref, _, rest = file.partition("/")
            if ref in refs or (not ref and source in own):
                paths.append(rest)
            elif folder is not None and "://" not in file:
                paths.append(f"{folder}/{file}")
    return _reached(view.tree, [prefix for path in paths if (prefix := _before_wildcards(path)) is not None])


def _with_repository(value: Any) -> Iterator[Object]:
    """Sources and git generators, wherever they are."""
    if isinstance(value, dict) and "repoURL" in value:
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _with_repository(item)


def _follows_the_change(source: Object, view: RepoView) -> bool:
    url, revision = text_at(source, "repoURL"), text_at(source, "targetRevision") or text_at(source, "revision")
    if "{{" in url + revision:
        return "{{" in url or view.is_own(url)
    with contextlib.suppress(UndryError):
        return view.is_own(url) and view.snapshot(url, revision).tree is view.tree
    return False


def _files_of(source: Object) -> Iterator[str]:
    yield from map(str, (*_items(source, "helm", "valueFiles"), *_items(source, "kustomize", "components")))
    for item in (*_items(source, "helm", "fileParameters"), *_items(source, "kustomize", "patches")):
        yield text_at(item, "path")


def _before_wildcards(path: str) -> str | None:
    """The folder that holds all that a pattern or template can match. None if a generator supplies all of it."""
    if not (found := _WILDCARD.search(path)):
        return path
    return None if path.startswith("{{") else path[: found.start()].rpartition("/")[0]


def _reached(tree: Tree, paths: list[str]) -> frozenset[tuple[str, str | None]]:
    """The git ids of these files and folders, and of those that their links and relative paths lead to."""
    found: dict[str, str | None] = {}
    while paths:
        with contextlib.suppress(UndryError):
            path, entry = tree.resolve(clean(paths.pop()))
            if path not in found:
                found[path] = entry.id if entry else None
                for name, file in tree.walk(path) if entry and entry.is_folder else [(path, entry)] if entry else []:
                    paths += _references(name, file)
    return frozenset(found.items())


def _references(path: str, entry: Entry) -> list[str]:
    folder, _, name = path.rpartition("/")
    if not entry.is_file:
        # A symlink is followed when its path is resolved.
        return [] if entry.is_folder else [path]
    if name in (*KUSTOMIZATION_FILES, "Chart.yaml", "requirements.yaml") or name.endswith((".jsonnet", ".libsonnet")):
        return [f"{folder or '.'}/{target}" for target in _UPWARD.findall(entry.read().decode(errors="replace"))]
    return []


def _items(value: Any, *keys: str) -> list[Any]:
    items = dig(value, *keys)
    return items if isinstance(items, list) else []
