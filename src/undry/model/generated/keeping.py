"""Giving a new render the generated values of an earlier one."""

import base64
import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from undry.model.fields import ABSENT, Item, align
from undry.model.generated.certificates import PEM, any_belong_together, laid_out_as, pems_in
from undry.model.generated.fields import Field, Generated, sorted_form
from undry.model.generated.password_hashes import BCRYPT, is_hash_of
from undry.model.objects import Object, ResourceId, identify, same_data
from undry.model.secrets.carriers import decoded, scalar_texts

_CHECKSUM = re.compile(r"[0-9a-f]{32,128}")
_CHECKSUM_PLACE = re.compile(r"(?i)annotations|labels|checksum|hash")
_TIME = re.compile(r"\d{4}-\d\d-|\d+$")
# Shorter values are equal by chance, so they are not taken for copies of each other.
_TELLING_LENGTH = 6


@dataclass
class Kept:
    objects: list[Object]
    new: list[Field] = field(default_factory=list)
    """The fields that got a value which the earlier objects do not have."""
    conflicts: list[str] = field(default_factory=list)
    """Why some of those could not keep theirs. Each names a field, and never a value."""


def keep(generated: Generated, earlier: list[Object], rotates: Callable[[ResourceId], bool] = lambda _: False) -> Kept:
    """`rotates` names the objects that get new values, as do the copies of those values elsewhere."""
    kept = _Keeper(generated, earlier, rotates).result()
    # A Job cannot be edited, which is why its name is generated.
    edited = {
        identify(first)
        for first, obj in zip(generated.objects, kept.objects, strict=True)
        if obj.get("kind") in ("Job", "Pod") and identify(first) != identify(obj)
        if not any(same_data(obj, old) for old in earlier)
    }
    return _Keeper(generated, earlier, rotates, edited).result() if edited else kept


def is_checksum(found: Field) -> bool:
    place = " ".join(step.label if isinstance(step, Item) else step for step in found.path[-2:])
    return isinstance(found.value, str) and bool(_CHECKSUM.fullmatch(found.value) and _CHECKSUM_PLACE.search(place))


class _Keeper:
    def __init__(
        self,
        generated: Generated,
        earlier: list[Object],
        rotates: Callable[[ResourceId], bool],
        renamed: set[ResourceId] | None = None,
    ) -> None:
        self._generated, self._earlier = generated, earlier
        self._partners = _partners(generated, earlier)
        self._old = {it: _earlier_value(it, self._partners[it.position]) for it in generated.fields}
        self._conflicts = [f"{place} changes its structure on every render" for place in generated.irregular]
        self._rotated = {
            it
            for it in generated.fields
            if rotates(identify(self._partners[it.position] or it.owner))
            or (identify(it.owner) in (renamed or ()) and it.path == ("metadata", "name"))
        }
        self._renewed = _with_related({value for it in self._rotated for value in it.values}, generated)
        # For each field with text, what the earlier one has in the place of each value.
        self._found = {it: it.text.values_in(old) for it, old in self._old.items() if it.text and isinstance(old, str)}
        self._former: dict[str, str] = {}
        for it, found in self._found.items():
            for value, old in zip(it.values, found, strict=True):
                if old and value not in self._renewed and len(value) >= _TELLING_LENGTH and not is_checksum(it):
                    self._note(it, value, old)

    def result(self) -> Kept:
        fields = self._generated.fields
        values = {it: self._value(it) for it in fields}
        self._check_certificates()
        objects = self._generated.with_values(values)
        values |= {it: it.value for it in self._outdated_checksums(objects)}
        new = [
            it for it in fields if values[it] != self._old[it] and not it.is_reordered and self._is_new(it, values[it])
        ]
        return Kept(self._generated.with_values(values), new, list(dict.fromkeys(self._conflicts)))

    def _is_new(self, found: Field, value: Any) -> bool:
        return bool(value == found.value) or any(it in self._renewed for it in found.values)

    def _note(self, found: Field, value: str, old: str) -> None:
        if self._former.setdefault(_key(value), _key(old)) != _key(old) and not _TIME.match(value):
            self._conflicts.append(f"{found} now shares its value with another field, and the two differ on the branch")
        for spell in (_base64, _sha256, _sha1):
            self._former.setdefault(spell(value), spell(old))

    def _value(self, found: Field) -> Any:
        old = self._old[found]
        if found.is_reordered:
            return old if old is not ABSENT and sorted_form(old) == sorted_form(found.value) else found.value
        if not found.text:
            return found.value if found in self._rotated or type(old) is not type(found.value) else old
        earlier = self._found.get(found) or [None] * len(found.values)
        return found.text.filled([self._part(found, *pair) for pair in zip(found.values, earlier, strict=True)])

    def _part(self, found: Field, value: str, old: str | None) -> str:
        if value in self._renewed:
            return value
        if BCRYPT.fullmatch(value):
            return self._password_hash(found, value, old)
        if old:
            before, after = ([pem.names for pem in pems_in(it)] for it in (old, value))
            if before != after:
                self._conflicts.append(f"the certificate in {found} must now be for {'; '.join(filter(None, after))}")
                return value
            return old
        if (former := self._former.get(_key(value))) is not None:
            return laid_out_as(former, value)
        # Digits alone come from the clock, in a format that makes a part of the date look written.
        if self._old[found] not in (ABSENT, None, "") and (found.owner.get("kind") == "Secret" or not value.isdigit()):
            self._conflicts.append(f"the text around the generated value in {found} has changed too much to find it")
        return value

    def _password_hash(self, found: Field, value: str, old: str | None) -> str:
        password = self._generated.password_of(value)
        if password in self._renewed:
            return value
        if old and password is not None and is_hash_of(old, self._former.get(password, password)):
            return old
        if password in self._former:
            self._conflicts.append(f"{found} is a new hash of a password that is kept")
        elif old and password is None:
            self._conflicts.append(f"{found} is a salted hash of an unknown value, which may have changed")
        return value

    def _check_certificates(self) -> None:
        values = [(it, value) for it in self._generated.fields for value in it.values]
        replaced = [pem for _, value in values if _key(value) in self._former for pem in pems_in(value)]
        for found, value in values if replaced else ():
            if _key(value) not in self._former and any_belong_together(pems_in(value), replaced):
                self._conflicts.append(f"{found} is new, and belongs with a key or a certificate that is kept")

    def _outdated_checksums(self, objects: list[Object]) -> list[Field]:
        """Such a checksum cannot be computed again. It restarts pods, so it gets a new value when they need that."""
        holders = {it.position for it in self._generated.fields if not is_checksum(it)}
        changed = {
            position: obj
            for position, obj in enumerate(objects)
            if obj.get("kind") in ("ConfigMap", "Secret") and not _same_content(obj, self._partners[position])
        }
        names = {identify(obj).name for obj in changed.values()}
        checksums = (it for it in self._generated.fields if is_checksum(it) and _key(it.value) not in self._former)

        def is_outdated(found: Field) -> bool:
            is_of_secret = "secret" in str(found.path[-1]).lower()
            used = names.intersection(scalar_texts(found.owner.get("spec")))
            covered = (obj for obj in changed.values() if obj.get("kind") == "Secret" or not is_of_secret)
            return not holders.isdisjoint(changed) or any(identify(obj).name in used for obj in covered)

        return list(filter(is_outdated, checksums))


