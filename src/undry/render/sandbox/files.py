"""What a run has learned about files, shared by all apps and revisions."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from undry.render.sandbox.line_ends import LineEnds
from undry.render.sandbox.mentions import Mentions
from undry.sources.memo import Memo
from undry.sources.workspace import Workspace

T = TypeVar("T")


class Files:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.mentions, self.line_ends = Mentions(workspace.limits), LineEnds()
        self._shared: Memo[Any] = Memo()

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """For work that apps share, such as preparing a chart. `key` names the work and all that it depends on."""
        result: T = self._shared.get(key, compute)
        return result
