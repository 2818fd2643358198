"""The base of every section of `undry.yaml`."""

import msgspec


class Section(msgspec.Struct, frozen=True, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """Keys are camelCase, and an unknown one is an error."""
