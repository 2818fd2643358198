"""Comparing one app on two sides. Pure: objects in, a masked description of the change out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from undry.diff.causes.labels import charts_in_labels
from undry.diff.folding.brief import brief_of
from undry.diff.folding.mechanical import Renames, renames_in
from undry.diff.hunks import CONTEXT_LINES, diff_and_rest
from undry.diff.ignored.fields import ignored_fields
from undry.diff.images import changed_images
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.noise import hide_noise
from undry.diff.pairing import Namespaces, Pair, Scope, pair_objects
from undry.diff.report import Cause, Change, ImageChange, ResourceChange, Risk
from undry.diff.risks import RESOURCE_RISKS
from undry.diff.risks.application import edited_application
from undry.diff.risks.immutable import immutable_fields
from undry.diff.risks.moves import is_moved, moved_data
from undry.diff.risks.removal import emptied_app, removed_app, removed_resource
from undry.model.config.diff import NoiseRule
from undry.model.fields import changed_fields, format_path
from undry.model.objects import Object, dig, same_data
from undry.model.resources import kinds
from undry.model.secrets.inline import holds_inline_values, inline_values
from undry.model.settings.ignore_differences import IgnoreRule


@dataclass
class Comparison:
    resources: list[ResourceChange] = field(default_factory=list)
    application: ResourceChange | None = None
    risks: list[Risk] = field(default_factory=list)
    images: list[ImageChange] = field(default_factory=list)
    charts: list[Cause] = field(default_factory=list)
    hidden: Counter[str] = field(default_factory=Counter)


def compare_app(
    name: str,
    old: Side | None,
    new: Side | None,
    masker: DiffMasker,
    rules: Sequence[NoiseRule] = (),
    *,
    fate: str = "",
    ignoring: Sequence[IgnoreRule] = (),
    is_cluster_scoped: Scope = kinds.is_cluster_scoped,
) -> Comparison:
    """A side is None where the app does not exist.

    `fate` says what becomes of a removed Application, and `ignoring` is what Argo CD's settings ignore in all apps.
    """
    result = Comparison()
    if old is None and new is None:
        return result
    before, after = (masker.cover(side.application) if side and side.application else None for side in (old, new))
    if not same_data(before, after):
        shown, result.hidden = hide_noise(Pair.of(before, after), name, rules)
        result.application = describe(shown, knows_secrets=_is_rendered_leaf(old) and _is_rendered_leaf(new))
        if before and after:
            result.risks += edited_application(before, after)

    failed = any(side and side.objects is None for side in (old, new))
    namespaces = Namespaces(*(_namespace(side or other) for side, other in ((old, new), (new, old))))
    paired, unstable = ([], {}) if failed else _pairs(old, new, masker, namespaces, is_cluster_scoped)
    pairs = [pair for pair in paired if not same_data(pair.old, pair.new)]
    applied = [pair for pair in pairs if not pair.is_overridden]
    if new is None:
        result.risks += removed_app(before, applied, fate)
    refusals = [] if failed or not (old and new) else list(emptied_app(old.objects or [], new.objects or [], after))
    result.risks += refusals
    for pair in paired if namespaces.old != namespaces.new else ():
        result.risks += moved_data(pair, namespaces, after)
    for pair in applied:
        if not is_moved(pair, namespaces):
            result.risks += immutable_fields(pair, after)
        result.risks += (risk for judge in RESOURCE_RISKS for risk in judge(pair))
        if new is not None:
            result.risks += removed_resource(pair, after, is_refused=bool(refusals))
    # Risks and images are judged by the real values, and only their words are masked.
    scrub = masker.scrub_output
    result.risks = [replace(it, message=scrub(it.message), resource=scrub(it.resource)) for it in result.risks]
    for image in changed_images(applied):
        result.images.append(
            replace(image, before=image.before and scrub(image.before), after=image.after and scrub(image.after))
        )
    masked = [pair.changed_by(masker.cover) for pair in pairs]
    renames, ignored = renames_in(masked), ignored_fields(masked, after or {}, ignoring)
    result.charts = charts_in_labels(masked)
    for pair in masked:
        shown, hidden = hide_noise(pair, name, rules)
        result.hidden += hidden
        if change := describe(shown, unstable.get(pair.label, set()), renames):
            change.ignored = ignored.get(pair.label, [])
            result.resources.append(change)
    return result


def describe(
    pair: Pair, unstable: set[str] | None = None, renames: Renames = (), *, knows_secrets: bool = False
) -> ResourceChange | None:
    """The change to one concealed resource, if there is any.

    Inline values may become secrets of apps that were not rendered. So a resource that has any is given whole only
    with `knows_secrets`.
    """
    if same_data(pair.old, pair.new):
        return None
    change: Change = "added" if pair.old is None else "removed" if pair.new is None else "modified"
    marked = sorted(_fields(pair) & unstable) if unstable else []
    # Lines near a change in a set belong to apps that were not rendered, whose secrets are not known.
    context = 0 if pair.id.kind == "ApplicationSet" else CONTEXT_LINES
    notice = "@@ a duplicate, which a later one overrides @@\n" if pair.is_overridden else ""
    diff, rest = diff_and_rest(pair.old, pair.new, marked, context)
    is_whole = context and (knows_secrets or not any(any(inline_values(it or {})) for it in (pair.old, pair.new)))
    return ResourceChange(
        group=pair.id.group,
        kind=pair.id.kind,
        namespace=pair.id.namespace,
        name=pair.id.name,
        change=change,
        diff=notice + diff,
        unstable=marked,
        brief=None if notice else brief_of(pair, diff, marked, renames, context),
        context=rest if is_whole else [],
    )


def _is_rendered_leaf(side: Side | None) -> bool:
    return side is not None and side.objects is not None and not any(map(holds_inline_values, side.objects))


def _namespace(side: Side | None) -> str:
    return str(dig(side and side.application, "spec", "destination", "namespace") or "")


def _pairs(
    old: Side | None, new: Side | None, masker: DiffMasker, namespaces: Namespaces, is_cluster_scoped: Scope
) -> tuple[list[Pair], dict[str, set[str]]]:
    """All resources, unmasked, and by resource the fields that differ between two renders of one side."""
    before, after = ((side.objects or []) if side else [] for side in (old, new))

    def differing(left: list[Object], right: list[Object]) -> list[Pair]:
        return [pair for pair in pair_objects(left, right) if not same_data(pair.old, pair.new)]

    unstable: dict[str, set[str]] = {}
    for side in (old, new):
        if side and side.objects is not None and side.again is not None:
            for pair in (pair.changed_by(masker.cover) for pair in differing(side.again, side.objects)):
                unstable.setdefault(pair.label, set()).update(_fields(pair))
    return pair_objects(before, after, namespaces, is_cluster_scoped), unstable


def _fields(pair: Pair) -> set[str]:
    return {format_path(path) or "whole resource" for path, _, _ in changed_fields(pair.old, pair.new)}
