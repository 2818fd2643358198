"""Credentials in URLs, wherever in a text those stand."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_USER_INFO = re.compile(
    # People leave `@` and `/` in a password unescaped. Digits before a slash are a port.
    r"""://(?P<user>[^\s/@:"']*)(?::(?P<password>[^\s/"]+|(?!\d*[/?#])[^\s@"]{1,200}))?@(?=[\w\[$({<])"""
)
_PARAMETER = re.compile(
    r"""(?i)[?&;](?:[\w-]{0,20}(?:token|password|secret|signature|api[-_]?key)|sig|pwd|sshkey)=([^\s&;"'#\\]+)"""
)
_PLACEHOLDER = re.compile(r"\$[({]|\$[A-Z_]+$|\{\{|<|%[sv(]|\*+$|\{\w*\}$")
# Over HTTP, a user name of this length with no password is a token.
_TOKEN_LENGTH = 16


def credential_spans(text: str) -> list[tuple[int, int]]:
    return [span for span in _spans(text) if not _PLACEHOLDER.match(text, *span)] if "://" in text else []


def url_credentials(text: str) -> list[str]:
    """As written and decoded."""
    written = [text[start:stop] for start, stop in credential_spans(text)]
    return [*written, *map(unquote, written)]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for found in _USER_INFO.finditer(text):
        is_web = text[max(0, found.start() - 5) : found.start()].lower().endswith(("http", "https"))
        if is_web and len(found["user"]) >= _TOKEN_LENGTH and found["password"] in (None, "x-oauth-basic"):
            yield found.span("user")
        elif found["password"]:
            yield found.span("password")
    yield from (found.span(1) for found in _PARAMETER.finditer(text))
