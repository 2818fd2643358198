"""One use of a generator, and what all generators have in common."""

from typing import Any, NamedTuple, TypeVar

from undry.appset.errors import SetError
from undry.appset.parameters import Parameters, flatten
from undry.appset.run import Run
from undry.golang.selectors import Selector, SelectorError, from_label_selector
from undry.golang.template import StringMap
from undry.golang.template.values import plain
from undry.model.fields import format_path
from undry.model.objects import Object
from undry.model.resources.source import Fields
from undry.model.typed import FieldPath

T = TypeVar("T")


class Settings(Fields, frozen=True):
    template: Object | None = None


class ValuedSettings(Settings, frozen=True):
    values: dict[str, str] = {}
    requeue_after_seconds: int | None = None


class Call(NamedTuple):
    """`body` is what stands under the generator's key, and `depth` counts the matrices and merges around it."""

    run: Run
    kind: str
    body: Object
    path: FieldPath
    selector: Any
    depth: int
    # In a typed set's matrix: the first generator's parameters, for the templates that are rendered late.
    inherited: Parameters | None = None

    @property
    def label(self) -> str:
        return format_path(self.path[1:])

    def read(self, kind: type[T]) -> T:
        return self.run.read(self.body, kind, self.path)

    def error(self, message: str, *field: str | int, hint: str = "") -> SetError:
        return SetError(message, self.path + field, hint=hint)

    def parameters(self, tree: Object, flat: Object | None = None) -> Parameters:
        """Without `goTemplate`, the flat form is `flat`, or else the tree flattened."""
        if later := () if self.run.typed else self.run.context.rules.later_parameters:
            tree = {key: value for key, value in tree.items() if f"{self.kind}.{key}" not in later}
            flat = flat and {key: value for key, value in flat.items() if f"{self.kind}.{key}" not in later}
        return Parameters(tree, None if self.run.go else flatten(tree) if flat is None else flat)

    def with_values(self, parameters: Parameters, values: dict[str, str], *, templated: bool = True) -> Parameters:
        """Add the generator's `values`, which cannot see each other (generators/value_interpolation.go)."""
        if not values:
            return parameters
        rendered = StringMap(self._rendered(values, parameters) if templated else values)
        flat = None if parameters.flat is None else parameters.flat | flatten({"values": rendered})
        return Parameters({**parameters.tree, "values": rendered}, flat)

    def label_selector(self, value: Any, path: FieldPath, *, check_values: bool = True) -> Selector:
        for key in value if isinstance(value, dict) else ():
            if key not in ("matchLabels", "matchExpressions"):
                self.run.warn_of_unknown((*path, key), "labels go under matchLabels")
        try:
            return from_label_selector(value, check_values)
        except SelectorError as error:
            raise SetError(str(error), path, hint="correct the selector") from None

    def _rendered(self, values: dict[str, str], parameters: Parameters) -> dict[str, str]:
        run, budget, rendered = self.run, self.run.budget(), {}
        visible = parameters.under(self.inherited) if run.context.rules.matrix_values_see == "both" else parameters
        try:
            for key, text in values.items():
                path = (*self.path, "values", key)
                if (path, text) not in run.memory:
                    run.memory[path, text] = run.fields.text(text, path)
                rendered[key] = run.memory[path, text](visible, budget)
        except SetError as error:
            error.parameters = plain(parameters.stock)
            raise
        run.impure |= budget.impure
        return rendered
