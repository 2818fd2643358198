"""Labels and label selectors (apimachinery's pkg/apis/meta/v1/validation)."""

from undry.check.apiserver.checks import all_of, each, each_key, each_value, one_of, required, struct
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import LABEL_VALUE, QUALIFIED_NAME
from undry.golang.selectors import SelectorError, from_label_selector

LABELS = all_of(each_key(QUALIFIED_NAME), each_value(LABEL_VALUE))


def values_fit_the_operator(requirement: Field) -> Refusals:
    operator, values = requirement["operator"].text, requirement["values"]
    if operator in ("In", "NotIn") and not values:
        yield values.refuse(f"is required with the operator {operator}")
    elif operator in ("Exists", "DoesNotExist") and values:
        yield values.refuse(f"must not be set with the operator {operator}")
    elif operator in ("Gt", "Lt") and len(values) != 1:
        yield values.refuse(f"must have exactly one item with the operator {operator}")


_REQUIREMENT = struct(
    {
        "key": required(QUALIFIED_NAME),
        "operator": required(one_of("In", "NotIn", "Exists", "DoesNotExist")),
        "values": each(LABEL_VALUE),
    },
    values_fit_the_operator,
)
SELECTOR = struct({"matchLabels": LABELS, "matchExpressions": each(_REQUIREMENT)})


def selector_is_not_empty(selector: Field) -> Refusals:
    if not selector["matchLabels"] and not selector["matchExpressions"] and not selector.target.is_partial:
        yield selector.refuse("needs matchLabels or matchExpressions")


def selector_matches_template(spec: Field) -> Refusals:
    labels = spec["template"]["metadata"]["labels"]
    try:
        selector = from_label_selector(spec["selector"].value)
    except SelectorError:
        return
    given = {key: value.text for key, value in labels.entries()}
    if missed := [requirement.key for requirement in selector.requirements if not requirement.matches(given)]:
        hint = "give the template every label that the selector asks for"
        yield labels.refuse(f"do not match the selector, in {', '.join(missed)}", hint)
