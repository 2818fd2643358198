"""The matrix generator (applicationset/generators/matrix.go)."""

from typing import Any

from undry.appset import generators
from undry.appset.errors import MissingParameterError, SetError, summary
from undry.appset.generators.call import Call, Settings
from undry.appset.generators.nesting import COMBINING, child, combined
from undry.appset.parameters import Parameters, stringify
from undry.appset.run import Run
from undry.appset.templating.fields import Fields, Render, is_templated
from undry.appset.templating.pasted import PastedYaml, joined
from undry.golang.template import Budget
from undry.golang.template.values import plain
from undry.model.objects import Object
from undry.model.typed import FieldPath


class MatrixSettings(Settings, frozen=True):
    generators: tuple[Object, ...] = ()


def generate(call: Call) -> list[Parameters]:
    entries, run = call.read(MatrixSettings).generators, call.run
    if len(entries) != 2:
        hint = "to combine three, nest a second matrix"
        raise call.error(f"a matrix takes exactly two generators, not {len(entries)}", "generators", hint=hint)
    outer = generators.generate(child(call, 0, entries[0]))
    if not outer:
        return []
    second = child(call, 1, entries[1])
    render = _compile(run, second.kind, second.body, second.path)
    results: list[Parameters] = []
    body: Any = None
    inner: list[Parameters] = []
    for first in outer:
        try:
            budget = run.budget()
            visible = first.under(call.inherited)
            previous, body = body, render(visible, budget) if visible.stock else second.body
            run.impure |= budget.impure
            if _renders_late(run, second.kind) or (run.typed and run.context.rules.matrix_values_see == "both"):
                inner = generators.generate(second._replace(body=body, inherited=visible))
            # Most second generators do not depend on the first.
            elif repr(body) != repr(previous):
                inner = generators.generate(second._replace(body=body))
        except SetError as error:
            error.generator = error.generator or second.label
            error.parameters = plain(first.stock) if error.parameters is None else error.parameters
            raise
        run.require_few_enough(len(results) + len(inner), call.path)
        results += [_pair(call, first, other) for other in inner]
    return results


def _renders_late(run: Run, kind: str) -> bool:
    """Argo CD renders a nested matrix's second generator twice, which takes the outer parameters for templates.

    A typed set renders it once, with the parameters of both levels.
    """
    return run.typed and kind == "matrix"


def _pair(call: Call, first: Parameters, second: Parameters) -> Parameters:
    tree = combined(call, second.tree, first.tree)
    if first.flat is None or second.flat is None:
        return Parameters(tree, None)
    flat = {key: stringify(value) for key, value in first.flat.items()}
    for key, value in second.flat.items():
        if flat.setdefault(key, text := stringify(value)) != text and not _is_go_shaped(call.run):
            message = f"both generators give {key!r}, as {summary(flat[key], 80)} and {summary(text, 80)}"
            error = call.error(message, hint="rename one, set pathParamPrefix on a git generator, or use goTemplate")
            error.parameters = plain(first.flat)
            raise error
    return Parameters(tree, flat)


def _is_go_shaped(run: Run) -> bool:
    """An untypedTemplate is a Go template, so the first generator wins as it does with goTemplate."""
    return run.spec.untyped_template is not None


def _compile(run: Run, kind: str, body: Object, path: FieldPath) -> Render:
    """Render a generator with the first one's parameters. Its `values` may have to wait for its own."""
    values_see = "own" if run.typed else run.context.rules.matrix_values_see
    fields: dict[str, Render] = {}
    for key, value in body.items():
        if key == "elementsYaml" and is_templated(value):
            fields[key] = _pasted(PastedYaml(value, (*path, key), run.fields))
        elif key == "generators" and kind in COMBINING and isinstance(value, list):
            fields[key] = _nested(run, value, (*path, key), _renders_late(run, kind))
        elif key == "values" and isinstance(value, dict) and values_see == "both":
            fields[key] = _early_values(run, value, (*path, key))
        elif key != "template" and (key != "values" or values_see == "outer"):
            fields[key] = run.fields.compile(value, (*path, key))
    return _replacing(body, fields)


def _nested(run: Run, entries: list[Any], path: FieldPath, skip_second: bool) -> Render:
    def compile_entry(entry: Any, at: FieldPath) -> Render:
        if not isinstance(entry, dict):
            return run.fields.compile(entry, at)
        fields = {
            key: _compile(run, key, body, (*at, key))
            if key in generators.GENERATORS and isinstance(body, dict)
            else run.fields.compile(body, (*at, key))
            for key, body in entry.items()
            if key == "selector" or not (skip_second and at[-1] == 1)
        }
        return _replacing(entry, fields)

    compiled = [compile_entry(entry, (*path, index)) for index, entry in enumerate(entries)]
    return lambda parameters, budget: [render(parameters, budget) for render in compiled]


def _early_values(run: Run, values: Object, path: FieldPath) -> Render:
    """An entry that needs a parameter which the first generator lacks is left for the second."""
    strict = Fields(go=run.go, options=("missingkey=error",), expressions=False, warn=lambda *arguments: None)
    compiled = {key: strict.compile(text, (*path, key)) for key, text in values.items()}

    def attempt(key: str, parameters: Parameters, budget: Budget) -> Any:
        try:
            return compiled[key](parameters, budget)
        except MissingParameterError:
            return values[key]

    return lambda parameters, budget: {key: attempt(key, parameters, budget) for key in values}


def _replacing(original: Object, fields: dict[str, Render]) -> Render:
    def render(parameters: Parameters, budget: Budget) -> Object:
        return original | {key: render_field(parameters, budget) for key, render_field in fields.items()}

    return render


def _pasted(text: PastedYaml) -> Render:
    return lambda parameters, budget: joined(text.pieces(parameters, budget))
