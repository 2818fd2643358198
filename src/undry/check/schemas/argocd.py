"""The schemas of Application, ApplicationSet and AppProject, from the table that tools/argocd-schemas writes."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec

from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Dialect
from undry.model.argocd_versions import SERIES, ArgocdVersion
from undry.model.objects import Object
from undry.model.typed import FieldPath

KINDS = ("Application", "ApplicationSet", "AppProject")
SERVED = "v1alpha1"


def argocd_schema(kind: str, version: ArgocdVersion) -> Schema:
    return _schema(_table()["releases"][version.series][kind])


def first_release_with(obj: Object, path: FieldPath, version: ArgocdVersion) -> str:
    """The first version after `version` that knows the field, or nothing."""
    for later in (known for known in SERIES.values() if known[:2] > version[:2]):
        if all(violation.path != path for violation in argocd_schema(obj["kind"], later).violations(obj)):
            return later.series
    return ""


@cache
def _schema(name: str) -> Schema:
    types = _table()["types"]
    return Schema(types[name], Dialect.CRD, types)


@cache
def _table() -> Any:
    return msgspec.json.decode(files("undry.check.schemas").joinpath("argocd.json").read_bytes())
