"""CustomResourceDefinitions, but for their schemas (apiextensions-apiserver's pkg/apis/apiextensions/validation)."""

import re

from undry.check.apiserver.checks import all_of, at_most_items, each, one_of, required, struct, text_that, unique
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_1035_LABEL, is_subdomain
from undry.check.apiserver.groups.structural_schemas import root_schema
from undry.check.apiserver.webhooks import CLIENT_CONFIG, REVIEW_VERSIONS

_APPROVAL = "api-approved.kubernetes.io"
_PROTECTED_GROUP = re.compile(r"(?:.*\.)?(?:k8s|kubernetes)\.io")


def _name_is_plural_and_group(crd: Field) -> Refusals:
    plural, group = crd["spec"]["names"]["plural"].text, crd["spec"]["group"].text
    if plural and group and crd["metadata"]["name"].text != f"{plural}.{group}":
        yield crd["metadata"]["name"].refuse(f"must be {plural}.{group}, from spec.names.plural and spec.group")


def _kubernetes_groups_are_approved(crd: Field) -> Refusals:
    approval = crd["metadata"]["annotations"][_APPROVAL]
    if _PROTECTED_GROUP.fullmatch(crd["spec"]["group"].text) and not re.match(r"unapproved|\w+://.", approval.text):
        yield approval.refuse("must be a URL, or start with unapproved, in a group of Kubernetes itself")


def _kind(kind: Field) -> Refusals:
    if any(DNS_1035_LABEL(kind.holding(kind.text.lower()))):
        yield kind.refuse("must be at most 63 letters, digits and inner dashes, starting with a letter")


def _list_kind_differs(names: Field) -> Refusals:
    if names["listKind"] and names["listKind"].text == names["kind"].text:
        yield names["listKind"].refuse("must differ from kind")


def _one_storage_version(versions: Field) -> Refusals:
    if sum(version["storage"].value is True for version in versions) != 1:
        yield versions.refuse("must have exactly one version with storage: true")


def _warning_is_for_a_deprecated_version(version: Field) -> Refusals:
    if version["deprecationWarning"].is_set and not version["deprecated"]:
        yield version["deprecationWarning"].refuse("needs deprecated: true")


def _selectable_fields_exist(version: Field) -> Refusals:
    for path in (selectable["jsonPath"] for selectable in version["selectableFields"]):
        node = version["schema"]["openAPIV3Schema"]
        for step in path.text.split(".")[1:]:
            node = node["properties"][step] if node["properties"] else node["additionalProperties"]
        if path.text[:1] != "." or node["type"].text not in ("string", "integer", "boolean"):
            yield path.refuse("must name a string, integer or boolean of the schema, as in .spec.colour")


def _webhook_fits_the_strategy(conversion: Field) -> Refusals:
    webhook = conversion["webhook"]
    if conversion["strategy"].text == "Webhook":
        yield from required(_WEBHOOK)(webhook)
    elif webhook["clientConfig"].is_set or webhook["conversionReviewVersions"]:
        yield webhook.refuse("needs strategy: Webhook")


def _unknown_fields_are_pruned(preserve: Field) -> Refusals:
    if preserve:
        yield preserve.refuse("cannot be true", "set x-kubernetes-preserve-unknown-fields in the schema")


def _under(*parents: str) -> Check:
    return text_that(lambda path: path.startswith(parents), f"must start with {' or '.join(parents)}")


_WEBHOOK = struct({"clientConfig": required(CLIENT_CONFIG), "conversionReviewVersions": REVIEW_VERSIONS})
_NAMES = {
    "plural": required(DNS_1035_LABEL),
    "singular": DNS_1035_LABEL,
    "kind": required(_kind),
    "listKind": _kind,
    "shortNames": each(DNS_1035_LABEL),
    "categories": each(DNS_1035_LABEL),
}
_COLUMN = {
    "name": required(),
    "type": required(one_of("boolean", "date", "integer", "number", "string")),
    "format": one_of("byte", "date", "date-time", "double", "float", "int32", "int64", "password"),
    "jsonPath": required(_under(".")),
}
_SCALE = {
    "specReplicasPath": required(_under(".spec.")),
    "statusReplicasPath": required(_under(".status.")),
    "labelSelectorPath": _under(".spec.", ".status."),
}
_VERSION = struct(
    {
        "name": required(DNS_1035_LABEL),
        "schema": required(struct({"openAPIV3Schema": required(root_schema)})),
        "additionalPrinterColumns": each(struct(_COLUMN)),
        "subresources": struct({"scale": struct(_SCALE)}),
        "selectableFields": all_of(at_most_items(8), unique("jsonPath")),
    },
    _warning_is_for_a_deprecated_version,
    _selectable_fields_exist,
)
_SPEC = {
    "group": required(text_that(lambda it: is_subdomain(it) and "." in it, "must be a lower-case domain with a dot")),
    "scope": required(one_of("Namespaced", "Cluster")),
    "names": required(struct(_NAMES, _list_kind_differs)),
    "versions": required(each(_VERSION), unique("name"), _one_storage_version),
    "conversion": struct({"strategy": required(one_of("None", "Webhook"))}, _webhook_fits_the_strategy),
    "preserveUnknownFields": _unknown_fields_are_pruned,
}
CUSTOM_RESOURCE_DEFINITION = struct(
    {"spec": required(struct(_SPEC))}, _name_is_plural_and_group, _kubernetes_groups_are_approved
)
