"""The functions that Argo CD adds for ApplicationSets (applicationset/utils/template_functions.go)."""

import re
from functools import partial
from typing import Any

from undry.golang.sprig.dictionaries import assert_type
from undry.golang.sprig.documents import to_json
from undry.golang.sprig.letter_case import to_lower
from undry.golang.template.budget import Budget
from undry.golang.template.errors import FunctionError
from undry.golang.template.values import Function, Structure, to_bytes, type_name, weigh, with_floats

_NOT_IN_NAMES = re.compile(r"[^-a-z0-9.]")
_NOT_IN_SLUGS = re.compile(r"[^a-z0-9_]+")
_SPELLED_OUT = str.maketrans({"&": "and", "@": "at"} | dict.fromkeys("\"'’", "") | dict.fromkeys("‒–—―", "-"))


def normalize(name: str) -> str:
    """A valid DNS name."""
    return _NOT_IN_NAMES.sub("-", to_lower(name[:253])).strip("-.")


def make_slug(text: str, max_length: int = 50, smart_truncate: bool = True) -> str:
    """gosimple/slug's Make. Smart truncation cuts between words."""
    text = text.translate(_SPELLED_OUT)
    if not text.isascii():
        from text_unidecode import unidecode

        text = unidecode(text)
    if not smart_truncate:
        text = text[:max_length]
    slug = _NOT_IN_SLUGS.sub("-", text.lower()).strip("-_")
    if smart_truncate and 0 < max_length < len(slug):
        return slug[: max_length + 1].rpartition("-")[0] or slug[:max_length]
    return slug


def slugify(name: str, max_length: int = 50, smart_truncate: bool = True) -> str:
    return make_slug(normalize(name), max_length, smart_truncate)


def _slugify(*arguments: Any) -> str:
    *options, name = arguments or ("",)
    max_length = assert_type(options[0], "int") if options else 50
    smart_truncate = assert_type(options[1], "bool") if len(options) > 1 else True
    assert_type(name, "string")
    if max_length < 0 and not smart_truncate:
        raise FunctionError(f"runtime error: slice bounds out of range [:{max_length}]")
    return slugify(name, max_length, smart_truncate)


def _to_yaml(budget: Budget, value: Any) -> str:
    from undry.golang.yaml.writer import dump_kubernetes

    # sigs.k8s.io/yaml goes by way of JSON, and refuses what JSON refuses.
    data = to_json(budget, value).value
    return Structure(dump_kubernetes(data).removesuffix("\n"), data)


def _from_yaml(kind: type, budget: Budget, text: str) -> Any:
    from undry.golang.yaml.reader import YamlError, load

    # Reading YAML costs about as much as evaluating expressions of the same length.
    budget.spend(len(text) // 8)
    try:
        value = load(to_bytes(text))
    except YamlError as error:
        raise FunctionError(f"error converting YAML to JSON: yaml: {error}") from None
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise FunctionError(f"cannot unmarshal {type_name(value)} into Go value of type {type_name(kind())}")
    weigh(value, budget)
    return with_floats(value)


FUNCTIONS = {
    "normalize": Function(normalize, "string"),
    "slugify": Function(_slugify, "any..."),
    "toYaml": Function(_to_yaml, "budget any"),
    "fromYaml": Function(partial(_from_yaml, dict), "budget string"),
    "fromYamlArray": Function(partial(_from_yaml, list), "budget string"),
}
