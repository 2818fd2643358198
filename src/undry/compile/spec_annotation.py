"""`undry.dev/spec`: our fields in an annotation, for a cluster whose CRDs would reject them in `spec`."""

from typing import Any

from undry.golang.yaml.reader import YamlError, load
from undry.model.fields import format_path
from undry.model.lock import exact_yaml
from undry.model.objects import Object, dig, merge_patch, strings_at, with_metadata
from undry.model.problems import Origin, did_you_mean
from undry.model.resources.additions import is_dynamic
from undry.model.resources.project import ADDED_FIELDS, SPEC_ANNOTATION, parse_project, without_additions
from undry.model.typed import FieldError, FieldPath

PLACE = ("metadata", "annotations", SPEC_ANNOTATION)
_OURS, _ENTRIES = "ours", "entries"
_SOURCE = {
    "substitute": _OURS,
    "helm": {"valuesRef": _OURS, "dynamicParameters": _OURS, "parameters": _ENTRIES},
    "kustomize": {"substitute": _OURS},
    "directory": {"substitute": _OURS, "jsonnet": {"extVars": _ENTRIES, "tlas": _ENTRIES}},
    "plugin": {"env": _ENTRIES, "parameters": _ENTRIES},
}
_SPEC = {"dynamicParameters": _OURS, "source": _SOURCE, "sources": [_SOURCE], "sourceHydrator": {"drySource": _SOURCE}}


def with_annotated_fields(application: Object) -> Object:
    """The Application as it would be written in git."""
    text = dig(application, *PLACE)
    if not isinstance(text, str):
        return application
    try:
        patch = load(text) or {}
    except YamlError as error:
        raise FieldError(f"{SPEC_ANNOTATION}: {error.message}", PLACE, hint="correct the YAML") from None
    others = {key: value for key, value in application["metadata"]["annotations"].items() if key != SPEC_ANNOTATION}
    spec = _patched(application.get("spec"), patch, _SPEC, ())
    return with_metadata({**application, "spec": spec}, annotations=others or None)


def _patched(target: Any, patch: Any, shape: Any, path: FieldPath) -> Any:
    """A merge patch would replace a list, whose stock entries the annotation may not repeat. So lists merge too."""

    def refusal(complaint: str, hint: str) -> FieldError:
        return FieldError(f"{SPEC_ANNOTATION}: {format_path(path) or 'it'} {complaint}", PLACE, hint=hint)

    if shape == _OURS:
        return merge_patch(target, patch)
    if shape == _ENTRIES:
        if not isinstance(patch, list) or not all(map(is_dynamic, patch)):
            raise refusal("may list only entries with `type: dynamic`", "Argo CD's own go in `spec`")
        names = [entry.get("name") for entry in patch]
        return [it for it in (target if isinstance(target, list) else ()) if dig(it, "name") not in names] + patch
    if target is None and (shape is _SOURCE or len(path) == 1):
        raise refusal("is not in the Application's spec", "patch the source that it has")
    if isinstance(shape, list):
        if not (isinstance(patch, list) and isinstance(target, list)) or len(patch) > len(target):
            raise refusal("must be a list, no longer than the spec's", "write {} for a source that it passes over")
        patched = [_patched(target[index], item or {}, shape[0], (*path, index)) for index, item in enumerate(patch)]
        return patched + target[len(patch) :]
    if not isinstance(patch, dict):
        raise refusal("must be a map", f"its keys are {', '.join(shape)}")
    merged = dict(target) if isinstance(target, dict) else {}
    for key, item in patch.items():
        if key not in shape:
            hint = did_you_mean(key, shape) or "Argo CD's own fields go in `spec`"
            raise refusal(f"may hold only undry's fields, not {key!r}", hint)
        merged[key] = _patched(merged.get(key), item, shape[key], (*path, key))
    return merged


def stock_project(project: Object, at: Origin | None) -> Object:
    """With our fields in the annotation, where the controller and the plugin look for them."""
    spec = project.get("spec")
    if not isinstance(spec, dict) or spec.keys().isdisjoint(ADDED_FIELDS):
        return project
    parse_project(project, at)
    annotations = strings_at(project, "metadata", "annotations")
    ours = {key: spec[key] for key in ADDED_FIELDS if key in spec}
    text = exact_yaml(merge_patch(ours, load(annotations.get(SPEC_ANNOTATION, "")) or {}))
    return with_metadata(without_additions(project), annotations=annotations | {SPEC_ANNOTATION: text})
