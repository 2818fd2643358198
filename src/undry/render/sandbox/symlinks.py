"""Argo CD refuses a whole repository for one symlink that leads out of it (`CheckOutOfBoundsSymlinks`)."""

import os

from undry.model.problems import InputError
from undry.render.sandbox.mentions import Mentions
from undry.sources.session import Session
from undry.sources.tree import Tree


def require_contained_links(session: Session, tree: Tree) -> None:
    for path in session.service(Mentions).links(tree, "", tree.root, submodules=False):
        if session.service(_LinkVerdicts).escapes(tree, path):
            hint = "Argo CD renders nothing from such a repository: remove the link, or make it relative and inside"
            raise InputError(f"the repository contains the out-of-bounds symlink {path!r}", hint=hint)


class _LinkVerdicts:
    def __init__(self, session: Session) -> None:
        self._escapes: dict[tuple[str, str], bool] = {}

    def escapes(self, tree: Tree, path: str) -> bool:
        if (tree.id, path) not in self._escapes:
            entry = tree.lookup(path)
            target = os.fsdecode(entry.read()) if entry else ""
            reached = os.path.normpath(f"{path}/../{target}")
            self._escapes[tree.id, path] = target.startswith("/") or f"{reached}/".startswith("../")
        return self._escapes[tree.id, path]
