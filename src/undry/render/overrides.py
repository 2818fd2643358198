"""`.argocd-source.yaml` and `.argocd-source-<app>.yaml` (`mergeSourceParameters`)."""

from typing import Any

import msgspec

from undry.golang.yaml.reader import YamlError, load
from undry.model.fields import format_path
from undry.model.objects import merge_patch
from undry.model.problems import InputError
from undry.model.resources.later_fields import without_later_fields
from undry.model.resources.source import Source
from undry.model.typed import FieldError, convert, unknown_fields
from undry.render.plan import Request
from undry.sources.tree import join

_FIXED = ("repoURL", "path", "chart", "targetRevision")


def override_files(request: Request) -> list[str]:
    """Those that exist. The later one wins."""
    names = (".argocd-source.yaml", f".argocd-source-{request.app_name}.yaml")
    return [join(request.folder, name) for name in names if name in request.snapshot.tree.children(request.folder)]


def overridden(request: Request) -> Source:
    source = request.source
    for path in override_files(request):
        if (text := request.snapshot.tree.read(path)) is not None:
            source = _patched(request, source, path, text)
    return source


def _patched(request: Request, source: Source, path: str, text: bytes) -> Source:
    try:
        patch = load(text, request.context.services.yaml_limits)
    except YamlError as error:
        at = request.origin(path, error.line)
        raise InputError(f"{path} is not valid YAML: {error.message}", at=at, hint="correct it") from None
    if patch is None:
        raise InputError(f"{path} is empty, which Argo CD refuses", at=request.origin(path), hint="delete the file")
    if not isinstance(patch, dict):
        raise InputError(f"{path} is not a map", at=request.origin(path), hint="give it fields of a source")
    for unknown, suggestion in unknown_fields(patch, Source):
        request.warn(f"{path}: the unknown field {format_path(unknown)} is ignored", suggestion)
    patch, later = without_later_fields(patch, request.context.argocd_version, ("source",))
    request.warnings += (it.problem.reworded(f"{path}: {it.problem.message}") for it in later)
    old = msgspec.json.decode(msgspec.json.encode(source))
    merged = _decoded_over(old, merge_patch(old, {key: value for key, value in patch.items() if key not in _FIXED}))
    try:
        return convert(merged, Source)
    except FieldError as error:
        raise InputError(f"{path}: {error.problem.message}", at=request.origin(path), hint=error.problem.hint) from None


def _decoded_over(old: Any, new: Any) -> Any:
    """Go decodes the patched JSON into the old struct, so what the patch removed stays, also inside list items."""
    if isinstance(old, dict) and isinstance(new, dict):
        raw = ("valuesObject",)
        return old | {key: item if key in raw else _decoded_over(old.get(key), item) for key, item in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return [_decoded_over(old[index] if index < len(old) else None, item) for index, item in enumerate(new)]
    return old if new is None else new
