"""Resources and CRDs without schemaless fields, which Terraform's `kubernetes_manifest` cannot give a type."""

from collections.abc import Iterator
from typing import Any

import msgspec

from undry.compile.spec_sources import map_sources, sources_in
from undry.compile.typed_sets import compile_set
from undry.golang.json_writer import marshal
from undry.model.lock import exact_yaml
from undry.model.objects import Object, Resource, dig
from undry.model.problems import Problem
from undry.model.resources.additions import entries_at
from undry.model.resources.application import is_application, is_application_set
from undry.model.typed import FieldPath
from undry.sources.context import InstanceContext

_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_CONTAINERS = ("items", "additionalProperties")


class _NoEquivalentError(Exception):
    """A set cannot lose a schemaless field and keep its generators."""


def without_schemaless_fields(resource: Resource, context: InstanceContext) -> tuple[Object, list[Problem]]:
    """A stock resource that means the same, and warnings."""
    document = resource.value
    if is_application(document):
        return _typed_application(document), []
    if not (is_application_set(document) and isinstance(document.get("spec"), dict)):
        return document, []
    try:
        return _typed_set(document), []
    except _NoEquivalentError:
        frozen, warnings = compile_set(resource, context, _typed_application, always=True)
        return _typed_set(frozen), warnings


def _typed_application(document: Object) -> Object:
    def typed(source: Object, _: FieldPath) -> Object:
        helm = source.get("helm")
        if not isinstance(helm, dict) or "valuesObject" not in helm:
            return source
        rest = {key: value for key, value in helm.items() if key != "valuesObject"}
        values = helm["valuesObject"]
        return {**source, "helm": rest | ({"values": exact_yaml(values)} if isinstance(values, dict) else {})}

    return map_sources(document, typed)


def _typed_set(document: Object) -> Object:
    spec = document["spec"]
    # A patch would merge into `valuesObject`, and replace or hide `values`.
    if "values" in str(spec.get("templatePatch") or "") and b'"valuesObject":' in msgspec.json.encode(spec):
        raise _NoEquivalentError
    generators = [_typed_generator(entry, spec, nested=False) for entry in _generators(spec)]
    return {**document, "spec": _with_typed_template(spec) | {"generators": generators}}


def _generators(holder: Object) -> list[Any]:
    return [entry for _, entry in entries_at(holder.get("generators"), ("spec", "generators"))]


def _with_typed_template(holder: Object) -> Object:
    template = holder.get("template")
    if not isinstance(template, dict) or (typed := _typed_application(template)) is template:
        return holder
    # Parameters fill each string of `valuesObject` by itself, but would be pasted into the YAML of `values`.
    if any(b"{{" in msgspec.json.encode(values) for values in _values_objects(template)):
        raise _NoEquivalentError
    return {**holder, "template": typed}


def _values_objects(template: Object) -> Iterator[Any]:
    return (dig(source, "helm", "valuesObject") for _, source in sources_in(template))


def _typed_generator(entry: Any, spec: Object, *, nested: bool) -> Any:
    if not isinstance(entry, dict):
        return entry
    typed = dict(entry)
    for kind, body in entry.items():
        if not isinstance(body, dict):
            continue
        # Templates merge field by field, and `values` does not rank as `valuesObject` does.
        has_own_values = any(values is not None for values in _values_objects(body.get("template") or {}))
        if has_own_values or (nested and kind in ("matrix", "merge")) or dig(body, "input", "parameters"):
            raise _NoEquivalentError
        if dig(body, "template", "spec") and any(_values_objects(spec.get("template") or {})):
            raise _NoEquivalentError
        if kind in ("matrix", "merge"):
            children = [_typed_generator(child, spec, nested=True) for child in _generators(body)]
            typed[kind] = {**body, "generators": children}
        elif kind == "list":
            typed[kind] = _typed_list(body, spec.get("goTemplate") is True, nested)
    return typed


def _typed_list(body: Object, go_template: bool, nested: bool) -> Object:
    elements, rest = body.get("elements"), {key: value for key, value in body.items() if key != "elements"}
    if not elements:
        return rest
    if not isinstance(elements, list):
        raise _NoEquivalentError
    text = marshal(elements, escape_html=False)
    is_flat = all(isinstance(it, dict) and all(isinstance(value, str) for value in it.values()) for it in elements)
    if body.get("elementsYaml") or (nested and "{{" in text) or not (go_template or is_flat):
        raise _NoEquivalentError
    return rest | {"elementsYaml": exact_yaml(elements)}


def typed_crd(crd: Object) -> tuple[Object, set[str]]:
    """The CRD without its schemaless fields, and their names."""
    dropped: set[str] = set()

    def typed(version: Any) -> Any:
        schema = dig(version, "schema", "openAPIV3Schema")
        return {**version, "schema": {"openAPIV3Schema": _pruned(schema, "", dropped)}} if schema else version

    versions = dig(crd, "spec", "versions")
    if not isinstance(versions, list):
        return crd, dropped
    return {**crd, "spec": {**crd["spec"], "versions": [typed(version) for version in versions]}}, dropped


def _pruned(schema: Any, name: str, dropped: set[str]) -> Any:
    if not isinstance(schema, dict):
        return schema
    pruned = {key: _pruned(it, name, dropped) if key in _CONTAINERS else it for key, it in schema.items()}
    if isinstance(properties := schema.get("properties"), dict):
        gone = {key for key, it in properties.items() if _is_schemaless(it)}
        dropped.update(f"{name}.{key}".lstrip(".") for key in gone)
        pruned["properties"] = {key: _pruned(it, key, dropped) for key, it in properties.items() if key not in gone}
        if required := [key for key in pruned.pop("required", None) or () if key not in gone]:
            pruned["required"] = required
    return pruned


def _is_schemaless(schema: Any) -> bool:
    return isinstance(schema, dict) and bool(
        schema.get(_PRESERVE) or any(_is_schemaless(schema.get(it)) for it in _CONTAINERS)
    )
