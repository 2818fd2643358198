"""Argo CD refuses a whole repository for one symlink that leads out of it (`CheckOutOfBoundsSymlinks`)."""

import os

from undry.model.problems import InputError
from undry.render.sandbox.files import Files
from undry.sources.tree import Tree


def require_contained_links(known: Files, tree: Tree) -> None:
    if path := known.once(("escaping link", tree.id), lambda: _escaping_link(known, tree)):
        hint = "Argo CD renders nothing from such a repository: remove the link, or make it relative and inside"
        raise InputError(f"the repository contains the out-of-bounds symlink {path!r}", hint=hint)


def note_contained_links(known: Files, tree: Tree) -> None:
    """For a caller that knows, which spares a walk through the whole tree."""
    known.once(("escaping link", tree.id), str)


def _escaping_link(known: Files, tree: Tree) -> str:
    for path in known.mentions.links(tree, "", tree.root, submodules=False):
        entry = tree.lookup(path)
        target = os.fsdecode(entry.read()) if entry else ""
        reached = os.path.normpath(f"{path}/../{target}")
        if target.startswith("/") or f"{reached}/".startswith("../"):
            return path
    return ""
