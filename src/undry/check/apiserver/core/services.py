"""Services."""

from functools import partial

from undry.check.apiserver.checks import (
    all_of,
    at_most_items,
    between,
    by_version,
    each,
    even_if_empty,
    no_repeats,
    one_of,
    repeated,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import (
    CIDR,
    DNS_LABEL,
    QUALIFIED_NAME,
    SUBDOMAIN,
    parse_address,
    port_or_name,
)
from undry.check.apiserver.labels import LABELS

_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_OPTIONAL_PORT = between(1, 65535, or_zero=True)


def _type(spec: Field) -> str:
    return spec["type"].text or "ClusterIP"


def _is_headless(spec: Field) -> bool:
    return spec["clusterIP"].text == "None"


def _has_ports(spec: Field) -> Refusals:
    if not spec["ports"] and not _is_headless(spec) and _type(spec) != "ExternalName":
        yield spec["ports"].refuse("is required, unless the Service is headless or an ExternalName")


def _several_ports_have_names(ports: Field) -> Refusals:
    for port in ports if len(ports) > 1 else ():
        if not port["name"]:
            yield port["name"].refuse("is required when the Service has several ports")


def _port_numbers_differ(ports: Field) -> Refusals:
    def number(key: str, port: Field) -> tuple[int, str] | None:
        return (port[key].number, port["protocol"].text or "TCP") if port[key].number else None

    for key in ("port", "nodePort"):
        yield from repeated(ports, f"the {key} and protocol of an earlier port", partial(number, key))


def _target_port(port: Field) -> Refusals:
    if port:
        yield from port_or_name(port)


def _fields_fit_the_type(spec: Field) -> Refusals:
    kind = _type(spec)
    wrong = [port["nodePort"] for port in spec["ports"] if port["nodePort"] and kind == "ClusterIP"]
    if kind != "LoadBalancer":
        wrong += [spec[key] for key in spec.set_among(("loadBalancerClass", "allocateLoadBalancerNodePorts"))]
        wrong += filter(None, [spec["loadBalancerSourceRanges"]])
    if kind == "ExternalName":
        wrong += filter(None, (spec[key] for key in ("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")))
    elif kind == "ClusterIP" and not spec["externalIPs"]:
        wrong += filter(None, [spec["externalTrafficPolicy"]])
    yield from (field.refuse(f"must not be set in a Service of type {kind}") for field in wrong)
    if kind in ("NodePort", "LoadBalancer") and _is_headless(spec):
        yield spec["clusterIP"].refuse(f"cannot be None in a Service of type {kind}")


def _external_name_is_a_host(spec: Field) -> Refusals:
    name = spec["externalName"]
    if _type(spec) == "ExternalName":
        yield from required(SUBDOMAIN)(name.holding(name.text.removesuffix(".")))
        if spec["externalTrafficPolicy"]:
            yield spec["externalTrafficPolicy"].refuse("must not be set in a Service of type ExternalName")


def _health_check_is_for_local_traffic(spec: Field) -> Refusals:
    if spec["healthCheckNodePort"] and (_type(spec), spec["externalTrafficPolicy"].text) != ("LoadBalancer", "Local"):
        yield spec["healthCheckNodePort"].refuse("needs type: LoadBalancer and externalTrafficPolicy: Local")


def _cluster_ips_start_with_the_cluster_ip(spec: Field) -> Refusals:
    if spec["clusterIPs"] and spec["clusterIPs"].texts[:1] != [spec["clusterIP"].text]:
        yield spec["clusterIPs"].refuse("must start with clusterIP")


def _single_stack_has_one_family(spec: Field) -> Refusals:
    if spec["ipFamilyPolicy"].text == "SingleStack":
        for key in ("ipFamilies", "clusterIPs"):
            if len(spec[key]) > 1:
                yield spec[key].refuse("must have one item with ipFamilyPolicy: SingleStack")


def _affinity_timeout(spec: Field) -> Refusals:
    """The server drops the configuration of an affinity that is off."""
    if spec["sessionAffinity"].text == "ClientIP":
        yield from between(1, 86400)(spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"])


def _source_range(network: Field) -> Refusals:
    yield from CIDR(network.holding(network.text.strip()))


def _source_ranges_annotation(service: Field) -> Refusals:
    ranges = service["metadata"]["annotations"][_SOURCE_RANGES]
    if ranges.is_set and not service["spec"]["loadBalancerSourceRanges"]:
        if _type(service["spec"]) != "LoadBalancer":
            yield ranges.refuse("needs type: LoadBalancer")
        for network in ranges.text.split(",") if ranges.text.strip() else ():
            yield from _source_range(ranges.holding(network))


def _is_routable(text: str) -> bool:
    address = parse_address(text)
    return address is not None and not (address.is_unspecified or address.is_loopback or address.is_link_local)


_CLUSTER_IP = text_that(lambda text: text == "None" or parse_address(text), "must be an IP address or None")
_TRAFFIC_POLICY = one_of("Cluster", "Local")
_PORT = struct(
    {
        "name": DNS_LABEL,
        "targetPort": _target_port,
        "nodePort": _OPTIONAL_PORT,
        "appProtocol": even_if_empty(QUALIFIED_NAME),
    }
)
_DISTRIBUTION = by_version(
    33, before=one_of("PreferClose"), since=one_of("PreferClose", "PreferSameZone", "PreferSameNode")
)
_SPEC = struct(
    {
        "ports": all_of(each(_PORT), unique("name"), _several_ports_have_names, _port_numbers_differ),
        "selector": LABELS,
        "clusterIP": _CLUSTER_IP,
        "clusterIPs": all_of(at_most_items(2), each(_CLUSTER_IP), no_repeats),
        "externalIPs": each(text_that(_is_routable, "must be an IP address that is not loopback, link-local or zero")),
        "ipFamilies": all_of(each(one_of("IPv4", "IPv6")), no_repeats),
        "ipFamilyPolicy": even_if_empty(one_of("SingleStack", "PreferDualStack", "RequireDualStack")),
        "sessionAffinity": one_of("ClientIP", "None"),
        "externalTrafficPolicy": _TRAFFIC_POLICY,
        "internalTrafficPolicy": even_if_empty(_TRAFFIC_POLICY),
        "trafficDistribution": even_if_empty(_DISTRIBUTION),
        "healthCheckNodePort": _OPTIONAL_PORT,
        "loadBalancerClass": even_if_empty(QUALIFIED_NAME),
        "loadBalancerSourceRanges": each(_source_range),
    },
    _has_ports,
    _fields_fit_the_type,
    _external_name_is_a_host,
    _health_check_is_for_local_traffic,
    _cluster_ips_start_with_the_cluster_ip,
    _single_stack_has_one_family,
    _affinity_timeout,
)
SERVICE = struct({"spec": required(_SPEC)}, _source_ranges_annotation)
