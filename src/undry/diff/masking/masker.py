"""What must stay hidden in the comparison of one app."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from undry.model.objects import Object, ResourceId, identify
from undry.model.secrets import Masker, holds_secret_values
from undry.model.secrets.inline import (
    credentials_in,
    holds_inline_values,
    inline_values,
    passwords_in,
    possible_credentials,
    scrub_inline,
    values_in_secrets,
    values_that_feed,
)

# A shorter password would take unrelated fields of the output with it.
_WORD_LENGTH = 4


@dataclass(frozen=True)
class Side:
    """An app at one revision. `objects` is None if it failed; `again` is a second render, if that may differ."""

    application: Object | None
    objects: list[Object] | None
    again: list[Object] | None = None
    from_outside: Masker | None = None
    """Knows the values that came from a cluster or a secret store, if there are any."""
    omitted: list[Object] = field(default_factory=list)
    """The Secrets that are left off the branch. They are not compared, but their values are still secret."""
    outline: list[Object] | None = None
    """What is hashed in place of `objects`, if those have generated values."""


class DiffMasker:
    """Both sides share one, so that a value is hidden on both even if only one holds it in a Secret."""

    def __init__(
        self, known: Masker | None = None, of_child: Callable[[Object], Iterable[str]] = possible_credentials
    ) -> None:
        """`of_child` gives the secret inline values of an Application or a set that `expect` was not told about."""
        self._of_child = of_child
        self._everywhere = Masker(known)
        self._inline = Masker()
        self._in_errors = Masker(self._everywhere)
        self._own_values: set[str] = set()
        # Whether there is a secret, of which the output could hold a plain hash.
        self._checksums = False
        # By kind and name, the secret inline values of the apps that the output defines.
        self._of_children: dict[tuple[str, str], set[str]] = {}

    def learn(self, old: Side | None, new: Side | None) -> None:
        for side, other in ((old, new), (new, old)):
            if side is None:
                continue
            objects, application = (side.objects or []) + side.omitted, side.application or {}
            entries, in_secrets = set(inline_values(application)), values_in_secrets(application, objects)
            passwords = passwords_in(application)
            self._own_values.update(value for _, value in entries)
            self._everywhere.learn(objects + (side.again or []))
            self._everywhere.add([password for password in passwords if len(password) >= _WORD_LENGTH])
            self._inline.add(in_secrets + passwords)
            self._in_errors.add(in_secrets + credentials_in(application))
            self._checksums |= holds_secret_values(objects, self._everywhere.annotations) or bool(passwords)
            self._checksums |= self._everywhere.finds(objects)
            self._of_children[identify(application).kind, identify(application).name] = set()
            if side.objects is None:
                # With no output, any value may be bound for a Secret, unless the other side shows that it is not.
                cleared = set(inline_values(other.application or {})) if other and other.objects is not None else set()
                self._inline.add([value for _, value in entries - cleared])

    def expect(self, child: ResourceId, secrets: set[str]) -> None:
        """Note which inline values of an Application or a set in the output are secret."""
        self._of_children.setdefault((child.kind, child.name), set()).update(secrets)

    def trace_children(self) -> None:
        """Hide the app's own inline values that became secret ones of its children. Call it after the last `expect`."""
        self._inline.add(values_that_feed(self._own_values, set().union(*self._of_children.values())))

    def hidden_inline_values(self) -> set[str]:
        return {value for value in self._own_values if self._inline.scrub(self._everywhere.scrub(value)) != value}

    def cover(self, obj: Object) -> Object:
        covered = self._everywhere.cover(obj, checksums=self._checksums)
        return scrub_inline(covered, self._inline_of(obj)) if holds_inline_values(obj) else covered

    def scrub(self, message: str) -> str:
        """For an error, which may quote any input."""
        return self._in_errors.scrub(message)

    def scrub_output(self, text: str) -> str:
        """For text that quotes only the app's objects."""
        return self._everywhere.scrub(text)

    def _inline_of(self, obj: Object) -> Masker:
        found, masker = identify(obj), Masker(self._inline)
        known = self._of_children.get((found.kind, found.name))
        # Where no render tells, names must. A set also holds the values of apps that were not rendered.
        is_certain = known is not None and found.kind == "Application"
        masker.add([*(known or ()), *(passwords_in(obj) if is_certain else self._of_child(obj))])
        return masker
