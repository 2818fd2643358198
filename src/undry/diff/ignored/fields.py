"""Which changed fields a rule covers (util/argo/normalizers/diff_normalizer.go), and whether a sync applies them."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from undry.diff.pairing import Pair
from undry.diff.report import IgnoredField
from undry.golang.glob import GlobError, gobwas_match
from undry.model.fields import ABSENT, Item, changed_fields, format_path
from undry.model.limits import MIB, Limits
from undry.model.objects import Object, dig, text_at
from undry.model.problems import UndryError
from undry.model.resources.sync_options import hook_phases
from undry.model.settings.ignore_differences import IgnoreRule, rules_of_application
from undry.sources import process

# Argo CD gives each expression a second.
_JQ_LIMITS = Limits(render_seconds=10, render_memory_bytes=1024 * MIB, output_bytes=16 * MIB)

_Steps = tuple[str, ...]


def ignored_fields(
    pairs: Sequence[Pair], application: Object, of_settings: Sequence[IgnoreRule] = ()
) -> dict[str, list[IgnoredField]]:
    """By resource. `pairs` are all the resources of the app that differ."""
    own, namespace = rules_of_application(application), text_at(application, "spec", "destination", "namespace")
    # Argo CD compares neither hooks nor overridden duplicates, so those start no sync.
    pairs = [it for it in pairs if not it.is_overridden and hook_phases(it.new or it.old or {}) is None]
    edited = [pair for pair in pairs if pair.old and pair.new and not pair.is_renamed]
    matched = [(pair, [rule for rule in (*own, *of_settings) if _matches(rule, pair, namespace)]) for pair in edited]
    matched = [(pair, rules) for pair, rules in matched if rules]
    jobs = [(text, side) for pair, rules in matched for text in _expressions(rules) for side in (pair.old, pair.new)]
    answers = iter(_run_jq(jobs))
    found, hidden_whole = [], 0
    for pair, rules in matched:
        before = {
            _pointer_steps(pointer) for rule in rules for pointer in rule.json_pointers if pointer.startswith("/")
        }
        after = set(before)
        # Settings often name a manager for every kind, and then the doubt would be on each resource.
        doubts = [f"the field manager {name}" for rule in rules if rule in own for name in rule.managed_fields_managers]
        for text in _expressions(rules):
            for covered, paths in ((before, next(answers)), (after, next(answers))):
                covered.update(tuple(map(str, path)) for path in paths or () if isinstance(path, list))
                doubts += [f"the expression {text}"] if paths is None else []
        fields, ignored = list(changed_fields(pair.old, pair.new)), []
        for path, old, new in fields:
            steps = tuple(str(step.position) if isinstance(step, Item) else step for step in path)
            if _is_covered(steps, old, before) if new is ABSENT else _is_covered(steps, new, after):
                ignored.append(format_path(path))
        hidden_whole += len(ignored) == len(fields)
        found.append((pair, ignored, len(ignored) == len(fields), doubts))

    options = dig(application, "spec", "syncPolicy", "syncOptions")
    result = {}
    for pair, ignored, is_hidden, doubts in found:
        applied = _verdict(options if isinstance(options, list) else [], is_hidden, hidden_whole == len(pairs))
        result[pair.label] = [IgnoredField(name, applied) for name in ignored]
        result[pair.label] += [] if is_hidden else [IgnoredField(doubt, "unknown") for doubt in dict.fromkeys(doubts)]
    return result


def _verdict(options: list[Any], resource_is_synced: bool, app_is_synced: bool) -> Literal["now", "later", "never"]:
    # controller/sync.go: without the option, a sync applies each resource as it is in git.
    if "RespectIgnoreDifferences=true" in options:
        return "never"
    return "later" if app_is_synced or (resource_is_synced and "ApplyOutOfSyncOnly=true" in options) else "now"


def _matches(rule: IgnoreRule, pair: Pair, namespace: str) -> bool:
    if rule.name not in ("", pair.id.name) or rule.namespace not in ("", pair.id.namespace or namespace):
        return False
    try:
        return gobwas_match(rule.group, pair.id.group) and gobwas_match(rule.kind, pair.id.kind)
    except GlobError:
        return False


def _expressions(rules: list[IgnoreRule]) -> list[str]:
    return [text for rule in rules for text in rule.jq_path_expressions]


def _pointer_steps(pointer: str) -> _Steps:
    return tuple(part.replace("~1", "/").replace("~0", "~") for part in pointer.split("/")[1:])


def _is_covered(steps: _Steps, value: Any, covered: set[_Steps]) -> bool:
    if any(steps[:length] in covered for length in range(len(steps) + 1)):
        return True
    # A map may come or go for the sake of an ignored key alone.
    return (
        bool(value) and isinstance(value, dict) and all(_is_covered((*steps, k), v, covered) for k, v in value.items())
    )


def _run_jq(jobs: Sequence[tuple[str, Object | None]]) -> list[list[Any] | None]:
    """None for an expression that could not be run."""
    if not jobs:
        return []
    command = [sys.executable, "-P", str(Path(__file__).with_name("jq_worker.py"))]
    env = {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    try:
        done = process.run(command, env=env, stdin=json.dumps(jobs).encode(), limits=_JQ_LIMITS)
    except UndryError:
        return [None] * len(jobs)
    answers: list[list[Any] | None] = [None] * len(jobs) if done.code else json.loads(done.stdout)
    return answers
