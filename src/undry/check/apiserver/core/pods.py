"""Pods and their templates, with the rules that relate containers to each other and to the pod."""

from collections.abc import Collection

from undry.check.apiserver.checks import (
    all_of,
    at_most_items,
    between,
    by_version,
    each,
    even_if_empty,
    exactly_one,
    forbidden,
    one_of,
    repeated,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.core import security
from undry.check.apiserver.core.containers import CONTAINER, INIT_CONTAINER
from undry.check.apiserver.core.members import all_containers
from undry.check.apiserver.core.probes import sleeps_within_grace_period
from undry.check.apiserver.core.resources import AMOUNTS
from undry.check.apiserver.core.scheduling import AFFINITY, SPREAD_CONSTRAINTS, TOLERATIONS
from undry.check.apiserver.core.volumes import VOLUMES
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_LABEL, IP_ADDRESS, QUALIFIED_NAME, SUBDOMAIN, is_subdomain
from undry.check.apiserver.labels import LABELS
from undry.model.problems import did_you_mean


def _container_names_differ(pod: Field) -> Refusals:
    return repeated((container["name"] for container in all_containers(pod)), "the name of another container")


def mounts_name_volumes(pod: Field, claims: Collection[str] = ()) -> Refusals:
    """`claims` are the volumes that a StatefulSet adds."""
    volumes = {volume["name"].text: volume for volume in pod["volumes"]}
    for container in all_containers(pod):
        for use in (*container["volumeMounts"], *container["volumeDevices"]):
            name = use["name"].text
            if not name or name in claims:
                continue
            if name not in volumes:
                hint = did_you_mean(name, [*volumes, *claims]) or "add it to the pod's volumes"
                yield use["name"].refuse(f"the pod has no volume {name!r}", hint)
            elif use["devicePath"] and not volumes[name].set_among(("persistentVolumeClaim", "ephemeral")):
                yield use["name"].refuse("must name a claim, since only those can be block devices")


def _claims_name_the_pods(pod: Field) -> Refusals:
    for container in all_containers(pod):
        for claim in container["resources"]["claims"]:
            if all(known["name"].text != claim["name"].text for known in pod["resourceClaims"]):
                yield claim["name"].refuse("names none of the pod's resourceClaims")


def _host_ports_differ(pod: Field) -> Refusals:
    def host_port(port: Field) -> tuple[int, str, str] | None:
        number = port["hostPort"].number
        return (number, port["protocol"].text or "TCP", port["hostIP"].text) if number else None

    # Init containers run one at a time.
    for group in (list(pod["containers"]), *([container] for container in pod["initContainers"])):
        ports = (port for container in group for port in container["ports"])
        yield from repeated(ports, "the hostPort of an earlier port", host_port)


def _host_network_keeps_ports(pod: Field) -> Refusals:
    for container in pod["containers"] if pod["hostNetwork"] else ():
        for port in container["ports"]:
            if port["hostPort"].number not in (0, port["containerPort"].number):
                yield port["hostPort"].refuse("must equal containerPort when hostNetwork is true")


def _own_dns_names_a_server(pod: Field) -> Refusals:
    if pod["dnsPolicy"].text == "None" and not pod["dnsConfig"]["nameservers"]:
        yield pod["dnsConfig"]["nameservers"].refuse("is required with dnsPolicy: None")


def _images_have_no_outer_spaces(pod: Field) -> Refusals:
    for container in all_containers(pod):
        if container["image"].text != container["image"].text.strip():
            yield container["image"].refuse("must not start or end with a space")


def _old_account_field(pod: Field) -> Refusals:
    if not pod["serviceAccountName"] and pod["serviceAccount"]:
        yield from SUBDOMAIN(pod["serviceAccount"])


def _finished_pods_are_not_resized(pod: Field) -> Refusals:
    for container in all_containers(pod) if pod["restartPolicy"].text == "Never" else ():
        for policy in container["resizePolicy"]:
            if policy["restartPolicy"].text == "RestartContainer":
                yield policy["restartPolicy"].refuse("must be NotRequired when the pod's restartPolicy is Never")


_SEARCH_DOMAIN = by_version(
    33,
    before=text_that(lambda name: is_subdomain(name.removesuffix(".")), "must be a domain"),
    since=text_that(
        lambda name: name == "." or is_subdomain(name.removesuffix(".").replace("_", "x")), "must be a domain"
    ),
)
_DNS_CONFIG = struct(
    {
        "nameservers": all_of(at_most_items(3), each(IP_ADDRESS)),
        "searches": all_of(at_most_items(32), each(_SEARCH_DOMAIN)),
        "options": each(struct({"name": required()})),
    }
)
_RESOURCE_CLAIM = struct(
    {
        "name": required(DNS_LABEL),
        "resourceClaimName": even_if_empty(SUBDOMAIN),
        "resourceClaimTemplateName": even_if_empty(SUBDOMAIN),
    },
    by_version(31, since=exactly_one("resourceClaimName", "resourceClaimTemplateName")),
)
POD_SPEC = struct(
    {
        "containers": required(each(CONTAINER)),
        "initContainers": each(INIT_CONTAINER),
        "ephemeralContainers": each(forbidden("in a manifest")),
        "volumes": VOLUMES,
        "securityContext": security.POD_SECURITY,
        "affinity": AFFINITY,
        "tolerations": TOLERATIONS,
        "topologySpreadConstraints": SPREAD_CONSTRAINTS,
        "nodeSelector": LABELS,
        "dnsPolicy": one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
        "dnsConfig": _DNS_CONFIG,
        "hostAliases": each(struct({"ip": required(IP_ADDRESS), "hostnames": each(SUBDOMAIN)})),
        "hostname": DNS_LABEL,
        "subdomain": DNS_LABEL,
        "nodeName": SUBDOMAIN,
        "serviceAccountName": SUBDOMAIN,
        "priorityClassName": SUBDOMAIN,
        "runtimeClassName": even_if_empty(SUBDOMAIN),
        "preemptionPolicy": even_if_empty(one_of("PreemptLowerPriority", "Never")),
        "activeDeadlineSeconds": between(1, 2**31 - 1),
        "readinessGates": each(struct({"conditionType": required(QUALIFIED_NAME)})),
        "schedulingGates": all_of(each(struct({"name": required(QUALIFIED_NAME)})), unique("name")),
        "resourceClaims": all_of(each(_RESOURCE_CLAIM), unique("name")),
        "overhead": AMOUNTS,
        "os": struct({"name": required(one_of("linux", "windows"))}),
    },
    _container_names_differ,
    _claims_name_the_pods,
    _host_ports_differ,
    _host_network_keeps_ports,
    _own_dns_names_a_server,
    _old_account_field,
    _finished_pods_are_not_resized,
    sleeps_within_grace_period,
    security.host_namespaces_fit,
    security.unmasked_proc_needs_a_user_namespace,
    security.fields_fit_the_os,
)


def template(*rules: Check) -> Check:
    """A pod's template, whose spec must also pass `rules`."""
    return struct({"spec": required(POD_SPEC, struct({}, *rules))}, security.app_armor_annotations)


POD = template(mounts_name_volumes, _images_have_no_outer_spaces)
POD_TEMPLATE = struct({"template": required(template(mounts_name_volumes))})
