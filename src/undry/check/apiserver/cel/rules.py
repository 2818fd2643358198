"""A custom resource against the rules in its schema (apiextensions-apiserver's pkg/apiserver/schema/cel)."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from undry.check.apiserver.cel.engine import Optional, Verdict, evaluate
from undry.check.apiserver.cel.values import as_cel
from undry.check.apiserver.field import Refusal
from undry.check.schemas.structure import CEL_RULES, Node, Structure
from undry.model.objects import Object, dig, text_at
from undry.model.typed import FieldPath

_OLD_SELF = re.compile(r"(?<![\w.])oldSelf\b")
_STEP = re.compile(r"\.([^.\[]+)|\['([^']*)'\]")


class Outcome(NamedTuple):
    refusals: list[Refusal]
    # How many rules could not be evaluated.
    unchecked: int


class _Site(NamedTuple):
    """A rule and the values that it applies to."""

    rule: Node
    node: Node
    path: FieldPath
    value: Any
    old: Any

    @property
    def is_transition(self) -> bool:
        return _OLD_SELF.search(self.rule["rule"]) is not None


def value_rules(obj: Object, structure: Structure) -> Outcome:
    """The rules that need no earlier object. `obj` has been prepared by `structure`, and fits it."""
    return _judge([site for site in _sites(obj, None, structure) if not site.is_transition], structure)


def transition_rules(obj: Object, old: Object | None, structure: Structure, *, server_side: bool = False) -> Outcome:
    """The rules that read `oldSelf`. Without `old`, the object is being created."""
    sites = (site for site in _sites(obj, old, structure) if site.is_transition)
    # Server-side apply may remove a list or map that an edit empties, and its rules with it.
    sites = (site for site in sites if not (server_side and site.old and site.value in ([], {})))
    return _judge([site for site in sites if site.old is not None or site.rule.get("optionalOldSelf")], structure)


def count_rules(obj: Object, structure: Structure) -> int:
    return sum(not site.is_transition for site in _sites(obj, None, structure))


def _judge(sites: list[_Site], structure: Structure) -> Outcome:
    verdicts = [(site, _verdict(site, structure)) for site in sites]
    broken = (Verdict.BROKEN, Verdict.READS_MISSING_FIELD)
    refusals = [_refusal(site, verdict) for site, verdict in verdicts if verdict in broken]
    return Outcome(refusals, sum(verdict is Verdict.UNKNOWN for _, verdict in verdicts))


def _verdict(site: _Site, structure: Structure) -> Verdict:
    def attempt(sort_sets: bool) -> Verdict:
        variables = {"self": as_cel(site.value, site.node, structure, sort_sets=sort_sets)}
        if site.is_transition:
            old = as_cel(site.old, site.node, structure, sort_sets=sort_sets)
            variables["oldSelf"] = Optional(old) if site.rule.get("optionalOldSelf") else old
        return evaluate(site.rule["rule"], **variables)

    verdict = attempt(sort_sets=False)
    # Kubernetes compares sets and keyed lists without regard to order, which the library cannot.
    is_comparison = verdict is Verdict.BROKEN and site.is_transition and "==" in site.rule["rule"]
    return attempt(sort_sets=True) if is_comparison else verdict


def _refusal(site: _Site, verdict: Verdict) -> Refusal:
    """A messageExpression is not evaluated, since it may quote a secret."""
    rule = " ".join(site.rule["rule"].split())
    if verdict is Verdict.READS_MISSING_FIELD:
        return Refusal(site.path, f"lacks a field that this rule reads: {rule}")
    steps = (plain or quoted for plain, quoted in _STEP.findall(text_at(site.rule, "fieldPath")))
    return Refusal((*site.path, *steps), text_at(site.rule, "message").strip() or f"breaks the rule {rule}")


def _sites(obj: Object, old: Object | None, structure: Structure) -> Iterator[_Site]:
    def walk(value: Any, old: Any, node: Any, path: FieldPath) -> Iterator[_Site]:
        if value is None or not (node := structure.resolved(node)):
            return
        rules = node.get(CEL_RULES)
        for rule in rules if isinstance(rules, list) else ():
            if text_at(rule, "rule"):
                yield _Site(rule, node, path, value, old)
        if isinstance(value, dict):
            known, other = node.get("properties") or {}, node.get("additionalProperties")
            for key, item in value.items():
                yield from walk(item, dig(old, key), known.get(key, other), (*path, key))
        elif isinstance(value, list):
            # Only the items of a keyed list have earlier selves.
            earlier = {_item_key(it, node): it for it in old} if isinstance(old, list) else {}
            for index, item in enumerate(value):
                key = _item_key(item, node)
                yield from walk(item, earlier.get(key) if key else None, node.get("items"), (*path, index))

    return walk(_as_visible(obj), old and _as_visible(old), structure.root, ())


def _item_key(item: Any, node: Node) -> str:
    keys = node.get("x-kubernetes-list-map-keys")
    return repr([dig(item, str(key)) for key in keys]) if isinstance(keys, list) else ""


def _as_visible(obj: Object) -> Object:
    """Rules see no more of the metadata than this."""
    return obj | {
        "metadata": {key: text for key in ("name", "generateName") if (text := text_at(obj, "metadata", key))}
    }
