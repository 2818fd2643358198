"""A Helm chart's dependencies and their lock file."""

import hashlib
from typing import Any

import msgspec

from undry.golang.json_writer import marshal
from undry.model.problems import InputError, Origin


class Dependency(msgspec.Struct, frozen=True):
    """The fields are in the order of Helm's pkg/chart/dependency.go, on which a lock's digest depends."""

    name: str = ""
    version: str = ""
    repository: str = ""
    condition: str = ""
    tags: tuple[str, ...] = ()
    enabled: bool = False
    import_values: tuple[Any, ...] = msgspec.field(default=(), name="import-values")
    alias: str = ""


def parse_dependencies(document: object, at: Origin | None) -> list[Dependency]:
    """The `dependencies` of a Chart.yaml, a requirements.yaml or their lock."""
    entries = document.get("dependencies") or [] if isinstance(document, dict) else []
    try:
        return msgspec.convert([_tidy(entry) for entry in entries], list[Dependency])
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"the dependencies are not valid: {error}", at=at) from error


def lock_digests(wanted: list[Dependency], locked: list[Dependency]) -> tuple[str, str]:
    """The `digest` that Helm 3 would write in the lock, and the one that Helm 2 would (internal/resolver)."""
    wanted_json, locked_json = [_as_json(d) for d in wanted], [_as_json(d) for d in locked]
    return _digest([wanted_json or None, locked_json or None]), _digest({"dependencies": wanted_json})


def _tidy(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    # sigs.k8s.io/yaml turns a number into text where the field is a string.
    return {k: str(v) if type(v) in (int, float) else v for k, v in entry.items() if v is not None}


def _as_json(dependency: Dependency) -> dict[str, Any]:
    fields = msgspec.json.decode(msgspec.json.encode(dependency, order="deterministic"))
    return {key: value for key, value in fields.items() if value or key in ("name", "repository")}


def _digest(value: object) -> str:
    return "sha256:" + hashlib.sha256(marshal(value, sort_keys=False).encode()).hexdigest()
