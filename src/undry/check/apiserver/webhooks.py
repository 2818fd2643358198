"""How the API server reaches a webhook, for admission and for conversion (apiserver's pkg/util/webhook)."""

import re

from undry.check.apiserver.checks import each, even_if_empty, exactly_one, no_repeats, required, struct, text_that
from undry.check.apiserver.field import Field, Refusals
from undry.check.apiserver.formats import DNS_1035_LABEL, PORT, is_subdomain

_URL = re.compile(r"https://[^/?#@\s]+(?:/[^?#]*)?\??#?", re.IGNORECASE)


def _is_service_path(path: str) -> bool:
    return path == "/" or (path[0] == "/" and all(map(is_subdomain, path[1:].removesuffix("/").split("/"))))


def _a_known_version(versions: Field) -> Refusals:
    if not {"v1", "v1beta1"} & set(versions.texts):
        yield versions.refuse("must have v1 or v1beta1")


REVIEW_VERSIONS = required(each(DNS_1035_LABEL), no_repeats, _a_known_version)
_SERVICE = {
    "name": required(),
    "namespace": required(),
    "port": PORT,
    "path": text_that(_is_service_path, "must start with /, and each segment be lower-case letters, digits, - and ."),
}
CLIENT_CONFIG = struct(
    {
        "url": even_if_empty(text_that(_URL.fullmatch, "must be an https URL without user, query or fragment")),
        "service": struct(_SERVICE),
    },
    exactly_one("url", "service"),
)
