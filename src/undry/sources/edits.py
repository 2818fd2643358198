"""Trial edits to files, which exist only in memory."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from undry.sources.tree import FOLDER, Entry, Tree, file_entry, join


class Edits:
    """New content by the id of a tree and a real path in it. None deletes a file or a folder.

    A download that is in no tree goes by its own id and the empty path.
    """

    def __init__(self, contents: Mapping[tuple[str, str], bytes | None] | None = None) -> None:
        self._contents = contents or {}

    def tree(self, tree: Tree) -> Tree:
        own = {path: content for (root, path), content in self._contents.items() if root == tree.id}
        return Tree(_folder(tree, "", own), tree.open_submodule) if own else tree

    def file(self, entry: Entry) -> Entry:
        content = self._contents.get((entry.id, ""))
        return entry if content is None else _file(content)


def _file(content: bytes) -> Entry:
    return file_entry(f"edited:{hashlib.sha256(content).hexdigest()}", partial(bytes, content))


def _folder(tree: Tree, folder: str, contents: Mapping[str, bytes | None]) -> Entry:
    """`contents` has paths from `folder`."""
    children, below = dict(tree.children(folder)), dict[str, dict[str, bytes | None]]()
    for path, content in contents.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = content
        elif content is None:
            children.pop(name, None)
        else:
            children[name] = _file(content)
    children |= {name: _folder(tree, join(folder, name), inner) for name, inner in below.items()}
    listing = ascii([(name, entry.mode, entry.id) for name, entry in children.items()])
    return Entry(FOLDER, f"edited:{hashlib.sha256(listing.encode()).hexdigest()}", _Listing(children))


class _Listing:
    """The store of one edited folder. Its entries keep their own stores."""

    def __init__(self, children: Mapping[str, Entry]) -> None:
        self._children = children

    def children(self, folder: Entry) -> Mapping[str, Entry]:
        return self._children

    def contents(self, files: Sequence[Entry]) -> Iterator[bytes]:
        return (file.read() for file in files)

    def preload(self, folder: Entry) -> None:
        pass
