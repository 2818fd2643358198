"""Requests and limits."""

from undry.check.apiserver.checks import (
    all_of,
    each,
    each_key,
    each_value,
    not_negative_quantity,
    required,
    struct,
    text_that,
)
from undry.check.apiserver.field import Field, Refusals
from undry.golang.quantity import parse_quantity
from undry.golang.selectors import is_label_key

_HUGE_PAGES = "hugepages-"


def is_extended(name: str) -> bool:
    """A resource that a device plugin or an operator adds, such as nvidia.com/gpu."""
    return "/" in name and "kubernetes.io/" not in name


def is_container_resource(name: str) -> bool:
    if "/" in name:
        return is_label_key(name) and not (is_extended(name) and name.startswith("requests."))
    return name in ("cpu", "memory", "ephemeral-storage") or (name.startswith(_HUGE_PAGES) and is_label_key(name))


def _whole_units(amounts: Field) -> Refusals:
    for name, amount in amounts.entries():
        quantity = amount.quantity or 0
        if is_extended(name) and quantity % 1:
            yield amount.refuse("must be a whole number")
        if name.startswith(_HUGE_PAGES):
            size = parse_quantity(name.removeprefix(_HUGE_PAGES))
            if not size or size < 0 or quantity % size:
                yield amount.refuse("must be a whole number of pages")


def _requests_within_limits(resources: Field) -> Refusals:
    for name, request in resources["requests"].entries():
        limit = resources["limits"][name]
        asked, allowed = request.quantity, limit.quantity
        if is_extended(name) or name.startswith(_HUGE_PAGES):
            if asked != allowed:
                yield request.refuse("needs an equal limit, since this resource cannot be overcommitted")
        elif asked is not None and allowed is not None and asked > allowed:
            yield request.refuse("is more than the limit", "lower the request or raise the limit")


def _huge_pages_need_cpu_or_memory(resources: Field) -> Refusals:
    names = {name for side in ("requests", "limits") for name, _ in resources[side].entries()}
    if any(name.startswith(_HUGE_PAGES) for name in names) and not names & {"cpu", "memory"}:
        yield resources.refuse("needs cpu or memory beside huge pages")


RESOURCE_NAME = text_that(
    is_container_resource, "must be cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain"
)
AMOUNTS = all_of(each_key(RESOURCE_NAME), each_value(not_negative_quantity), _whole_units)
RESOURCES = struct(
    {"limits": AMOUNTS, "requests": AMOUNTS, "claims": each(struct({"name": required()}))},
    _requests_within_limits,
    _huge_pages_need_cpu_or_memory,
)
