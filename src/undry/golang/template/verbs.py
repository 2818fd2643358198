"""One value under one `printf` directive."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

from undry.golang.template.budget import Budget
from undry.golang.template.syntax.literals import quote
from undry.golang.template.values import GoObject, Nil, Uint8, Uint64, to_bytes, type_name, valid_text

_BASES = {"v": "d", "d": "d", "b": "b", "o": "o", "O": "o", "x": "x", "X": "X"}


class Directive(NamedTuple):
    verb: str
    flags: str
    width: int
    precision: int | None

    @property
    def go_syntax(self) -> bool:
        return self.verb == "v" and "#" in self.flags

    @property
    def pads_with_zeros(self) -> bool:
        return "0" in self.flags and "-" not in self.flags

    def pad(self, text: str, *, zeros: bool = True) -> str:
        if "-" in self.flags:
            return text.ljust(self.width)
        return text.rjust(self.width, "0" if zeros and self.pads_with_zeros else " ")

    def sign(self, *, negative: bool) -> str:
        return "-" if negative else "+" if "+" in self.flags else " " if " " in self.flags else ""


def format_operand(value: Any, directive: Directive, budget: Budget) -> str:
    if directive.verb == "v":
        # With %v the plus asks for field names, not for signs.
        directive = directive._replace(flags=directive.flags.replace("+", ""))
    if value is None:
        return directive.pad("<nil>") if directive.verb in "vT" else f"%!{directive.verb}(<nil>)"
    if directive.verb == "T":
        return _string(type_name(value), directive._replace(verb="s")) or ""
    return _value(value, directive, budget)


def _value(value: Any, directive: Directive, budget: Budget) -> str:
    text: str | None = None
    if value is None:
        return "interface {}(nil)" if directive.go_syntax else "<nil>"
    if isinstance(value, list | dict):
        return _collection(value, directive, budget)
    # Each element of a collection is padded, so a short directive can ask for a great deal.
    budget.allocate(max(directive.width, directive.precision or 0))
    if isinstance(value, str) or (isinstance(value, GoObject) and directive.verb in "vsxXq"):
        text = _string(str(value), directive)
    elif isinstance(value, bool):
        text = directive.pad(str(value).lower()) if directive.verb in "tv" else None
    elif isinstance(value, int):
        text = _integer(value, directive)
    elif isinstance(value, float):
        text = _float(value, directive)
    elif isinstance(value, complex) and (real := _float(value.real, directive)):
        text = f"({real}{_float(value.imag, directive._replace(flags=directive.flags + '+'))}i)"
    if text is None:
        if isinstance(value, float):
            shown = _value(value, directive._replace(verb="g"), budget)
        else:
            shown = _value(value, directive._replace(verb="v", flags=directive.flags.replace("#", "")), budget)
        return f"%!{directive.verb}({type_name(value)}={shown})"
    return text


def _collection(value: list[Any] | dict[str, Any], directive: Directive, budget: Budget) -> str:
    if isinstance(value, list):
        parts = [_value(item, directive, budget) for item in value]
    else:
        parts = [f"{_value(key, directive, budget)}:{_value(value[key], directive, budget)}" for key in sorted(value)]
    if directive.go_syntax:
        return type_name(value) + ("(nil)" if isinstance(value, Nil) else "{" + ", ".join(parts) + "}")
    return ("[" if isinstance(value, list) else "map[") + " ".join(parts) + "]"


def _string(value: str, directive: Directive) -> str | None:
    verb, flags = directive.verb, directive.flags
    if verb in "xX":
        data = to_bytes(value)[: directive.precision]
        prefix = "0x" if "#" in flags and data else ""
        text = prefix + (data.hex(" ").replace(" ", " " + prefix) if " " in flags else data.hex())
        return directive.pad(text.upper() if verb == "X" else text)
    value = value[: directive.precision]
    if verb == "q" and "#" in flags and _can_backquote(value):
        return directive.pad(f"`{value}`")
    if verb == "q" or directive.go_syntax:
        return directive.pad(quote(value, ascii_only="+" in flags))
    return directive.pad(value) if verb in "sv" else None


def _can_backquote(text: str) -> bool:
    return valid_text(text) == text and not any(c in "`\x7f\ufeff" or (c < " " and c != "\t") for c in set(text))


def _integer(value: int, directive: Directive) -> str | None:
    verb, flags, precision = directive.verb, directive.flags, directive.precision
    if verb in "cqU":
        return _rune(value, directive)
    if verb not in _BASES:
        return None
    if directive.go_syntax and isinstance(value, Uint8 | Uint64):
        verb = "x"
    if precision == 0 and value == 0:
        return directive.pad("", zeros=False)
    sign = directive.sign(negative=value < 0)
    if precision is None:
        precision = directive.width - len(sign) if directive.pads_with_zeros else 0
    digits = format(abs(value), _BASES[verb]).rjust(precision, "0")
    if "#" in flags and verb in "bxX":
        digits = "0" + verb + digits
    elif "#" in flags and verb in "oO" and digits[0] != "0":
        digits = "0" + digits
    return directive.pad(sign + ("0o" if verb == "O" else "") + digits, zeros=False)


def _rune(value: int, directive: Directive) -> str:
    is_valid = 0 <= value <= 0x10FFFF and not 0xD800 <= value <= 0xDFFF
    character = chr(value) if is_valid else "\ufffd"
    if directive.verb == "c":
        return directive.pad(character)
    if directive.verb == "q":
        return directive.pad(quote(character, mark="'", ascii_only="+" in directive.flags))
    text = "U+" + f"{value % (1 << 64):X}".rjust(max(directive.precision or 0, 4), "0")
    if "#" in directive.flags and is_valid and character.isprintable():
        text += f" '{character}'"
    return directive.pad(text, zeros=False)


def _float(value: float, directive: Directive) -> str | None:
    if directive.verb not in "vbgGxXfFeE":
        return None
    if math.isnan(value):
        return directive.pad(directive.sign(negative=False) + "NaN", zeros=False)
    sign = directive.sign(negative=math.copysign(1, value) < 0)
    if math.isinf(value):
        return directive.pad((sign or "+") + "Inf", zeros=False)
    digits = _magnitude(abs(value), directive)
    if directive.pads_with_zeros:
        return sign + digits.rjust(directive.width - len(sign), "0")
    return directive.pad(sign + digits)


def _magnitude(value: float, directive: Directive) -> str:
    verb, precision = directive.verb, directive.precision
    sharp = "#" if "#" in directive.flags and verb != "v" else ""
    if verb in "eEfF":
        return format(value, f"{sharp}.{6 if precision is None else precision}{verb}")
    if verb == "b":
        exponent = max(math.frexp(value)[1] - 53, -1074) if value else -1074
        return f"{int(math.ldexp(value, -exponent))}p{exponent:+d}"
    if verb in "xX":
        text = _hexadecimal(value, precision, 4 if sharp and verb == "x" else 0, point=bool(sharp))
    elif precision is not None:
        text = format(value, f"{sharp}.{precision}g")
    else:
        shortest = Decimal(repr(value)).normalize()
        count = max(len(shortest.as_tuple().digits), 6 if sharp else 1)
        if -4 <= shortest.adjusted() < 6:
            text = format(value, f"#.{count}g") if sharp else format(shortest, "f")
        else:
            text = f"{format(shortest, f'.{count - 1}e').partition('e')[0]}e{shortest.adjusted():+03d}"
    return text.upper() if verb in "GX" else text


def _hexadecimal(value: float, precision: int | None, fewest: int, *, point: bool) -> str:
    fraction, exponent = math.frexp(value)
    exponent -= bool(value)
    places = 13 if precision is None else min(precision, 13)
    mantissa = round(math.ldexp(fraction, 1 + 4 * places))
    if mantissa >> (1 + 4 * places):
        mantissa, exponent = mantissa >> 1, exponent + 1
    digits = f"{mantissa:0{places + 1}x}"
    tail = digits[1:].rstrip("0").ljust(fewest, "0") if precision is None else digits[1:].ljust(precision, "0")
    return f"0x{digits[0]}{'.' if tail or point else ''}{tail}p{exponent:+03d}"
