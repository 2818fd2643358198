"""Kubernetes quantities (apimachinery's pkg/api/resource), such as 500m and 1Gi."""

import re
from fractions import Fraction

__all__ = ["parse_quantity"]

_QUANTITY = re.compile(r"([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?[0-9]+))?")
_DECIMAL = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
# Far past what any cluster means, and cheap to compute with.
_LARGEST_EXPONENT = 400
_LONGEST = 1000


def parse_quantity(value: object) -> Fraction | None:
    """The amount that a string or a JSON number stands for. None if it is no quantity."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value).strip()
    if len(text) > _LONGEST or not (found := _QUANTITY.fullmatch(text)):
        return None
    digits, suffix, exponent = found.groups()
    if suffix in _BINARY:
        return Fraction(digits) * int(_BINARY[suffix])
    power = _DECIMAL[suffix] if suffix else max(-_LARGEST_EXPONENT, min(int(exponent or 0), _LARGEST_EXPONENT))
    return Fraction(digits) * Fraction(10) ** power
