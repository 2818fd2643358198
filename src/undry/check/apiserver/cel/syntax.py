"""CEL that an object holds, such as a CRD's rules."""

from undry.check.apiserver.cel.engine import syntax_error
from undry.check.apiserver.field import Field, Refusals


def expression(text: Field) -> Refusals:
    if text.text and (error := syntax_error(text.text)):
        yield text.refuse(f"is no CEL expression: {error}")
