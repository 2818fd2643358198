"""From a field of an app's output to the lines that a person wrote, step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from undry.explain.inputs import Edit, InDocument, Rank, removal, scalars
from undry.explain.matches import Match
from undry.explain.search import Proof, Role, Search
from undry.explain.steps import RenderStep, Step, definer, step_for
from undry.explain.targets import Steps, Target, labelled, read
from undry.explain.trials import Trials
from undry.fleet.app import App
from undry.fleet.discovery.documents import is_definition
from undry.model.fields import ABSENT, Item, format_path
from undry.model.objects import Object, Resource, identify, same_data
from undry.model.problems import InputError, Origin

_MOST_OVERRIDDEN = 12
_MOST_LEAVES = 24
# A whole configuration file has dozens of parts, and each costs several renders.
_MOST_PARTS_FOLLOWED = 4
_GIVING = (Role.SETS, Role.OVERRIDDEN)


@dataclass(frozen=True)
class FieldOrigin:
    file: str
    line: int
    key: str
    role: Role
    # What it gives the value, unmasked. It is empty where the value is computed.
    text: str = ""
    # For a file that cannot be edited in this repository: where it is.
    external: str = ""


@dataclass
class Trace:
    """Each line that applies is followed by the lines that it overrides. With none, `unknown` says why."""

    origins: list[FieldOrigin] = field(default_factory=list)
    unknown: str = ""


def trace_field(trials: Trials, app: App, obj: Object, origin: Origin | None, steps: Steps) -> Trace:
    """For a field of an object that the app renders, or of its own Application.

    A map or a list gets the origins of all that it holds.
    """
    if obj is app.written:
        step = definer(trials, app)
    elif is_definition(obj) or not origin:
        step = RenderStep(trials, app, compiles_children=is_definition(obj))
    else:
        step = step_for(trials, app.context, Resource(obj, origin), app)
    if isinstance(step, RenderStep) and step.runs_code:
        return Trace(unknown="a plugin renders this app, and undry runs no plugin on files that it has edited")
    outer = [step.position if isinstance(step, Item) else step for step in steps]
    leaves = [labelled(obj, (*outer, *path)) for path, _ in scalars(read(obj, steps))]
    if len(leaves) > _MOST_LEAVES:
        example = format_path(leaves[0] or ())
        raise InputError(f"{format_path(steps)} holds {len(leaves)} fields", hint=f"ask for one, such as {example}")
    if not step or (found := _locate(step, obj)) is None:
        return Trace(unknown="the app does not render with what undry has at hand, and trial edits run offline")
    origins: list[FieldOrigin] = []
    varies = False
    for leaf in filter(None, leaves):
        target = Target(step.run() or [], found, leaf)
        if same_data(target.value, read(obj, leaf)):
            origins += _trace(step, target)
        else:
            varies = True
    unique: dict[tuple[str, int, str], FieldOrigin] = {}
    for it in origins:
        unique.setdefault((it.file, it.line, it.key), it)
    return Trace(list(unique.values()), "" if unique else _why_not(app, varies))


def _why_not(app: App, varies: bool) -> str:
    if varies:
        return "the value differs from one render to the next"
    if app.compiled.plain is not app.written:
        return "no edit that undry tried changes it; it may come from a cluster value that undry.lock does not pin"
    return "no edit that undry tried changes it; it may come from a folder's name, an option or the tool itself"


def _trace(step: Step, target: Target, part: str = "") -> list[FieldOrigin]:
    search = Search(step.run, step.inputs, target)
    search.narrow(part)
    proofs = search.direct()
    origins = list(_with_overridden(step, target, proofs))
    if not origins:
        proofs = search.indirect()
        # A setting of the field's own name is the value in another spelling, such as `yes` or `0644`.
        proofs += [] if any(it.match.line_key == target.key for it in proofs) else search.key_line()
        origins = [it for proof in proofs for it in _resolved(step, proof)]
    return origins


def _with_overridden(step: Step, target: Target, proofs: Sequence[Proof]) -> Iterator[FieldOrigin]:
    known = [proof.match for proof in proofs]
    for position, proof in enumerate(proofs):
        if not (own := _resolved(step, proof)):
            continue
        yield from own
        may_override = step.merges and proof.role is Role.SETS and position < _MOST_PARTS_FOLLOWED
        for lower in _overridden(step, target, proof.match, known) if may_override else ():
            yield from (replace(it, role=Role.OVERRIDDEN) for it in _resolved(step, lower) if it.role in _GIVING)


def _overridden(step: Step, target: Target, winner: Match, known: Sequence[Match]) -> Iterator[Proof]:
    """Takes the winner out and asks again, until nothing takes its place."""
    removed: list[Edit] = []
    for _ in range(_MOST_OVERRIDDEN):
        is_lowest = winner.input.rank <= Rank.BASE and not winner.input.holds_values
        is_in_template = isinstance(winner.input.place, InDocument) and winner.input.rank == Rank.TEMPLATE
        if (is_lowest and not is_in_template) or not (edit := removal(winner.input, winner.start)):
            return
        removed.append(edit)
        objects = step.run(removed)
        rest = target.among(objects) if objects else None
        if not rest or read(rest.objects[rest.position], rest.steps, by_position=False) is ABSENT:
            return
        # A line that already had a say is another part of the value, and was not overridden.
        before = Search(step.run, step.inputs, target, removed[:-1])
        proofs = Search(step.run, step.inputs, rest, removed).direct(known)
        if not (lower := next((it for it in proofs if not before.is_moved_by(it.match)), None)):
            return
        yield lower
        winner, target = lower.match, rest


def _resolved(step: Step, proof: Proof) -> list[FieldOrigin]:
    """A line of a file as it is, and a field of a resource by the lines that make that field."""
    match, role, text = proof
    source, path = match.input, match.input.path_at(match.start)
    if not isinstance(source.place, InDocument):
        key = match.line_key if source.rank == Rank.TEMPLATE or not path else format_path(path)
        key = match.text if role is Role.COMPUTES else key
        return [FieldOrigin(source.name, source.line_at(match.start), key, role, text, source.external)]
    supplier = step.supplier(source.place.position)
    position = _locate(supplier, step.documents[source.place.position]) if supplier else None
    if not supplier or position is None:
        return []
    objects = supplier.run() or []
    if not (steps := labelled(objects[position], path)):
        return []
    above = _trace(supplier, Target(objects, position, steps), _locating_text(match, role))
    return [replace(it, role=role, text=text and it.text) if it.role is Role.SETS else it for it in above]


def _locating_text(match: Match, role: Role) -> str:
    """What tells this place from the rest of its field: in a template of several lines, its whole line."""
    text = match.input.text
    if role is not Role.COMPUTES and text.count(match.text) == 1:
        return match.text
    end = text.find("\n", match.start)
    return text[text.rfind("\n", 0, match.start) + 1 : end if end >= 0 else None].strip()


def _locate(step: Step, wanted: Object) -> int | None:
    """The position of a resource in a step's output. It may have been given its namespace since."""

    def likeness(obj: Any) -> tuple[bool, ...]:
        theirs = identify(obj)
        return same_data(obj, wanted), theirs.namespace == name.namespace, not theirs.namespace

    name, objects = identify(wanted), step.run() or []
    found = [at for at, obj in enumerate(objects) if identify(obj)._replace(namespace=name.namespace) == name]
    # Of duplicates, Argo CD applies the last.
    return max(reversed(found), key=lambda at: likeness(objects[at]), default=None)
