"""The schemas that a CustomResourceDefinition may have (apiextensions-apiserver's pkg/apiserver/schema)."""

import re
from typing import Any

from undry.check.apiserver.cel.syntax import expression
from undry.check.apiserver.checks import each, even_if_empty, forbidden, no_repeats, one_of, required, struct, text_that
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.schemas.schema import Schema
from undry.check.schemas.structure import Dialect
from undry.check.schemas.translate import go_pattern
from undry.model.fields import format_path

_PRESERVE = "x-kubernetes-preserve-unknown-fields"
_INT_OR_STRING = "x-kubernetes-int-or-string"
_EMBEDDED = "x-kubernetes-embedded-resource"
_LIST_TYPE = "x-kubernetes-list-type"
_LIST_KEYS = "x-kubernetes-list-map-keys"
_MAP_TYPE = "x-kubernetes-map-type"
_RULES = "x-kubernetes-validations"
_UNSUPPORTED = ("$ref", "id", "definitions", "dependencies", "patternProperties", "additionalItems")
# What only the schema's main tree may say, and not a branch of allOf, anyOf, oneOf or not.
_STRUCTURE = ("type", "description", "title", "nullable", "default", _PRESERVE, _EMBEDDED, _LIST_TYPE, _MAP_TYPE)
_TYPES = ("array", "boolean", "integer", "number", "object", "string")
_PLAIN_KEYWORDS = {"type", "description", "format", "properties", "required", "items", "enum", "minimum", "maximum"}
_INT_OR_STRING_FORMS = [{"type": "integer"}, {"type": "string"}]
_LITERAL = re.compile(r'"(?:\\.|[^"\\])*"|' r"'(?:\\.|[^'\\])*'")
_OWN_FIELD = re.compile(r"(?<![\w.])(?:self|oldSelf)\.([A-Za-z]\w*)\b(?!\s*\()")


def root_schema(root: Field) -> Refusals:
    if root["type"].text not in ("", "object"):
        yield root["type"].refuse("must be object at the root")
    if root["nullable"]:
        yield root["nullable"].refuse("cannot be true at the root")
    if root["additionalProperties"].is_set:
        yield root["additionalProperties"].refuse("must not be set at the root")
    metadata = root["properties"]["metadata"]
    extra = [value for key, value in metadata.entries() if value and key not in ("type", "properties", "default")]
    extra += [value for key, value in metadata["properties"].entries() if key not in ("name", "generateName")]
    yield from (it.refuse("must not be set: a CRD may restrict only name and generateName") for it in extra)
    yield from _resource_fields_keep_their_types(root)
    pending = [root] if type(root.value) is dict else []
    while pending:
        node = pending.pop()
        if not _is_plain(node.value):
            yield from _NODE(node)
        for key in node.set_among(("properties", "items", "additionalProperties")):
            children = (child for _, child in node[key].entries()) if key == "properties" else [node[key]]
            pending += [child for child in children if type(child.value) is dict]


def _is_plain(node: dict[str, Any]) -> bool:
    """Whether no rule can object. A large CRD has thousands of nodes, and nearly all are like this."""
    kind = node.get("type")
    has_items = type(node.get("items")) is dict
    return node.keys() <= _PLAIN_KEYWORDS and kind in _TYPES and has_items == (kind == "array") == ("items" in node)


def _has_a_type(node: Field) -> Refusals:
    if node[_INT_OR_STRING]:
        for key in (_PRESERVE, _EMBEDDED):
            if node[key]:
                yield node[key].refuse(f"cannot be true together with {_INT_OR_STRING}")
    elif not node["type"] and not node[_PRESERVE]:
        yield node["type"].refuse(f"is required, unless {_PRESERVE} or {_INT_OR_STRING} is true")
    if node["type"].text == "array" and not node["items"].is_set:
        yield node["items"].refuse("is required for an array")
    if type(node["items"].value) is list:
        yield node["items"].refuse("must be one schema, not a list")


def _fields_or_entries(node: Field) -> Refusals:
    if node["properties"] and node["additionalProperties"].value not in (None, True):
        yield node["additionalProperties"].refuse("cannot be set together with properties")


def _resource_fields_keep_their_types(node: Field) -> Refusals:
    for key, wanted in (("apiVersion", "string"), ("kind", "string"), ("metadata", "object")):
        if (field := node["properties"][key]).is_set and field["type"].text != wanted:
            yield field["type"].refuse(f"must be {wanted}")


def _embedded_resource_is_an_object(node: Field) -> Refusals:
    if node[_EMBEDDED]:
        if node["type"].text != "object" or not (node["properties"] or node[_PRESERVE]):
            yield node[_EMBEDDED].refuse(f"needs type: object, with properties or {_PRESERVE}")
        yield from _resource_fields_keep_their_types(node)