def _same_content(obj: Object, earlier: Object | None) -> bool:
    return earlier is not None and all(
        same_data(obj.get(it), earlier.get(it)) for it in ("data", "stringData", "binaryData")
    )


def _partners(generated: Generated, earlier: list[Object]) -> list[Object | None]:
    """The earlier object for each new one: that of its name, or of a name that differs only in generated parts."""
    unpaired: dict[ResourceId, list[Object]] = {}
    for obj in earlier:
        unpaired.setdefault(identify(obj), []).append(obj)
    partners = [found.pop(0) if (found := unpaired.get(identify(obj))) else None for obj in generated.objects]
    for it in generated.fields:
        if it.text and it.path == ("metadata", "name") and partners[it.position] is None:
            for name, found in unpaired.items():
                values = [value or "" for value in it.text.values_in(name.name)]
                if found and name[:3] == identify(it.owner)[:3] and all(values) and it.text.filled(values) == name.name:
                    partners[it.position] = found.pop(0)
                    break
    return partners


def _earlier_value(found: Field, partner: Object | None) -> Any:
    old: Any = partner
    new: Any = found.owner
    if len(found.path) == 2 and found.owner.get("kind") == "Secret" and partner:
        old = (
            partner | {found.path[0]: _payload(partner, encoded=found.path[0] == "data")}
            if found.path[0] != "metadata"
            else old
        )
    for step in found.path:
        if isinstance(step, Item):
            pairs = align(old, new) if isinstance(old, list) else ()
            old = next(
                (left for item, left, right in pairs if right is not ABSENT and item.position == step.position), ABSENT
            )
            new = new[step.position]
        else:
            old, new = old.get(step, ABSENT) if isinstance(old, dict) else ABSENT, new[step]
    return old


def _payload(secret: Object, *, encoded: bool) -> dict[str, Any]:
    """A chart may move a value between `data` and `stringData`."""
    data, plain = (found if isinstance(found := secret.get(name), dict) else {} for name in ("data", "stringData"))
    if encoded:
        return {key: _base64(str(value)) for key, value in plain.items()} | data
    return {key: decoded(str(value)) for key, value in data.items()} | plain


def _with_related(values: set[str], generated: Generated) -> set[str]:
    """With their copies, and the keys and certificates that belong with them."""
    related = {spell(value) for value in values for spell in (str, _base64, _sha256, _sha1)}
    pems = [pem for value in values for pem in pems_in(value)]
    others = {value: found for value in generated.values if pems and (found := pems_in(value))}
    while joining := [value for value, found in others.items() if any_belong_together(found, pems)]:
        related.update(joining)
        pems += [pem for value in joining for pem in others.pop(value)]
    return related


def _key(value: str) -> str:
    """A block is the same value however it is indented."""
    return laid_out_as(value, "-----\n") if PEM.fullmatch(value) else value


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="replace")).decode()


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _sha1(text: str) -> str:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).hexdigest()
