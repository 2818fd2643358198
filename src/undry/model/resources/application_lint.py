"""Likely mistakes in an Application that Argo CD passes over in silence."""

import re

from undry.model.fields import format_path
from undry.model.objects import Object
from undry.model.resources.application import Application, Spec
from undry.model.typed import FieldError, unknown_fields

_TOP_FIELDS = {"apiVersion", "kind", "metadata", "spec", "status", "operation"}
_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?")


def likely_mistakes(document: Object, application: Application) -> list[FieldError]:
    found = [
        FieldError(f"the unknown field {format_path(path)} is ignored", path, hint=hint or "remove or move it")
        for path, hint in unknown_fields(document.get("spec"), Spec, ("spec",))
    ]
    for key in sorted(document.keys() - _TOP_FIELDS):
        found.append(FieldError(f"the unknown field {key} is ignored", (key,), hint="indent it under spec"))
    spec = application.spec
    given = [name for name in ("source_hydrator", "sources", "source") if getattr(spec, name)]
    for name in given[1:]:
        winner = "sourceHydrator" if spec.source_hydrator else "sources"
        found.append(FieldError(f"spec.{name} is ignored beside spec.{winner}", ("spec", name), hint="remove it"))
    if not is_valid_name(application.metadata.name):
        hint = "use lower-case letters, digits, '-' and '.'"
        found.append(FieldError("Kubernetes would reject this Application's name", ("metadata", "name"), hint=hint))
    return found


def is_valid_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None
