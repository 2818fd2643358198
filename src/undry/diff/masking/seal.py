"""What `hydrate --expect` needs to know about masked values, in a form that tells a report's reader nothing.

A plain or salted hash would let anyone test a guess. A seal is encrypted with a key that is made from the files of the
report's base commit. Opening it takes read access to the dry repository, which holds the values anyway.
"""

import base64
import hashlib
import os
from typing import TYPE_CHECKING

import msgspec

from undry.sources.tree import Tree

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV


class Step(msgspec.Struct, frozen=True, array_like=True):
    """A reviewed change to an app's output. The hashes are those of `Digest`, and None where the app is absent."""

    before: str | None
    after: str | None
    hidden: tuple[str, str] | None = None
    """The hashes of the masked values on both sides. None vouches for no change to them."""


def seal(step: Step, app: str, base: Tree, *, salted: bool) -> str:
    """Equal steps give equal seals, unless `salted`."""
    content = msgspec.json.encode([step, os.urandom(16).hex() if salted else ""])
    return base64.b64encode(_cipher(base).encrypt(content, [app.encode(errors="replace")])).decode()


def unseal(sealed: str, app: str, base: Tree) -> Step | None:
    """None if it was not made for this app and base."""
    from cryptography.exceptions import InvalidTag

    try:
        content = _cipher(base).decrypt(base64.b64decode(sealed), [app.encode(errors="replace")])
        return msgspec.json.decode(content, type=tuple[Step, str])[0]
    except (InvalidTag, ValueError, msgspec.DecodeError):
        return None


def _cipher(base: Tree) -> "AESSIV":
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    # Not the tree's own id, which reports print.
    ids = " ".join(sorted(entry.id for entry in base.children("").values()))
    return AESSIV(hashlib.sha512(f"undry seal 1 {ids}".encode()).digest())
