"""`undry.lock`: the answers from outside git that a commit is rendered with."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import msgspec

from undry.golang.json_writer import marshal
from undry.golang.yaml.reader import DEFAULT, YamlError, YamlLimitError, YamlLimits, line_of, load
from undry.golang.yaml.writer import dump
from undry.model.limits import LimitError
from undry.model.problems import InputError, Origin

LOCK_FILE = "undry.lock"
LOCK_VERSION = 1
_HEADER = "# Written by `undry lock`. Refresh it with `undry lock --update`.\n"
_REPAIR = "restore the file from git, or delete it and run `undry lock`"


class PinId(NamedTuple):
    section: str
    key: str

    def __str__(self) -> str:
        return f"{self.section}/{self.key}"


Lock = Mapping[PinId, Any]


class _Chart(msgspec.Struct):
    version: str
    digest: str


class _Capabilities(msgspec.Struct, rename="camel"):
    kube_version: str
    api_versions: list[str]


class _Value(msgspec.Struct, forbid_unknown_fields=True):
    value: Any = None
    absent: str = ""

    def __post_init__(self) -> None:
        if (self.value is None) == (not self.absent):
            raise ValueError("Expected either `value` or `absent`")


# A section that is not listed may hold any JSON.
_SHAPES: dict[str, Any] = {
    "applicationValues": dict[str, Any],
    "artifacts": str,
    "capabilities": _Capabilities,
    "charts": _Chart,
    "files": str,
    "generators": list[dict[str, Any]],
    "lookups": dict[str, Any],
    "revisions": str,
    "tools": str,
    "values": _Value,
}


def parse_lock(text: bytes, limits: YamlLimits = DEFAULT) -> dict[PinId, Any]:
    def refusal(message: str, *path: str, hint: str = _REPAIR) -> InputError:
        return InputError(message, at=Origin(LOCK_FILE, line_of(text, path)), hint=hint)

    try:
        data = load(text, limits)
    except YamlLimitError as error:
        raise LimitError.of_yaml(error, limits, Origin(LOCK_FILE, error.line)) from None
    except YamlError as error:
        raise InputError(f"not valid YAML: {error.message}", at=Origin(LOCK_FILE, error.line), hint=_REPAIR) from None
    if not isinstance(data, dict) or "version" not in data:
        raise refusal("the lock has no version")
    if not is_same(version := data.pop("version"), LOCK_VERSION):
        hint = f"this undry reads `version: {LOCK_VERSION}`; a later one needs a newer undry"
        raise refusal(f"unknown version {version!r}", "version", hint=hint)
    pins = {}
    for section, entries in data.items():
        if not isinstance(entries, dict | None):
            raise refusal(f"{section} is not a map", section)
        for key, value in (entries or {}).items():
            try:
                msgspec.convert(value, _SHAPES.get(section, Any))
            except msgspec.ValidationError as error:
                raise refusal(f"the pin {section}/{key} is malformed: {error}", section, key) from None
            pins[PinId(section, key)] = value
    return pins


def format_lock(pins: Lock) -> bytes:
    sections: dict[str, dict[str, Any]] = {}
    for section, key in sorted(pins):
        sections.setdefault(section, {})[key] = pins[PinId(section, key)]
    texts = (exact_yaml({section: entries}) for section, entries in sections.items())
    return "\n".join([f"{_HEADER}version: {LOCK_VERSION}\n", *texts]).encode()


def exact_yaml(data: Any) -> str:
    """YAML that reads back as the same data. Go's emitter misses that for a few keys and strings, such as `<<`."""
    text = dump(data)
    try:
        if is_same(load(text), data):
            return text
    except YamlError:
        pass
    return "".join(_quoted_lines(data, "")) if isinstance(data, dict) else f"{_quoted(data)}\n"


def _quoted_lines(mapping: Mapping[str, Any], indent: str) -> Iterator[str]:
    for key, value in sorted(mapping.items()):
        label = _quoted(key)
        # YAML limits a key on its value's line to 1,024 characters.
        label = f"{indent}{label}:" if len(label) < 1000 else f"{indent}? {label}\n{indent}:"
        if isinstance(value, dict) and value:
            yield f"{label}\n"
            yield from _quoted_lines(value, f"{indent}  ")
        else:
            yield f"{label} {_quoted(value)}\n"


def _quoted(value: Any) -> str:
    text = marshal(value, escape_html=False)
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}" for char in text)


def is_same(one: Any, other: Any) -> bool:
    """Equality as in JSON, where `true` is not 1."""
    return marshal(one) == marshal(other)


class Change(NamedTuple):
    """`before` is None for a new pin, and `after` for a dropped one."""

    pin: PinId
    before: Any
    after: Any


def changes(old: Lock, new: Lock) -> list[Change]:
    every = (Change(pin, old.get(pin), new.get(pin)) for pin in sorted({*old, *new}))
    return [change for change in every if not is_same(change.before, change.after)]
