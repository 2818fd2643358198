"""Forms of text that many kinds share (apimachinery's pkg/util/validation)."""

import ipaddress
import re

from undry.check.apiserver.checks import between, text_that
from undry.check.apiserver.field import Field, Refusals
from undry.golang.selectors import is_label_key, is_label_value

_WORD = re.compile(r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?")
_CONFIG_KEY = re.compile(r"[-._a-zA-Z0-9]{1,253}")
_PERCENT = re.compile(r"([0-9]{1,18})%")
_LEADING_ZEROS = re.compile(r"(?<![^.:])0+(?=[0-9]+(?:\.|$))")

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def is_dns_label(text: str) -> bool:
    return len(text) <= 63 and _WORD.fullmatch(text) is not None


def is_subdomain(text: str) -> bool:
    return len(text) <= 253 and all(map(_WORD.fullmatch, text.split(".")))


def is_port_name(text: str) -> bool:
    return len(text) <= 15 and is_dns_label(text) and "--" not in text and re.search("[a-z]", text) is not None


def is_path_segment(text: str) -> bool:
    return text not in (".", "..") and "/" not in text and "%" not in text


def parse_address(text: str) -> Address | None:
    """Kubernetes allows leading zeros, which Python does not, and no zone."""
    try:
        return None if "%" in text else ipaddress.ip_address(_LEADING_ZEROS.sub("", text) if "." in text else text)
    except ValueError:
        return None


def parse_network(text: str) -> Network | None:
    start, _, length = text.partition("/")
    if (address := parse_address(start)) is None or not re.fullmatch("[0-9]{1,9}", length):
        return None
    return ipaddress.ip_network((address, int(length)), False) if int(length) <= address.max_prefixlen else None


def percentage(field: Field) -> int | None:
    return int(found[1]) if (found := _PERCENT.fullmatch(field.text)) else None


DNS_LABEL = text_that(is_dns_label, "must be at most 63 lower-case letters, digits and inner dashes")
DNS_1035_LABEL = text_that(
    lambda text: is_dns_label(text) and text[0].isalpha(),
    "must be at most 63 lower-case letters, digits and inner dashes, starting with a letter",
)
SUBDOMAIN = text_that(is_subdomain, "must be at most 253 lower-case letters, digits, and inner dashes and dots")
PATH_SEGMENT = text_that(is_path_segment, "must not be . or .., nor contain / or %")
QUALIFIED_NAME = text_that(
    is_label_key, "must be an optional domain and slash, then at most 63 letters, digits and inner -_."
)
LABEL_VALUE = text_that(is_label_value, "must be at most 63 letters, digits and inner -_.")
CONFIG_KEY = text_that(
    lambda text: _CONFIG_KEY.fullmatch(text) and text != "." and not text.startswith(".."),
    "is not a valid key: at most 253 letters, digits and -_., not starting with ..",
)
DOMAIN_PREFIXED_PATH = text_that(
    lambda text: is_subdomain(text.partition("/")[0]) and re.fullmatch(r"[^/]+/[-A-Za-z0-9/._~%!$&'()*+,;=:]+", text),
    "must be a domain, a slash and a name, such as example.com/name",
)
CSI_DRIVER_NAME = text_that(
    lambda name: len(name) <= 63 and is_subdomain(name.lower()), "must be a domain of at most 63 characters"
)
IP_ADDRESS = text_that(parse_address, "must be an IP address")
CIDR = text_that(parse_network, "must be a network such as 10.0.0.0/8")
PORT = between(1, 65535)
PORT_NAME = text_that(
    is_port_name, "must be at most 15 lower-case letters, digits and single inner dashes, with at least one letter"
)
NO_BACKSTEPS = text_that(lambda text: ".." not in text.split("/"), "must not contain ..")
RELATIVE_PATH = text_that(
    lambda text: not text.startswith("/") and ".." not in text.split("/"), "must be a relative path without .."
)


def port_or_name(field: Field) -> Refusals:
    if field.text.isascii() and field.text.isdigit():
        yield field.refuse("is a string, so it is read as a port's name, which needs a letter", "remove the quotes")
    else:
        yield from PORT_NAME(field)
        yield from PORT(field)


def count_or_percentage(field: Field) -> Refusals:
    if field.number < 0:
        yield field.refuse("must be at least 0")
    elif type(field.value) is str and percentage(field) is None:
        yield field.refuse("must be a whole number without quotes, or a percentage such as 25%")


def count_or_share(field: Field) -> Refusals:
    """As `count_or_percentage`, up to 100%."""
    yield from count_or_percentage(field)
    if (percentage(field) or 0) > 100:
        yield field.refuse("must be at most 100%")


def is_zero(field: Field) -> bool:
    """For a count or percentage."""
    return field.value == 0 or percentage(field) == 0
