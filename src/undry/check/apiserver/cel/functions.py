"""The commonly used part of what Kubernetes adds to CEL (kubernetes.io/docs/reference/using-api/cel).

A rule that calls anything else, or a function here that raises, is counted as unchecked. Quantities, addresses and
URLs travel as maps with one key that no field can have.
"""

import ipaddress
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple
from urllib.parse import SplitResult, urlsplit

from undry.check.apiserver.formats import Address
from undry.check.schemas.translate import go_pattern
from undry.golang.quantity import parse_quantity

_Value = dict[str, str]


class Function(NamedTuple):
    name: str
    is_method: bool
    parameters: tuple[type, ...]
    call: Callable[..., Any]


def _amount(text: str) -> Fraction:
    if text != text.strip() or (amount := parse_quantity(text)) is None:
        raise ValueError("no quantity")
    return amount


def _address(text: str) -> Address:
    address = ipaddress.ip_address(text)
    if "%" in text or getattr(address, "ipv4_mapped", None):
        raise ValueError("no plain address")
    return address


def _interface(text: str) -> ipaddress.IPv4Interface | ipaddress.IPv6Interface:
    start, _, length = text.partition("/")
    if not re.fullmatch("0|[1-9][0-9]*", length):
        raise ValueError("no prefix length")
    return ipaddress.ip_interface(f"{_address(start)}/{length}")


def _url(text: str) -> SplitResult:
    """Go's ParseRequestURI: an absolute URL or an absolute path."""
    parts = urlsplit(text)
    is_absolute = re.match("/|[A-Za-z][-+.A-Za-z0-9]*:", text)
    has_bad_escape = re.search("%(?![0-9A-Fa-f]{2})", parts.path)
    has_bad_host = not re.fullmatch(r"(?:.*@)?(?:\[.*\]|[^ ]*?)(?::[0-9]*)?", parts.netloc) or " " in parts.netloc
    if not is_absolute or has_bad_escape or has_bad_host or re.search("[\x00-\x1f\x7f]", text):
        raise ValueError("no URL")
    return parts


_PARSERS: dict[str, Callable[[str], Any]] = {"quantity": _amount, "ip": _address, "cidr": _interface, "url": _url}


def _make(kind: str) -> Callable[[str], _Value]:
    def make(text: str) -> _Value:
        parsed = _PARSERS[kind](text)
        # Equal values must give equal maps.
        return {f"@{kind}": text if kind == "url" else str(parsed)}

    return make


def _is(kind: str) -> Callable[[str], bool]:
    def is_kind(text: str) -> bool:
        try:
            _PARSERS[kind](text)
        except ValueError:
            return False
        return True

    return is_kind


def _quantity(value: _Value) -> Fraction:
    return Fraction(value["@quantity"])


def _ip(value: _Value | str) -> Address:
    return _address(value if isinstance(value, str) else value["@ip"])


def _network(value: _Value | str) -> Any:
    return _interface(value if isinstance(value, str) else value["@cidr"]).network


def _host(value: _Value) -> str:
    return _url(value["@url"]).netloc.rpartition("@")[2]


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    found = [match.group() for match in go_pattern(pattern).finditer(text)]
    return found if limit < 0 else found[:limit]


def _sign(amount: Fraction) -> int:
    return (amount > 0) - (amount < 0)


def _contains(items: list[Any], wanted: list[Any]) -> bool:
    return all(item in items for item in wanted)


def _method(name: str, call: Callable[..., Any], *parameters: type) -> Function:
    return Function(name, True, parameters, call)


FUNCTIONS = [
    *(Function(kind, False, (str,), _make(kind)) for kind in _PARSERS),
    *(Function(f"is{name}", False, (str,), _is(name.lower())) for name in ("Quantity", "IP", "CIDR", "URL")),
    Function("sets.contains", False, (list, list), _contains),
    Function(
        "sets.equivalent", False, (list, list), lambda one, other: _contains(one, other) and _contains(other, one)
    ),
    Function("sets.intersects", False, (list, list), lambda one, other: any(item in one for item in other)),
    _method("isSorted", lambda items: items == sorted(items), list),
    _method("sum", sum, list),
    _method("min", min, list),
    _method("max", max, list),
    _method("find", lambda text, pattern: next(iter(_find_all(text, pattern)), ""), str, str),
    _method("findAll", _find_all, str, str),
    _method("findAll", _find_all, str, str, int),
    _method("compareTo", lambda one, other: _sign(_quantity(one) - _quantity(other)), dict, dict),
    _method("isGreaterThan", lambda one, other: _quantity(one) > _quantity(other), dict, dict),
    _method("isLessThan", lambda one, other: _quantity(one) < _quantity(other), dict, dict),
    _method("sign", lambda value: _sign(_quantity(value)), dict),
    _method("asApproximateFloat", lambda value: float(_quantity(value)), dict),
    _method("family", lambda value: _ip(value).version, dict),
    _method("isLoopback", lambda value: _ip(value).is_loopback, dict),
    _method("isUnspecified", lambda value: _ip(value).is_unspecified, dict),
    _method("ip", lambda value: {"@ip": str(_interface(value["@cidr"]).ip)}, dict),
    _method("masked", lambda value: {"@cidr": str(_network(value))}, dict),
    _method("prefixLength", lambda value: _network(value).prefixlen, dict),
    *(_method("containsIP", lambda outer, inner: _ip(inner) in _network(outer), dict, it) for it in (str, dict)),
    _method("getScheme", lambda value: _url(value["@url"]).scheme, dict),
    _method("getHost", _host, dict),
    _method("getHostname", lambda value: re.sub(r":[0-9]*$", "", _host(value)).strip("[]"), dict),
    _method("getPort", lambda value: "".join(re.findall(r":([0-9]*)$", _host(value))), dict),
]
