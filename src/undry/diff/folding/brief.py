"""The short view of one resource's change. It is made from the masked objects."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from undry.diff.folding.crds import summarise_versions
from undry.diff.folding.files import shorten_files, summarise_file
from undry.diff.folding.lines import field_line
from undry.diff.folding.mechanical import Renames, mechanical_fields, replaces_pods
from undry.diff.hunks import UNSTABLE_NOTE, diff_objects
from undry.diff.pairing import Pair
from undry.diff.report import Brief
from undry.model.fields import ABSENT, FieldChange, FieldPath, align, changed_fields, format_path
from undry.model.objects import Object

_CRD = ("apiextensions.k8s.io", "CustomResourceDefinition")
_VERSIONS = ("spec", "versions")
# A removed resource or a change to a CRD that takes no more lines than this is shown as it is.
_SHORT = 20
_LINE_WIDTH = 400

# By field, what to show on each side in its place.
_Replacements = dict[FieldPath, tuple[Any, Any]]


def brief_of(pair: Pair, diff: str, unstable: Collection[str], renames: Renames, context: int) -> Brief:
    """`diff` is the whole change, with `context` lines around each hunk."""
    is_long = diff.count("\n") > _SHORT
    if pair.new is None:
        return Brief(diff="", folded={"removed": 1}) if is_long else Brief()
    if pair.old is None:
        return _added(pair, pair.new, is_long)

    fields = list(changed_fields(pair.old, pair.new))
    # A field that differs on every render does not follow from anything.
    steady = [field for field in fields if not unstable or format_path(field[0]) not in unstable]
    reasons, summary = mechanical_fields(pair, steady, renames), []
    restarts = any(replaces_pods(pair, path) for path in reasons)
    if is_long and pair.id[:2] == _CRD and (inside := [path for path, _, _ in steady if path[:2] == _VERSIONS]):
        reasons = dict.fromkeys(inside, "crd") | reasons
        summary += summarise_versions(pair.old, pair.new)
    replacements: _Replacements = {}
    for path, old, new in steady:
        if path not in reasons and (lines := _summarise_files((path, old, new), reasons, replacements)):
            summary += lines
    shown = [(path, *replacements.get(path, (old, new))) for path, old, new in fields if path not in reasons]
    folded = Counter(reasons.values()) + Counter(file=len(replacements))
    rest = None
    if folded:
        replacements |= {path: (new, new) for path, _, new in fields if path in reasons}
        rest = (
            diff_objects(*_replaced(pair.old, pair.new, (), replacements), unstable, context=context) if shown else ""
        )
    compact = "".join(_compact(field, unstable, min(context, 1)) for field in shown)
    return Brief(diff=rest, compact=compact, summary=summary, folded=dict(sorted(folded.items())), restarts=restarts)


def _added(pair: Pair, new: Object, is_long: bool) -> Brief:
    if is_long and pair.id[:2] == _CRD and isinstance(new.get("spec"), dict) and new["spec"].get("versions"):
        rest = new | {"spec": {key: value for key, value in new["spec"].items() if key != "versions"}}
        compact = "".join(_compact(((key,), ABSENT, rest[key]), (), 0) for key in ("metadata", "spec") if key in rest)
        summary = summarise_versions(None, new)
        return Brief(diff=diff_objects(None, rest), compact=compact, summary=summary, folded={"crd": 1})
    sizes: list[str] = []
    shortened = shorten_files(new, (), "+", sizes)
    return Brief(diff=diff_objects(None, shortened), summary=sizes, folded={"file": len(sizes)}) if sizes else Brief()


def _summarise_files(field: FieldChange, reasons: dict[FieldPath, str], replacements: _Replacements) -> list[str]:
    """A field that is a large file is folded. One that holds such files is shown without their text."""
    path, old, new = field
    if isinstance(old, str) and isinstance(new, str):
        lines = summarise_file(field)
    else:
        lines = []
        sides = shorten_files(old, path, "-", lines), shorten_files(new, path, "+", lines)
        if lines and not all(side is ABSENT or isinstance(side, str) for side in sides):
            replacements[path] = sides
            return lines
    if lines:
        reasons[path] = "file"
    return lines


def _replaced(old: Any, new: Any, path: FieldPath, replacements: _Replacements) -> tuple[Any, Any]:
    """Walks as `changed_fields` does, and so meets its paths."""
    if path in replacements:
        return replacements[path]
    if old == new:
        return old, new
    if isinstance(old, dict) and isinstance(new, dict):
        entries = {
            key: _replaced(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key), replacements) for key in old | new
        }
        left, right = (
            {key: both[side] for key, both in entries.items() if both[side] is not ABSENT} for side in (0, 1)
        )
        return left, right
    if isinstance(old, list) and isinstance(new, list):
        items = [_replaced(one, other, (*path, step), replacements) for step, one, other in align(old, new)]
        return [it for it, _ in items if it is not ABSENT], [it for _, it in items if it is not ABSENT]
    return old, new


def _compact(field: FieldChange, unstable: Collection[str], context: int) -> str:
    """One line, or hunks for a value that needs several."""
    path, old, new = field
    name, line = format_path(path), field_line(field)
    note = f" {UNSTABLE_NOTE}" if name in unstable else ""
    if len(line) <= _LINE_WIDTH and not any(isinstance(side, str) and "\n" in side for side in (old, new)):
        return f"{line}{note}\n"
    key = path[-1] if isinstance(path[-1], str) else "item"
    hunks = diff_objects(*({} if side is ABSENT else {key: side} for side in (old, new)), context=context).split("\n")
    return "\n".join(f"@@ {name}{note} @@" if text.startswith("@@") else text for text in hunks)
