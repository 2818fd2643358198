"""The list generator (applicationset/generators/list.go)."""

from typing import Any

from undry.appset.generators.call import Call, Settings
from undry.appset.parameters import Parameters, flatten
from undry.appset.spec import EXPRESSIONS_ANNOTATION
from undry.golang.template import with_floats
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Object


class ListSettings(Settings, frozen=True):
    elements: tuple[Object | None, ...] = ()
    elements_yaml: str = ""


def generate(call: Call) -> list[Parameters]:
    settings, run = call.read(ListSettings), call.run
    elements = [with_floats(element or {}) for element in settings.elements]
    if not run.go and not run.typed:
        for index, element in enumerate(elements):
            _require_strings(call, index, element)
    results = [call.parameters(element) for element in elements]
    for element in _read(call, settings.elements_yaml):
        # Argo CD does not flatten these.
        results.append(call.parameters(element, flatten(element) if run.typed else element))
    return results


def _require_strings(call: Call, index: int, element: Object) -> None:
    values = element.get("values", {})
    if not isinstance(values, dict):
        raise call.error("expected a map of strings", "elements", index, "values", hint="rename this key")
    fields: list[tuple[tuple[str, ...], Any]] = [((key,), value) for key, value in element.items() if key != "values"]
    for path, value in fields + [(("values", key), value) for key, value in values.items()]:
        if not isinstance(value, str):
            hint = f'put it in quotes, set goTemplate: true, or annotate the set with {EXPRESSIONS_ANNOTATION}: "true"'
            raise call.error("without goTemplate, elements hold only strings", "elements", index, *path, hint=hint)


def _read(call: Call, text: str) -> list[Object]:
    hint = "it must be a YAML list of maps; pipe a parameter through `toJson`"
    try:
        elements = load(text, call.run.context.services.yaml_limits) if text else None
    except YamlError as error:
        raise call.error(str(error), "elementsYaml", hint=hint) from None
    if elements is None:
        return []
    if not isinstance(elements, list) or not all(isinstance(element, dict | None) for element in elements):
        raise call.error("expected a list of maps", "elementsYaml", hint=hint)
    return [with_floats(element or {}) for element in elements]
