"""A selector as text, or as a LabelSelector in YAML."""

from undry.golang.selectors import SelectorError, from_label_selector, parse_selector
from undry.golang.yaml.reader import YamlError, load

ERRORS = (SelectorError, YamlError)
SEEDS = [
    b"a=b,x.io/c!=d, e in (f,,g),!h,i>1,j notin ()",
    b"matchLabels: {a: b}\nmatchExpressions: [{key: i, operator: In, values: [x]}]",
]


def run(data):
    is_object = data.startswith(b"match")
    selector = from_label_selector(load(data)) if is_object else parse_selector(data.decode(errors="surrogateescape"))
    assert selector.matches({"a": "b", "i": "2"}) or not selector.empty