def _merge_keys_fit(node: Field) -> Refusals:
    for marker, wanted in ((_LIST_TYPE, "array"), (_MAP_TYPE, "object")):
        if node[marker].is_set and node["type"].text != wanted:
            yield node[marker].refuse(f"needs type: {wanted}")
    kind, items = node[_LIST_TYPE].text, node["items"]
    if kind in ("set", "map") and items["nullable"]:
        yield items["nullable"].refuse(f"cannot be true in a list of type {kind}")
    if kind == "set" and items["type"].text == "object" and items[_MAP_TYPE].text != "atomic":
        yield items[_MAP_TYPE].refuse("must be atomic in a list of type set")
    if bool(node[_LIST_KEYS]) != (kind == "map"):
        yield node[_LIST_KEYS].refuse(f"is required with {_LIST_TYPE}: map, and not allowed otherwise")
    for key in node[_LIST_KEYS] if kind == "map" else ():
        field = items["properties"][key.text]
        if items["type"].text != "object" or not field.is_set or field["type"].text in ("array", "object"):
            yield key.refuse("must name a scalar field of the items")
        elif field["nullable"] or (key.text not in items["required"].texts and not field["default"].is_set):
            yield key.refuse("must name a field that is required or has a default, and is not nullable")


def _branches_only_validate(node: Field) -> Refusals:
    pending = _branches(node)
    # The one exception, which spells out what an integer or string is.
    spelled = [it["anyOf"] for it in (node, *list(node["allOf"])[:1]) if it["anyOf"].value == _INT_OR_STRING_FORMS]
    exempt = {branch.path for forms in spelled for branch in forms}
    while pending:
        branch = pending.pop()
        for key in _STRUCTURE:
            if branch[key] and branch.path not in exempt:
                yield branch[key].refuse("must not be set inside allOf, anyOf, oneOf or not")
        pending += [*_branches(branch), *(child for _, child in branch["properties"].entries())]
        pending += filter(None, [branch["items"]])


def _branches(node: Field) -> list[Field]:
    given = node.set_among(("allOf", "anyOf", "oneOf", "not"))
    return [branch for key in given for branch in ([node[key]] if key == "not" else node[key])]


def _default_is_valid(node: Field) -> Refusals:
    default = node["default"]
    if not default.is_set or "metadata" in node.path[-3:] or node[_EMBEDDED]:
        return
    try:
        schema = Schema({"type": "object", "properties": {"default": node.value}}, Dialect.CRD, {})
    except ValueError:
        # The other rules say what is wrong with the schema.
        return
    for violation in schema.violations({"default": default.value}):
        yield default.refuse(f"does not fit its own schema: {format_path(violation.path)} {violation.message}")


def _rules_read_known_fields(node: Field) -> Refusals:
    is_resource = node.path[-1] == "openAPIV3Schema" or node[_EMBEDDED]
    if not node[_RULES] or node["type"].text != "object" or node["additionalProperties"].is_set:
        return
    known = {key for key, _ in node["properties"].entries()} | (
        {"apiVersion", "kind", "metadata"} if is_resource else set()
    )
    for rule in node[_RULES]:
        text = rule["rule"].text
        # Raw and triple-quoted strings have other escapes.
        is_plain = not re.search(r"""\br['"]|'''|\"\"\"|//""", text)
        for name in _OWN_FIELD.findall(_LITERAL.sub("", text)) if is_plain else ():
            if name not in known and "__" not in name:
                yield rule["rule"].refuse(f"reads the field {name}, which the schema does not have")


def _never(value: bool, hint: str) -> Check:
    return lambda field: [field.refuse(f"cannot be {str(value).lower()}", hint)] if field.value is value else []


_RULE = {
    "rule": required(expression),
    "messageExpression": expression,
    "message": text_that(lambda text: text.strip() and "\n" not in text.strip(), "must be one line of text"),
    "reason": even_if_empty(
        one_of("FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate")
    ),
}
_NODE = struct(
    {
        **dict.fromkeys(_UNSUPPORTED, lambda field: forbidden("in a CRD")(field) if field else ()),
        "type": one_of(*_TYPES),
        "pattern": text_that(go_pattern, "must be a regular expression that Go accepts"),
        "uniqueItems": _never(True, f"use {_LIST_TYPE}: set"),
        _PRESERVE: _never(False, "leave it out"),
        _LIST_TYPE: even_if_empty(one_of("atomic", "set", "map")),
        _MAP_TYPE: even_if_empty(one_of("atomic", "granular")),
        _LIST_KEYS: no_repeats,
        _RULES: each(struct(_RULE)),
    },
    _has_a_type,
    _fields_or_entries,
    _embedded_resource_is_an_object,
    _merge_keys_fit,
    _branches_only_validate,
    _default_is_valid,
    _rules_read_known_fields,
)
