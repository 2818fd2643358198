"""Rendering data one string at a time, as Argo CD does (applicationset/utils/utils.go), and our `${{ }}`."""

import re
from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

from undry.appset.errors import MissingParameterError, SetError
from undry.appset.parameters import Parameters
from undry.appset.templating.functions import FUNCTIONS, as_text
from undry.golang.template import Budget, Function, Piece, Template, TemplateError, TemplateLimitError, parse
from undry.golang.template.errors import MissingKeyError
from undry.model.problems import did_you_mean
from undry.model.typed import FieldPath

T = TypeVar("T")
Render = Callable[[Parameters, Budget], Any]
RenderPieces = Callable[[Parameters, Budget], list[Piece]]

_TOKEN = r"""(?>"(?:\\.|[^"\\])*+"|`[^`]*+`|'(?:\\.|[^'\\])*+'|/\*(?:.*?\*/|.*)|[^"'`])"""
# An action that never closes takes the rest of the text, which the parser then refuses.
_ACTION = re.compile(r"(\$?)\{\{(?:(-\s)?(" + _TOKEN + r"*?)(\s-)?\}\}|.*)", re.S)
_PRINTS_NOTHING = re.compile(r"\s*(/\*|\$\w*\s*:?=|(if|else|end|range|with|define|template|block|break|continue)\b)")
_PARAMETER_NAME = re.compile(r"\.?[A-Za-z_][\w./\[\]-]*")
_TEXT_FUNCTION = "asText"
_GO_KEYWORDS = {"end", "else", "break", "continue"}
_LIMIT_NAMES = {"seconds": "seconds", "steps": "steps", "depth": "depth", "output_bytes": "bytes"}


class Warn(Protocol):
    def __call__(self, message: str, path: FieldPath, hint: str = "", line: int = 0) -> None: ...


