"""Whose settings the pieces in a repository are: values of the Argo CD chart, and patches to argocd-cm.

They matter because the app that installs Argo CD often cannot be rendered offline, or not without them.
"""

import contextlib
from collections.abc import Iterator, Sequence
from functools import reduce

from undry.fleet.discovery.graph import Node
from undry.fleet.discovery.scan import Scan
from undry.model.objects import Resource
from undry.model.resources.application import Application
from undry.model.resources.source import Helm
from undry.model.settings.argocd_chart import merge_values
from undry.sources.repo_view import RepoView
from undry.sources.tree import OutsideError, clean, join


def settings_pieces(view: RepoView, scan: Scan, live: Sequence[Node], *, alone: bool) -> list[Resource]:
    """Those that the instance's apps use. If they use none, an instance that is `alone` gets all that there are."""
    used: list[Resource] = []
    for node in live if scan.settings_pieces else ():
        files = dict.fromkeys(files_used(view, scan, node.app.application)) if node.app else {}
        pieces = [piece for file in files for piece in scan.settings_pieces.get(file, ())]
        # As Helm merges them, so that a file that overrides another is no rival of it.
        if values := [piece for piece in pieces if "kind" not in piece.value]:
            used.append(Resource(reduce(merge_values, (piece.value for piece in values)), values[-1].origin))
        if maps := [piece for piece in pieces if "kind" in piece.value]:
            used.append(Resource(reduce(merge_values, (piece.value for piece in maps)), maps[-1].origin))
    return used or [piece for pieces in scan.settings_pieces.values() for piece in pieces if alone]


def files_used(view: RepoView, scan: Scan, application: Application) -> Iterator[str]:
    own_refs = {f"${it.ref}" for it in application.sources if it.ref and view.is_own(it.repo_url)}
    for source in application.sources:
        is_own = not source.chart and view.is_own(source.repo_url)
        with contextlib.suppress(OutsideError):
            folder = clean(source.path)
            if is_own and source.path:
                yield from scan.files_behind(folder)
                yield join(folder, "values.yaml")
            for written in (source.helm or Helm()).value_files:
                ref, _, rest = written.partition("/")
                if ref in own_refs:
                    yield clean(rest)
                elif is_own:
                    yield clean(written, "" if written.startswith("/") else folder)
