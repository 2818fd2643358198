"""Where a pod may run: affinities, tolerations and spread constraints."""

from undry.check.apiserver.checks import (
    POSITIVE,
    all_of,
    between,
    by_version,
    each,
    even_if_empty,
    one_of,
    repeated,
    required,
    struct,
)
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import DNS_LABEL, LABEL_VALUE, QUALIFIED_NAME, SUBDOMAIN
from undry.check.apiserver.labels import SELECTOR, values_fit_the_operator

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_WEIGHT = required(between(1, 100))


def _one_node_name(requirement: Field) -> Refusals:
    if len(requirement["values"]) != 1:
        yield requirement["values"].refuse("must have exactly one item")


def _node_term(values: Check) -> Check:
    operators = one_of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
    by_label = {"key": required(QUALIFIED_NAME), "operator": required(operators), "values": values}
    by_field = {
        "key": required(one_of("metadata.name")),
        "operator": required(one_of("In", "NotIn")),
        "values": each(SUBDOMAIN),
    }
    return struct(
        {
            "matchExpressions": each(struct(by_label, values_fit_the_operator)),
            "matchFields": each(struct(by_field, _one_node_name)),
        }
    )


def _label_keys_need_a_selector(term: Field) -> Refusals:
    for key in ("matchLabelKeys", "mismatchLabelKeys"):
        if term[key] and not term["labelSelector"].is_set:
            yield term[key].refuse("needs a labelSelector")
    for label in term["matchLabelKeys"]:
        if label.text in term["mismatchLabelKeys"].texts:
            yield label.refuse("is also in mismatchLabelKeys")


def _toleration_fits_its_operator(toleration: Field) -> Refusals:
    operator = toleration["operator"]
    if not toleration["key"] and operator.text != "Exists":
        yield operator.refuse("must be Exists when there is no key")
    if operator.text == "Exists" and toleration["value"]:
        yield toleration["value"].refuse("must be empty with the operator Exists")
    if operator.text in ("", "Equal"):
        yield from LABEL_VALUE(toleration["value"])


def _only_evictions_wait(toleration: Field) -> Refusals:
    if toleration["tolerationSeconds"].is_set and toleration["effect"].text != "NoExecute":
        yield toleration["effect"].refuse("must be NoExecute when tolerationSeconds is set")


def _min_domains_is_binding(constraint: Field) -> Refusals:
    if constraint["minDomains"].is_set and constraint["whenUnsatisfiable"].text != "DoNotSchedule":
        yield constraint["minDomains"].refuse("needs whenUnsatisfiable: DoNotSchedule")


def _one_constraint_per_topology(constraints: Field) -> Refusals:
    what = "the topologyKey and whenUnsatisfiable of an earlier constraint"
    return repeated(constraints, what, lambda it: (it["topologyKey"].text, it["whenUnsatisfiable"].text))


NODE_SELECTOR = struct({"nodeSelectorTerms": required(each(_node_term(by_version(33, since=each(LABEL_VALUE)))))})
_POD_TERM = struct(
    {
        "labelSelector": SELECTOR,
        "namespaceSelector": SELECTOR,
        "namespaces": each(DNS_LABEL),
        "topologyKey": required(QUALIFIED_NAME),
        "matchLabelKeys": each(QUALIFIED_NAME),
        "mismatchLabelKeys": each(QUALIFIED_NAME),
    },
    _label_keys_need_a_selector,
)
_POD_AFFINITY = struct(
    {_REQUIRED: each(_POD_TERM), _PREFERRED: each(struct({"weight": _WEIGHT, "podAffinityTerm": required(_POD_TERM)}))}
)
_NODE_AFFINITY = struct(
    {_REQUIRED: NODE_SELECTOR, _PREFERRED: each(struct({"weight": _WEIGHT, "preference": _node_term(all_of())}))}
)
AFFINITY = struct({"nodeAffinity": _NODE_AFFINITY, "podAffinity": _POD_AFFINITY, "podAntiAffinity": _POD_AFFINITY})

_TOLERATION = {
    "key": QUALIFIED_NAME,
    "operator": by_version(35, before=one_of("Equal", "Exists"), since=one_of("Equal", "Exists", "Gt", "Lt")),
    "effect": one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
}
TOLERATIONS = each(struct(_TOLERATION, _toleration_fits_its_operator, _only_evictions_wait))

_INCLUSION = even_if_empty(one_of("Honor", "Ignore"))
_CONSTRAINT = {
    "maxSkew": required(POSITIVE),
    "topologyKey": required(),
    "whenUnsatisfiable": required(one_of("DoNotSchedule", "ScheduleAnyway")),
    "minDomains": POSITIVE,
    "nodeAffinityPolicy": _INCLUSION,
    "nodeTaintsPolicy": _INCLUSION,
    "labelSelector": SELECTOR,
    "matchLabelKeys": each(QUALIFIED_NAME),
}
SPREAD_CONSTRAINTS = all_of(
    each(struct(_CONSTRAINT, _min_domains_is_binding, _label_keys_need_a_selector)), _one_constraint_per_topology
)
