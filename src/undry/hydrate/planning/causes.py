"""Telling a change that someone committed from one that merely happened."""

import hashlib
from collections.abc import Mapping

import msgspec

from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.index import Entry
from undry.hydrate.branch.paths import MANIFEST
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.planning.targets import AppTarget
from undry.model.config.file import CONFIG_FILE
from undry.model.lock import LOCK_FILE
from undry.render.application import SourcePlan
from undry.sources.context import InstanceContext

NO_DRY_CAUSE = "no dry cause"


class Causes:
    def __init__(self, scope: HydrationScope) -> None:
        self._view, self._engine = scope.view, scope.engine
        self._shared: dict[str, str] = {}

    def dry_key(self, placed: AppTarget) -> str:
        """A hash of all that is committed and may matter to the app. When in doubt, it covers more."""
        app = placed.app
        parts = [
            self._shared_part(app.context),
            app.document.get("spec"),
            [
                self._committed(source, is_dry=placed.dry_source is not None)
                for source in self._engine.plan(app).sources
            ],
            # What is compiled into its children can come from any file.
            self._view.commit if self._engine.may_have_children(app) else "",
        ]
        return _hash(parts)[:16]

    def explain(self, placed: AppTarget, branch: Branch, new: Entry) -> tuple[str, ...]:
        """Nothing for the usual case, an edit in the dry repository."""
        old = branch.index.paths.get(placed.path)
        if not old:
            is_same_commit = branch.dry_sha_of(placed.path) == new.dry_sha == self._view.commit
            return (f"{NO_DRY_CAUSE}: the branch already names this dry commit",) if is_same_commit else ()
        if old.blob != branch.blob(f"{placed.path}/{MANIFEST}"):
            return ("the manifest on the branch was changed outside undry",)
        moved = [*_moves(old.tools, new.tools), *_moves(old.revisions, new.revisions)]
        if old.dry_key == new.dry_key:
            return (f"{NO_DRY_CAUSE}: {'; '.join(moved) or 'an option or an input from outside git changed'}",)
        return tuple(moved)

    def _shared_part(self, context: InstanceContext) -> str:
        if context.instance.name not in self._shared:
            files = [entry and entry.id for entry in map(self._view.tree.lookup, (CONFIG_FILE, LOCK_FILE))]
            catalog = context.catalog
            known = [resource.value for resource in catalog.resources if resource.value.get("kind") != "Secret"]
            clusters = [(cluster.name, cluster.server, cluster.labels) for cluster in catalog.clusters]
            self._shared[context.instance.name] = _hash(
                [files, catalog.settings.kustomize_build_options, known, clusters]
            )
        return self._shared[context.instance.name]

    def _committed(self, source: SourcePlan, *, is_dry: bool) -> object:
        snapshot = source.request.snapshot
        trees = self._view.own_trees | ({snapshot.tree.id} if is_dry else set())
        uses_commit = (is_dry or source.request.is_own) and snapshot.revision[:7].encode() in _encode(
            source.plan.invocation
        )
        return [
            closure.ids() for closure in source.plan.inputs if closure.tree.id in trees
        ], uses_commit and snapshot.revision


def _encode(value: object) -> bytes:
    return msgspec.json.encode(value, order="sorted")


def _hash(value: object) -> str:
    return hashlib.sha256(_encode(value)).hexdigest()


def _moves(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    return [f"{name} {old[name]} → {now}" for name, now in new.items() if old.get(name, now) != now]
