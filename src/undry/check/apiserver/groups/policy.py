"""PodDisruptionBudgets."""

from undry.check.apiserver.checks import at_most_one, even_if_empty, one_of, struct
from undry.check.apiserver.formats import count_or_share
from undry.check.apiserver.labels import SELECTOR

_SPEC = {
    "minAvailable": even_if_empty(count_or_share),
    "maxUnavailable": even_if_empty(count_or_share),
    "selector": SELECTOR,
    "unhealthyPodEvictionPolicy": even_if_empty(one_of("IfHealthyBudget", "AlwaysAllow")),
}
POD_DISRUPTION_BUDGET = struct({"spec": struct(_SPEC, at_most_one("minAvailable", "maxUnavailable"))})
