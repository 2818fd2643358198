"""A container's variables, and the references to the pod that volumes share with them."""

import re

from undry.check.apiserver.checks import by_version, each, exactly_one, listed, one_of, required, struct, text_that
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import CONFIG_KEY, QUALIFIED_NAME, SUBDOMAIN
from undry.golang.quantity import parse_quantity
from undry.model.problems import did_you_mean

_SUBSCRIPT = re.compile(r"metadata\.(labels|annotations)\['(.*)'\]", re.DOTALL)
_IDENTITY = ("metadata.name", "metadata.namespace", "metadata.uid")
_VARIABLE_PATHS = (
    *_IDENTITY,
    *("spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
)
_RESOURCE = re.compile(r"(?:limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)")
_CPU_DIVISORS = ("1m", "1")
_BYTE_DIVISORS = ("1", *(f"1{unit}" for unit in "kMGTPE"), *(f"1{unit}i" for unit in "KMGTPE"))

_NAME = by_version(
    32,
    before=text_that(
        lambda name: re.fullmatch(r"(?!\.$|\.\.)[-._a-zA-Z][-._a-zA-Z0-9]*", name),
        "must be letters, digits and -_., not starting with a digit",
    ),
    since=text_that(re.compile(r"[ -<>-~]+").fullmatch, "must be printable ASCII without ="),
)


def _field_ref(*paths: str) -> Check:
    def check_path(path: Field) -> Refusals:
        if found := _SUBSCRIPT.fullmatch(path.text):
            yield from QUALIFIED_NAME(path.holding(found[2].lower() if found[1] == "annotations" else found[2]))
        # spec.host is an old name of spec.nodeName.
        elif path.text.replace("spec.host", "spec.nodeName") not in paths:
            options = listed((*paths, "metadata.labels['KEY']", "metadata.annotations['KEY']"))
            yield path.refuse(f"must be {options}", did_you_mean(path.text, paths))

    return struct({"apiVersion": one_of("v1"), "fieldPath": required(check_path)})


def _divisor_is_a_unit(reference: Field) -> Refusals:
    divisor, found = reference["divisor"], _RESOURCE.fullmatch(reference["resource"].text)
    if found and divisor.quantity:
        units = _CPU_DIVISORS if found[1] == "cpu" else _BYTE_DIVISORS
        if divisor.quantity not in map(parse_quantity, units):
            yield divisor.refuse(f"must be {listed(units)}")


def _value_or_reference(variable: Field) -> Refusals:
    if variable["value"] and variable["valueFrom"].is_set:
        yield variable["valueFrom"].refuse("cannot be set together with value")


def _source_name(name: Field) -> Refusals:
    """The server checks it as a prefix, which may end in a dash."""
    yield from SUBDOMAIN(name.holding(re.sub(r"(?<=.)-$", "x", name.text)))


VOLUME_FIELD_REF = _field_ref(*_IDENTITY, "metadata.labels", "metadata.annotations")
RESOURCE_FIELD_REF = struct(
    {
        "resource": required(
            text_that(_RESOURCE.fullmatch, "must be limits. or requests., then cpu, memory or ephemeral-storage")
        )
    },
    _divisor_is_a_unit,
)
_KEY_REF = struct({"name": required(SUBDOMAIN), "key": required(CONFIG_KEY)})
_VALUE_FROM = struct(
    {
        "fieldRef": _field_ref(*_VARIABLE_PATHS),
        "resourceFieldRef": RESOURCE_FIELD_REF,
        "configMapKeyRef": _KEY_REF,
        "secretKeyRef": _KEY_REF,
    },
    exactly_one("fieldRef", "resourceFieldRef", "configMapKeyRef", "secretKeyRef", "fileKeyRef"),
)
_SOURCE = struct({"name": required(_source_name)})

ENV = each(struct({"name": required(_NAME), "valueFrom": _VALUE_FROM}, _value_or_reference))
ENV_FROM = each(
    struct({"prefix": _NAME, "configMapRef": _SOURCE, "secretRef": _SOURCE}, exactly_one("configMapRef", "secretRef"))
)
