"""The versions and schemas of a CustomResourceDefinition, summarised."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from undry.diff.folding.lines import one_line
from undry.model.objects import Object, dig, same_data
from undry.model.text import plural, some

# What can break an existing resource is listed at greater length than what is new.
_NAMED_LOSSES = 20
_NAMED_GAINS = 5
_CHILDREN = ("properties", "items", "additionalProperties")


def summarise_versions(old: Object | None, new: Object | None) -> list[str]:
    """Descriptions and the order of lists are passed over, so a change to those alone gives nothing."""
    before, after = _versions(old), _versions(new)
    lines = [f"- version {name}" for name in before if name not in after]
    alike: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, version in after.items():
        if name in before:
            for line in _changed_version(before[name], version):
                alike[line].append(name)
        else:
            flags = [flag for flag in ("served", "storage", "deprecated") if version.get(flag) is True]
            lines.append(f"+ version {name}: {', '.join([*flags, plural(_count(_schema(version)), 'field')])}")
    return lines + [f"{sign} {', '.join(names)} {text}" for (sign, text), names in alike.items()]


def _versions(crd: Object | None) -> dict[str, Object]:
    versions = dig(crd, "spec", "versions")
    listed = versions if isinstance(versions, list) else []
    return {one_line(version.get("name")): version for version in listed if isinstance(version, dict)}


def _schema(version: Object) -> Object:
    return _map(dig(version, "schema", "openAPIV3Schema"))


def _changed_version(old: Object, new: Object) -> Iterator[tuple[str, str]]:
    """Lines, each as its sign and its text."""
    found: dict[str, list[str]] = defaultdict(list)
    for key in sorted((old.keys() | new.keys()) - {"schema"}):
        left, right = old.get(key), new.get(key)
        if isinstance(left, bool) or isinstance(right, bool):
            if bool(left) != bool(right):
                yield "!", f"{one_line(key)}: {one_line(bool(left))} → {one_line(bool(right))}"
        elif not same_data(left, right):
            found["changed"].append(one_line(key))
    for what, field in _compare(_schema(old), _schema(new), ""):
        found[what].append(field)

    def listed(what: str, most: int) -> str:
        return f"{what}: {some(sorted(found[what], key=lambda field: field.count('.')), most)}"

    for sign, what in (("-", "removed"), ("!", "newly required")):
        if found[what]:
            yield sign, listed(what, _NAMED_LOSSES)
    if rest := [listed(what, _NAMED_GAINS) for what in ("added", "changed") if found[what]]:
        yield "+" if found["added"] else "!", "; ".join(rest)


def _compare(old: Object, new: Object, field: str) -> Iterator[tuple[str, str]]:
    """What happened to which field. The fields inside one that comes or goes are not listed."""
    if same_data(old, new):
        return
    before, after = _children(old, field), _children(new, field)
    yield from (("removed", name) for name in before if name not in after)
    for name, schema in after.items():
        yield from _compare(before[name], schema, name) if name in before else [("added", name)]
    had, has = (_required(side, field) for side in (old, new))
    yield from (("newly required", name) for name in has if name not in had)
    yield from (("changed", f"{name} (now optional)") for name in had if name not in has and name in after)
    keys = [key for key in sorted(old.keys() | new.keys()) if not same_data(_own(old, key), _own(new, key))]
    if rules := [one_line(key) for key in keys if key not in ("description", "required")]:
        yield "changed", f"{field or 'the root'} ({', '.join(rules)})"


def _own(schema: Object, key: str) -> Any:
    return None if key in _CHILDREN and isinstance(schema.get(key), dict) else schema.get(key)


def _children(schema: Object, field: str) -> dict[str, Object]:
    found = {_join(field, name): _map(child) for name, child in _map(schema.get("properties")).items()}
    for key, name in (("items", f"{field}[]"), ("additionalProperties", _join(field, "*"))):
        if isinstance(schema.get(key), dict):
            found[name] = schema[key]
    return found


def _required(schema: Object, field: str) -> list[str]:
    names = schema.get("required")
    return [_join(field, name) for name in names] if isinstance(names, list) else []


def _count(schema: Object) -> int:
    return len(_map(schema.get("properties"))) + sum(map(_count, _children(schema, "").values()))


def _join(field: str, name: object) -> str:
    text = " ".join(str(name).split())
    return f"{field}.{text}" if field else text


def _map(value: Any) -> Object:
    return value if isinstance(value, dict) else {}
