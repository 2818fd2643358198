"""What compiling an Application gives."""

import msgspec

from undry.compile.blocks.plugin_form import is_for_our_plugin
from undry.compile.spec_sources import sources_in
from undry.model.lock import PinId
from undry.model.objects import Object
from undry.model.problems import Problem
from undry.model.typed import FieldPath


class Compiled(msgspec.Struct, frozen=True, eq=False, weakref=True):
    # The stock Application, for Argo CD.
    document: Object
    # The same for rendering it here: with no source of our plugin, and with its revisions as written.
    plain: Object
    warnings: tuple[Problem, ...] = ()
    # Whether a Secret's value went in, so that the output must not be cached or committed.
    sensitive: bool = False
    # For each source that has `substitute`, the text of each name.
    substitutions: dict[FieldPath, dict[str, str]] = {}
    # The pins of its lookups and ApplicationValues.
    pins: frozenset[PinId] = frozenset()
    # Whether `document` names the pinned revisions, so that Argo CD follows the lock.
    is_bound: bool = False

    @property
    def runs_in_plugin(self) -> bool:
        """Whether Argo CD renders it with our plugin, which compiles its children."""
        return self.document is not self.plain and any(is_for_our_plugin(it) for _, it in sources_in(self.document))

    @property
    def shows_secret(self) -> bool:
        """Whether `document` may hold a Secret's value. A source of our plugin holds only the reference."""
        return self.sensitive and not all(is_for_our_plugin(source) for _, source in sources_in(self.document))
