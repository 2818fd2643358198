"""The configurations of admission webhooks."""

from undry.check.apiserver.cel.syntax import expression
from undry.check.apiserver.checks import (
    all_of,
    at_most_items,
    between,
    each,
    even_if_empty,
    one_of,
    required,
    struct,
    text_that,
    unique,
)
from undry.check.apiserver.field import Check, Field, Refusals
from undry.check.apiserver.formats import QUALIFIED_NAME, is_subdomain
from undry.check.apiserver.labels import SELECTOR
from undry.check.apiserver.webhooks import CLIENT_CONFIG, REVIEW_VERSIONS


def _wildcard_stands_alone(items: Field) -> Refusals:
    if "*" in items.texts and len(items) > 1:
        yield items.refuse("must have nothing else beside *")


def _resources_do_not_overlap(resources: Field) -> Refusals:
    names = resources.texts
    plain = [name for name in names if "/" not in name]
    if "*/*" in names and len(names) > 1:
        yield resources.refuse("must have nothing else beside */*")
    elif plain[-1:] != ["*"] and "*" in plain:
        # The server forgets a * that comes last.
        yield resources.refuse("must have only subresources beside *")
    for index, item in enumerate(resources):
        resource, slash, subresource = item.text.partition("/")
        if slash and {f"{resource}/*", f"*/{subresource}"} & set(names[:index]):
            yield item.refuse("is covered by an earlier wildcard")


_RULE = struct(
    {
        "operations": required(each(one_of("*", "CREATE", "UPDATE", "DELETE", "CONNECT")), _wildcard_stands_alone),
        "apiGroups": required(_wildcard_stands_alone),
        "apiVersions": required(each(required()), _wildcard_stands_alone),
        "resources": required(each(required()), _resources_do_not_overlap),
        "scope": even_if_empty(one_of("*", "Cluster", "Namespaced")),
    }
)
_CONDITION = struct({"name": required(QUALIFIED_NAME), "expression": required(expression)})
_WEBHOOK: dict[str, Check] = {
    "name": required(
        text_that(
            lambda name: is_subdomain(name) and name.count(".") >= 2,
            "must be a lower-case domain with at least three parts, such as check.example.com",
        )
    ),
    "clientConfig": required(CLIENT_CONFIG),
    "admissionReviewVersions": REVIEW_VERSIONS,
    "sideEffects": required(one_of("None", "NoneOnDryRun")),
    "failurePolicy": even_if_empty(one_of("Fail", "Ignore")),
    "matchPolicy": even_if_empty(one_of("Exact", "Equivalent")),
    "reinvocationPolicy": even_if_empty(one_of("Never", "IfNeeded")),
    "timeoutSeconds": between(1, 30),
    "namespaceSelector": SELECTOR,
    "objectSelector": SELECTOR,
    "rules": each(_RULE),
    "matchConditions": all_of(at_most_items(64), each(_CONDITION), unique("name")),
}
WEBHOOK_CONFIGURATION = struct({"webhooks": all_of(each(struct(_WEBHOOK)), unique("name"))})
