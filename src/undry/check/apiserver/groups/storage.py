"""StorageClasses and CSIDrivers."""

from undry.check.apiserver.checks import (
    all_of,
    between,
    each,
    each_key,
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
from undry.check.apiserver.formats import QUALIFIED_NAME


def _provisioner(name: Field) -> Refusals:
    yield from QUALIFIED_NAME(name.holding(name.text.lower()))


def _topologies_differ(terms: Field) -> Refusals:
    def labels(term: Field) -> object:
        return frozenset((it["key"].text, frozenset(it["values"].texts)) for it in term["matchLabelExpressions"])

    return repeated(terms, "an earlier topology", labels)


def _audiences_differ(requests: Field) -> Refusals:
    return repeated((it["audience"] for it in requests), "the audience of an earlier item", lambda it: it.text)


_REQUIREMENT = struct({"key": required(QUALIFIED_NAME), "values": required(no_repeats)})
_TOPOLOGY = struct({"matchLabelExpressions": required(each(_REQUIREMENT), unique("key"))})
STORAGE_CLASS = struct(
    {
        "provisioner": required(_provisioner),
        "parameters": each_key(text_that(bool, "must not have an empty key")),
        "reclaimPolicy": one_of("Delete", "Retain"),
        "volumeBindingMode": even_if_empty(one_of("Immediate", "WaitForFirstConsumer")),
        "allowedTopologies": all_of(each(_TOPOLOGY), _topologies_differ),
    }
)

_DRIVER_SPEC = {
    "fsGroupPolicy": even_if_empty(one_of("ReadWriteOnceWithFSType", "File", "None")),
    "volumeLifecycleModes": each(one_of("Persistent", "Ephemeral")),
    "tokenRequests": all_of(each(struct({"expirationSeconds": between(600, 2**32)})), _audiences_differ),
}
CSI_DRIVER = struct({"spec": struct(_DRIVER_SPEC)})
