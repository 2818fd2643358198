"""Secret values that start life inside an Application, as inline Helm values or parameters."""

import base64
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from undry.golang.yaml.errors import YamlError
from undry.golang.yaml.reader import load
from undry.model.objects import Object
from undry.model.secrets import Masker, public_text, secret_values

_KINDS = ("Application", "ApplicationSet", "ApplicationValues")
_INLINE_FIELDS = frozenset(
    {"helm", "plugin", "kustomize", "jsonnet", "values", "generators", "templatePatch", "untypedTemplate"}
    | {"undry.dev/spec"}
)
_YAML_FIELDS = frozenset({"values", "patch", "undry.dev/spec"})
_PASSWORD = r"(pass(word|wd|phrase)|token|api[-_]?key)"
_PASSWORD_KEY = re.compile(_PASSWORD + "$", re.IGNORECASE)
_PASSWORD_MENTION = re.compile(_PASSWORD + r"""[\\"' ]*[:,}]""", re.IGNORECASE)
_CREDENTIAL_KEY = re.compile(r"(pass(word|wd|phrase)?|token|secret|key|credentials?)$", re.IGNORECASE)
_PART_LENGTH = 4


def holds_inline_values(resource: Object) -> bool:
    return resource.get("kind") in _KINDS


def values_in_secrets(application: Object, objects: list[Object]) -> list[str]:
    """The inline values of an app that ended up in one of its Secrets: whole, as a part, or transformed."""
    secrets = set(secret_values(objects))
    if not secrets:
        return []
    secrets |= {base64.b64encode(secret.encode(errors="replace")).decode() for secret in secrets}
    joined, public, output = "\0".join(secrets), public_text(objects), json.dumps(objects, ensure_ascii=False)

    def is_secret(key: str, value: str) -> bool:
        is_found = value in secrets or (len(value) >= _PART_LENGTH and value in joined)
        if _CREDENTIAL_KEY.search(key):
            # Unlike the name of a Secret, a credential that was hashed or encrypted is nowhere in the output.
            return is_found or value not in output
        return is_found and (len(value) < _PART_LENGTH or value not in public)

    return [value for key, value in inline_values(application) if is_secret(key, value)]


def passwords_in(resource: Object) -> list[str]:
    """Inline values that are called a password, token or API key, whatever becomes of them."""
    # Reading the values of every child costs more than the rest of a comparison.
    if not holds_inline_values(resource) or not _PASSWORD_MENTION.search(json.dumps(resource)):
        return []
    return [value for key, value in inline_values(resource) if _PASSWORD_KEY.search(key) and "{{" not in value]


def credentials_in(resource: Object) -> list[str]:
    """Inline values whose names suggest a credential, for when there is no output to ask."""
    return [value for key, value in inline_values(resource) if _CREDENTIAL_KEY.search(key) and "{{" not in value]


def inline_values(resource: Object) -> Iterator[tuple[str, str]]:
    """Each inline scalar as text, with the key or parameter name that it is given under."""
    if holds_inline_values(resource):
        yield from _scalars(resource, "", inside=False)


def scrub_inline(resource: Object, masker: Masker) -> Object:
    """Scrub only the inline values of an Application, where even a short string can be singled out."""

    def visit(value: Any) -> Any:
        if isinstance(value, dict):
            return {k: masker.scrub_object(item) if k in _INLINE_FIELDS else visit(item) for k, item in value.items()}
        return [visit(item) for item in value] if isinstance(value, list) else value

    scrubbed: Object = visit(resource) if masker and holds_inline_values(resource) else resource
    return scrubbed


def _scalars(value: Any, key: str, *, inside: bool) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        is_parameter = isinstance(value.get("name"), str) and ("value" in value or "string" in value)
        for field, item in value.items():
            if not (is_parameter and field == "name"):
                name = value["name"] if is_parameter else field
                yield from _scalars(item, name, inside=inside or field in _INLINE_FIELDS)
    elif isinstance(value, list):
        for item in value:
            yield from _scalars(item, key, inside=inside)
    elif inside and isinstance(value, str) and key in _YAML_FIELDS:
        yield from _embedded(value)
    elif inside and value not in (None, "") and not isinstance(value, bool):
        yield key, str(value)


@lru_cache(maxsize=256)
def _embedded(text: str) -> tuple[tuple[str, str], ...]:
    try:
        return tuple(_scalars(load(text), "", inside=True))
    except YamlError:
        lines = (line.partition(":") for line in text.splitlines())
        entries = ((key.strip(), (value if colon else key).strip(" \t\"'")) for key, colon, value in lines)
        return tuple(entry for entry in entries if entry[1])