class Fields:
    """Compiles the strings of a set. Each is parsed once, however many Applications it serves."""

    def __init__(self, *, go: bool, options: tuple[str, ...], expressions: bool, warn: Warn) -> None:
        self.go, self.options, self.expressions, self.warn = go, options, expressions, warn

    def compile(self, value: Any, path: FieldPath) -> Render:
        """Render every string and key. Null entries of maps are dropped."""
        if isinstance(value, dict):
            return self._map(value, path)
        if isinstance(value, list):
            return self._list(value, path)
        if not is_templated(value):
            return lambda parameters, budget: value
        if self.expressions and value.startswith("${{"):
            template = self.parse(value, path, opening="${{") if self._is_one(value) else None
            if template and template.is_single_action:
                return lambda parameters, budget: guarded(template.evaluate, parameters, budget, path)
        return self.text(value, path)

    def text(self, text: str, path: FieldPath) -> Callable[[Parameters, Budget], str]:
        typed = self.expressions and "${{" in text
        pieces = self._typed_pieces(text, path) if typed else self.stock_pieces(text, path)
        return lambda parameters, budget: "".join([piece.text for piece in pieces(parameters, budget)])

    def stock_pieces(self, text: str, path: FieldPath) -> RenderPieces:
        """Argo CD's rendering, with the template's own text kept apart from the parameters."""
        if not self.go:
            return self._flat_pieces(text, path)
        template = self.parse(text, path)
        return lambda parameters, budget: guarded(template.pieces, parameters, budget, path)

    def parse(
        self, text: str, path: FieldPath, *, opening: str = "{{", functions: Mapping[str, Function] = FUNCTIONS
    ) -> Template:
        try:
            return parse(text, functions=functions, options=self.options, name="base", delimiters=(opening, "}}"))
        except TemplateError as error:
            raise _set_error(error, path, None) from None

    def warn_of_null(self, path: FieldPath, line: int = 0) -> None:
        hint = "give it a `default`, or set goTemplateOptions: [missingkey=error] to make a missing one an error"
        self.warn("a null or missing value is written as empty text", path, hint, line)

    @staticmethod
    def _is_one(text: str) -> bool:
        first = _ACTION.match(text)
        return first is not None and first.end() == len(text)

    def _map(self, value: dict[str, Any], path: FieldPath) -> Render:
        entries = [
            (key, self.text(key, (*path, key)) if is_templated(key) else None, self.compile(item, (*path, key)))
            for key, item in value.items()
            if item is not None
        ]
        fixed_keys = {key for key, render_key, _ in entries if not render_key}

        def render(parameters: Parameters, budget: Budget) -> dict[str, Any]:
            result = {}
            for written, render_key, render_item in entries:
                key = render_key(parameters, budget) if render_key else written
                if render_key and (key in fixed_keys or key in result):
                    self._key_clash(key, (*path, written))
                if (item := render_item(parameters, budget)) is not None:
                    result[key] = item
            return result

        return render

    def _key_clash(self, key: str, path: FieldPath) -> None:
        message, hint = f"this key becomes {key!r}, which the map already has", "make the keys differ"
        if self.expressions:
            raise SetError(message, path, hint=hint)
        self.warn(f"{message}; Argo CD keeps either value at random", path, hint)

    def _list(self, value: list[Any], path: FieldPath) -> Render:
        items = [(item is None, self.compile(item, (*path, index))) for index, item in enumerate(value)]

        def render(parameters: Parameters, budget: Budget) -> list[Any]:
            rendered = ((written_null, render_item(parameters, budget)) for written_null, render_item in items)
            return [item for written_null, item in rendered if item is not None or written_null]

        return render

    def _flat_pieces(self, text: str, path: FieldPath) -> RenderPieces:
        """fasttemplate: a tag that names no string stays as it is, and nothing is scanned twice."""
        parts: list[tuple[Piece, str | None]] = []
        done, line = 0, 1
        # Argo CD leaves text alone unless one of its lines has a whole tag.
        has_tags = any("}}" in row.partition("{{")[2] for row in text.split("\n"))
        while has_tags and (start := text.find("{{", done)) >= 0:
            before, end = text[done:start], text.find("}}", start + 2)
            parts.append((Piece(before, line, True), None))
            line += before.count("\n")
            if end < 0:
                raise SetError("`{{` is never closed", path, line=line, hint="add `}}`")
            tag, done = text[start : end + 2], end + 2
            parts.append((Piece(tag, line, True), tag[2:-2].strip() or None))
            line += tag.count("\n")
        parts.append((Piece(text[done:], line, True), None))

        def render(parameters: Parameters, budget: Budget) -> list[Piece]:
            pieces, known = [], parameters.stock
            for piece, name in parts:
                value = known.get(name) if name else None
                if isinstance(value, str):
                    piece = Piece(value, piece.line, False, value)
                    _spend(budget, len(value), path)
                elif name:
                    self._warn_of_unknown(name, parameters, path, piece.line)
                pieces.append(piece)
            return pieces

        return render

    def _warn_of_unknown(self, name: str, parameters: Parameters, path: FieldPath, line: int) -> None:
        # Tags meant for a chart or an alert rule are common, and mostly start with a dot or hold a space.
        if name in _GO_KEYWORDS or not _PARAMETER_NAME.fullmatch(name):
            return
        if not name.startswith("."):
            hint = f"the parameters are {', '.join(sorted(parameters.stock)[:20])}"
            self.warn(f"{{{{{name}}}}} names no string parameter, and stays as it is", path, hint, line)
        elif name.split(".")[1] in parameters.tree:
            self.warn(f"{{{{{name}}}}} stays as it is", path, "for Go templates, set goTemplate: true", line)

    def _typed_pieces(self, text: str, path: FieldPath) -> RenderPieces:
        def write(value: Any) -> str:
            if value is None:
                self.warn_of_null(path)
            return as_text(value)

        if self.go:
            # One template, so that an expression sees the variables and the dot of the actions around it.
            functions = {**FUNCTIONS, _TEXT_FUNCTION: Function(write, "any")}
            mixed = self.parse(_ACTION.sub(_as_go_action, text), path, functions=functions)
            return lambda parameters, budget: guarded(mixed.pieces, parameters, budget, path)
        template = self.parse(text, path, opening="${{")
        between: dict[str, RenderPieces] = {}

        def render(parameters: Parameters, budget: Budget) -> list[Piece]:
            pieces: list[Piece] = []
            for piece in guarded(template.pieces, parameters, budget, path):
                if not piece.literal:
                    pieces.append(piece if isinstance(piece.value, str) else piece._replace(text=write(piece.value)))
                    continue
                if piece.text not in between:
                    between[piece.text] = self._flat_pieces(piece.text, path)
                pieces += between[piece.text](parameters, budget)
            return pieces

        return render


def is_templated(value: Any) -> bool:
    return isinstance(value, str) and "{{" in value


def guarded(run: Callable[[Any, Budget], T], parameters: Parameters, budget: Budget, path: FieldPath) -> T:
    try:
        return run(parameters.tree, budget)
    except TemplateError as error:
        raise _set_error(error, path, parameters) from None


def _as_go_action(action: re.Match[str]) -> str:
    if action[3] is None:
        return action[0]
    dollar, trim_before, body, trim_after = action.groups("")
    if dollar and not _PRINTS_NOTHING.match(body):
        body += f" | {_TEXT_FUNCTION}"
    return "{{" + trim_before + body + trim_after + "}}"


def _spend(budget: Budget, size: int, path: FieldPath) -> None:
    try:
        budget.write(size)
    except TemplateError as error:
        raise _set_error(error, path, None) from None


def _set_error(error: TemplateError, path: FieldPath, parameters: Parameters | None) -> SetError:
    hint = "correct the template"
    if isinstance(error, TemplateLimitError) and error.limit in _LIMIT_NAMES:
        hint = f"if this is intended, raise it with --limit template-{_LIMIT_NAMES[error.limit]}=NUMBER"
    elif parameters and isinstance(error, MissingKeyError) and error.in_map:
        optional = f'for an optional parameter, write `dig "{error.key}" "fallback" .`'
        hint = did_you_mean(error.key, parameters.tree) or optional
    kind = MissingParameterError if isinstance(error, MissingKeyError) else SetError
    return kind(str(error), path, line=error.line, hint=hint)
