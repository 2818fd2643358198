"""From one set of parameters to one Application."""

from functools import cached_property, lru_cache
from typing import Any, Protocol

from undry.appset.errors import SetError
from undry.appset.parameters import Parameters
from undry.appset.run import Run
from undry.appset.templating.fields import Render, guarded
from undry.appset.templating.parsed_template import FillError, ParsedTemplate, unused_mark, with_markers
from undry.appset.templating.pasted import PastedYaml, joined, template_line
from undry.appset.templating.patch import apply_patch, read_patch
from undry.appset.templating.shape import conform
from undry.golang.template import Budget, Piece
from undry.golang.yaml.reader import YamlError, line_of
from undry.model.fields import format_path
from undry.model.objects import Object, dig
from undry.model.typed import FieldPath

FINALIZER = "resources-finalizer.argocd.argoproj.io"
_TEMPLATE, _UNTYPED, _PATCH = (("spec", name) for name in ("template", "untypedTemplate", "templatePatch"))


class ApplicationTemplate(Protocol):
    def render(self, parameters: Parameters, budget: Budget) -> Object | None:
        """`metadata` and `spec`, or None if the template writes nothing for these parameters."""


class FieldTemplate:
    """`spec.template`, under a generator's own template if it has one."""

    def __init__(self, run: Run, own: Object | None, own_path: FieldPath) -> None:
        self._run, self._own_path = run, own_path
        self._own = self._checked(own, own_path) if own else {}
        self._merged = _fill_in(self._own, self._checked(run.spec.template or {}, _TEMPLATE))

    def render(self, parameters: Parameters, budget: Budget) -> Object:
        try:
            # Argo CD hands back the template itself when there are no parameters.
            if not parameters.stock and not self._run.typed:
                return conform(self._merged, _refuse_unknown)
            application = conform(self._render(parameters, budget), _refuse_unknown)
        except SetError as error:
            error.path = self._written_at(error.path[len(_TEMPLATE) :] if error.path[:2] == _TEMPLATE else error.path)
            raise
        return _with_finalizer(application, self._run) if parameters.stock else application

    @cached_property
    def _render(self) -> Render:
        return self._run.fields.compile(self._merged, _TEMPLATE)

    def _checked(self, template: Object, path: FieldPath) -> Object:
        # An expression can stand for any type, so a typed template is checked once it is rendered.
        if self._run.typed:
            return template
        try:
            return conform(template, lambda field, hint: self._run.warn_of_unknown(path + field, hint))
        except SetError as error:
            error.path = path + error.path
            raise

    def _written_at(self, field: FieldPath) -> FieldPath:
        node: Any = self._own
        for step in field:
            if not isinstance(node, dict):
                break
            node = node.get(step)
        return (self._own_path if node else _TEMPLATE) + field


class UntypedTemplate:
    """`spec.untypedTemplate`: one Go template for the whole Application."""

    def __init__(self, run: Run, text: str) -> None:
        self._run, self._mark = run, unused_mark(text)
        self._template = run.fields.parse(text, _UNTYPED)
        self._parsed = lru_cache(maxsize=256)(self._parse)

    def render(self, parameters: Parameters, budget: Budget) -> Object | None:
        pieces = with_markers(guarded(self._template.pieces, parameters, budget, _UNTYPED), self._mark)
        text = joined(pieces)
        try:
            document = self._parsed(text).fill(pieces)
        except YamlError as error:
            hint = "check the indentation; a value is never read as YAML unless it goes through `toYaml` or `toJson`"
            raise SetError(error.message, _UNTYPED, line=template_line(pieces, error.line), hint=hint) from None
        except FillError as error:
            raise SetError(error.message, _UNTYPED, line=error.line, hint=error.hint) from None
        if document is None:
            return None
        try:
            return _with_finalizer(conform(_without_header(document), _refuse_unknown), self._run)
        except SetError as error:
            raise _within(error, _UNTYPED, pieces) from None

    def _parse(self, text: str) -> ParsedTemplate:
        limits, fields = self._run.context.services.yaml_limits, self._run.fields
        return ParsedTemplate(text, self._mark, limits, lambda line: fields.warn_of_null(_UNTYPED, line))


class TemplatePatch:
    def __init__(self, run: Run, text: str) -> None:
        self._run, self._text = run, text

    @cached_property
    def _pasted(self) -> PastedYaml:
        return PastedYaml(self._text, _PATCH, self._run.fields)

    def apply(self, application: Object, parameters: Parameters, budget: Budget) -> Object:
        pieces = self._pasted.pieces(parameters, budget)

        def unknown(field: FieldPath, suggestion: str) -> None:
            self._run.warn(f"Argo CD ignores the unknown field {format_path(field)}", _PATCH, suggestion)

        try:
            patch = read_patch(joined(pieces))
            patched = apply_patch(application, patch, unknown)
        except YamlError as error:
            hint = "check the indentation, and pipe parameters that may hold quotes or line breaks through `toJson`"
            raise SetError(error.message, _PATCH, line=template_line(pieces, error.line), hint=hint) from None
        except SetError as error:
            raise _within(error, _PATCH, pieces) from None
        if dig(patch, "spec", "project") not in (None, patched["spec"]["project"]):
            self._run.warn("Argo CD does not let a patch change spec.project", _PATCH, "set it in the template")
        return patched


def _within(error: SetError, field: FieldPath, pieces: list[Piece]) -> SetError:
    """An error at a path in a text field's output, moved to the line of the field that wrote it."""
    line = template_line(pieces, line_of(joined(pieces), error.path))
    message = f"{format_path(error.path)}: {error.message}" if error.path else error.message
    return SetError(message, field, line=line, hint=error.hint)


def _refuse_unknown(field: FieldPath, suggestion: str) -> None:
    raise SetError("an Application has no such field", field, hint=suggestion or "remove it")


def _without_header(document: Any) -> Any:
    if not isinstance(document, dict):
        return document
    if document.get("kind", "Application") != "Application":
        raise SetError("the template must write an Application", ("kind",), hint="remove `kind`")
    return {key: value for key, value in document.items() if key not in ("apiVersion", "kind")}


def _with_finalizer(application: Object, run: Run) -> Object:
    if run.spec.sync_policy.preserve_resources_on_deletion or application["metadata"].get("finalizers"):
        return application
    return {**application, "metadata": {**application["metadata"], "finalizers": [FINALIZER]}}


def _fill_in(own: Object, main: Object) -> Object:
    """mergo's Merge without override: the main template fills whatever a generator's leaves empty or false."""
    merged = dict(main)
    for key, value in own.items():
        other = main.get(key)
        if isinstance(value, dict) and isinstance(other, dict):
            merged[key] = value if key == "valuesObject" else _fill_in(value, other)
        elif value or other is None:
            merged[key] = value
    return merged
