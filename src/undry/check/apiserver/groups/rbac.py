"""Roles and their bindings."""

from undry.check.apiserver.checks import each, forbidden, one_of, required, struct
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import PATH_SEGMENT, SUBDOMAIN
from undry.check.apiserver.labels import SELECTOR

_GROUP = "rbac.authorization.k8s.io"


def _resources_or_urls(rule: Field) -> Refusals:
    if rule["nonResourceURLs"]:
        if rule["apiGroups"] or rule["resources"] or rule["resourceNames"]:
            yield rule["nonResourceURLs"].refuse("cannot be in one rule with resources", "split the rule in two")
        return
    if not rule["apiGroups"]:
        yield rule["apiGroups"].refuse("is required", 'the core group is [""]')
    if not rule["resources"]:
        yield rule["resources"].refuse("is required")


def _subject_fits_its_kind(subject: Field) -> Refusals:
    kind, group = subject["kind"].text, subject["apiGroup"]
    if kind == "ServiceAccount":
        if subject["name"]:
            yield from SUBDOMAIN(subject["name"])
        if group:
            yield group.refuse("must be empty for a ServiceAccount")
    elif kind in ("User", "Group") and group:
        yield from one_of(_GROUP)(group)


def _account_has_a_namespace(subject: Field) -> Refusals:
    if subject["kind"].text == "ServiceAccount" and not subject["namespace"]:
        hint = "Argo CD does not fill in the destination's namespace here"
        yield subject["namespace"].refuse("is required for a ServiceAccount in a ClusterRoleBinding", hint)


def _binding(role_kinds: tuple[str, ...], *subject_rules: Check) -> Check:
    role = {"apiGroup": one_of(_GROUP), "kind": required(one_of(*role_kinds)), "name": required(PATH_SEGMENT)}
    subject = {"kind": required(one_of("ServiceAccount", "User", "Group")), "name": required()}
    return struct(
        {"roleRef": required(struct(role)), "subjects": each(struct(subject, _subject_fits_its_kind, *subject_rules))}
    )


_VERBS = {"verbs": required()}
ROLE = struct({"rules": each(struct({**_VERBS, "nonResourceURLs": each(forbidden("in a Role"))}, _resources_or_urls))})
CLUSTER_ROLE = struct(
    {
        "rules": each(struct(_VERBS, _resources_or_urls)),
        "aggregationRule": struct({"clusterRoleSelectors": required(each(SELECTOR))}),
    }
)
ROLE_BINDING = _binding(("Role", "ClusterRole"))
CLUSTER_ROLE_BINDING = _binding(("ClusterRole",), _account_has_a_namespace)
