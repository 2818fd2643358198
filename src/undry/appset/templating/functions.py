"""Argo CD's template functions, with results that remember enough to be placed in a field safely."""

from collections.abc import Callable
from typing import Any

from undry.golang.sprig import APPSET_FUNCTIONS
from undry.golang.template import Function, format_value
from undry.golang.template.values import plain


class Indented(str):
    """The result of `indent` or `nindent`: `lead`, then `inner` with `pad` spaces before each later line."""

    inner: str
    lead: str
    pad: int


def _indented(text: str, inner: str, lead: str, pad: int) -> Indented:
    result = Indented(text)
    result.inner, result.lead, result.pad = inner, lead, pad
    return result


def _indenting(start: str) -> Callable[[str, int, str], str]:
    def remember(result: str, spaces: int, text: str) -> str:
        margin = " " * spaces
        if not isinstance(text, Indented):
            return _indented(result, text, start + margin, spaces)
        lead = start + margin + text.lead.replace("\n", "\n" + margin)
        return _indented(result, text.inner, lead, text.pad + spaces)

    return remember


def _trimming(result: str, text: str) -> str:
    if not isinstance(text, Indented):
        return result
    inner = text.inner.strip() if type(text.inner) is str else text.inner
    return _indented(result, inner, "", text.pad)


def _followed_by(name: str, remember: Callable[..., str]) -> Function:
    original = APPSET_FUNCTIONS[name]
    skipped = int(original.takes_budget)
    signature = " ".join(("budget",) * skipped + original.parameters)
    return Function(lambda *arguments: remember(original.call(*arguments), *arguments[skipped:]), signature)


FUNCTIONS = {
    **APPSET_FUNCTIONS,
    "indent": _followed_by("indent", _indenting("")),
    "nindent": _followed_by("nindent", _indenting("\n")),
    "trim": _followed_by("trim", _trimming),
}


def as_text(value: Any) -> str:
    """A value inside longer text in a typed template. Go would print `1e+06` and `<no value>`."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return format_value(plain(value, final=True) if isinstance(value, float) else value)
