"""Ingresses, their classes and network policies."""

import re

from undry.check.apiserver.checks import (
    all_of,
    at_most_items,
    by_version,
    each,
    even_if_empty,
    exactly_one,
    one_of,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import (
    CIDR,
    DNS_1035_LABEL,
    DNS_LABEL,
    DOMAIN_PREFIXED_PATH,
    PATH_SEGMENT,
    PORT,
    PORT_NAME,
    SUBDOMAIN,
    is_subdomain,
    parse_address,
    parse_network,
    port_or_name,
)
from undry.check.apiserver.labels import SELECTOR

_ODD_SEGMENT = re.compile(r"//|/\.\.?(?:/|$)|%2[fF]")
_CLASS_ANNOTATION = "kubernetes.io/ingress.class"


def _port_by_name_or_number(service: Field) -> Refusals:
    port = service["port"]
    if bool(port["name"]) == bool(port["number"]):
        yield port.refuse("needs either name or number")
    elif port["name"]:
        yield from PORT_NAME(port["name"])
    else:
        yield from PORT(port["number"])


def _path_fits_its_type(entry: Field) -> Refusals:
    path, is_literal = entry["path"], entry["pathType"].text in ("Exact", "Prefix")
    if (path or is_literal) and not path.text.startswith("/"):
        yield path.refuse("must start with /")
    elif is_literal and _ODD_SEGMENT.search(path.text):
        yield path.refuse("must not have an empty, . or .. segment, or an encoded slash")


def _routes_somewhere(spec: Field) -> Refusals:
    if not spec["rules"] and not spec["defaultBackend"].is_set:
        yield spec.refuse("needs rules or a defaultBackend")


def _one_class(ingress: Field) -> Refusals:
    annotation, name = ingress["metadata"]["annotations"][_CLASS_ANNOTATION], ingress["spec"]["ingressClassName"]
    if annotation.is_set and name.is_set and annotation.text != name.text:
        yield annotation.refuse("differs from spec.ingressClassName", "remove the annotation")


_HOST = text_that(
    lambda host: len(host) <= 253 and is_subdomain(host.removeprefix("*.")),
    "must be a lower-case host name, which may start with *.",
)
_REFERENCE = {"apiGroup": even_if_empty(SUBDOMAIN), "kind": required(PATH_SEGMENT), "name": required(PATH_SEGMENT)}
_SERVICE_NAME = required(by_version(36, before=DNS_1035_LABEL, since=DNS_LABEL))
_BACKEND = struct(
    {"service": struct({"name": _SERVICE_NAME}, _port_by_name_or_number), "resource": struct(_REFERENCE)},
    exactly_one("service", "resource"),
)
_PATH = struct({"backend": required(_BACKEND)}, _path_fits_its_type)
_RULE = struct(
    {
        "host": all_of(_HOST, text_that(lambda host: not parse_address(host), "must be a name, not an IP address")),
        "http": struct({"paths": required(each(_PATH))}),
    }
)
_INGRESS_SPEC = {
    "ingressClassName": even_if_empty(SUBDOMAIN),
    "defaultBackend": _BACKEND,
    "rules": each(_RULE),
    "tls": each(struct({"hosts": each(required(_HOST)), "secretName": SUBDOMAIN})),
}
INGRESS = struct({"spec": required(struct(_INGRESS_SPEC, _routes_somewhere))}, _one_class)


def _namespace_fits_the_scope(parameters: Field) -> Refusals:
    namespace, is_namespaced = parameters["namespace"], parameters["scope"].text == "Namespace"
    if namespace.is_set != is_namespaced:
        yield namespace.refuse("is required with the scope Namespace, and not allowed otherwise")


_PARAMETERS = struct(
    {**_REFERENCE, "scope": even_if_empty(one_of("Cluster", "Namespace")), "namespace": even_if_empty(DNS_LABEL)},
    _namespace_fits_the_scope,
)
INGRESS_CLASS = struct(
    {"spec": required(struct({"controller": required(DOMAIN_PREFIXED_PATH), "parameters": _PARAMETERS}))}
)


def _port_range_ascends(entry: Field) -> Refusals:
    start, end = entry["port"], entry["endPort"]
    if end.is_set and type(start.value) is not int:
        yield end.refuse("needs a port that is a number")
    elif end.is_set and end.number < start.number:
        yield end.refuse("must be at least port")


def _exceptions_lie_inside(block: Field) -> Refusals:
    outer = parse_network(block["cidr"].text)
    for exception in block["except"]:
        inner = parse_network(exception.text)
        if outer and inner and (inner.network_address not in outer or inner.prefixlen <= outer.prefixlen):
            yield exception.refuse("must be a smaller network inside cidr")


def _peer_is_pods_or_addresses(peer: Field) -> Refusals:
    selectors = peer.set_among(("podSelector", "namespaceSelector"))
    if peer["ipBlock"].is_set and selectors:
        yield peer["ipBlock"].refuse(f"cannot be set together with {selectors[0]}", "make it an item of its own")
    elif not peer["ipBlock"].is_set and not selectors:
        yield peer.refuse("needs podSelector, namespaceSelector or ipBlock")


_POLICY_PORT = {
    "protocol": even_if_empty(one_of("TCP", "UDP", "SCTP")),
    "port": even_if_empty(port_or_name),
    "endPort": PORT,
}
_PORTS = each(struct(_POLICY_PORT, _port_range_ascends))
_BLOCK = struct({"cidr": required(CIDR), "except": each(CIDR)}, _exceptions_lie_inside)
_PEERS = each(
    struct({"podSelector": SELECTOR, "namespaceSelector": SELECTOR, "ipBlock": _BLOCK}, _peer_is_pods_or_addresses)
)
_POLICY_SPEC = {
    "podSelector": SELECTOR,
    "ingress": each(struct({"ports": _PORTS, "from": _PEERS})),
    "egress": each(struct({"ports": _PORTS, "to": _PEERS})),
    "policyTypes": all_of(at_most_items(2), each(one_of("Ingress", "Egress"))),
}
NETWORK_POLICY = struct({"spec": struct(_POLICY_SPEC)})
