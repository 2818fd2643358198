"""Taking web URLs apart, and showing them without their secrets."""

import re
from urllib.parse import urlsplit

from undry.model.problems import InputError
from undry.sources.git.urls import without_password

_DEFAULT_PORTS = {"http": 80, "https": 443}


def public_url(url: str) -> str:
    """The URL without user, password or query, any of which may be a secret."""
    return without_password(url).partition("?")[0]


def origin_of(url: str) -> tuple[str, str, int]:
    """Scheme, host and port: what must be equal before a credential is sent."""
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or _DEFAULT_PORTS.get(parts.scheme, 0)
    except ValueError:
        raise InputError(f"{public_url(url)!r} is not a valid URL") from None


def host_of(url: str) -> str:
    """The host as people write it, with the port unless that is the scheme's own. The scheme may be missing."""
    scheme, host, port = origin_of(url if "://" in url else f"https://{url}")
    host = f"[{host}]" if ":" in host else host
    return host if port == _DEFAULT_PORTS.get(scheme, 0) else f"{host}:{port}"


def api_host_of(host: str) -> str:
    """The services that serve their API from a host of its own. A token for the site is one for that host too."""
    return f"api.{host}" if re.fullmatch(r"github\.com|bitbucket\.org|[\w-]+\.ghe\.com", host) else host


def is_loopback(url: str) -> bool:
    host = origin_of(url if "://" in url else f"https://{url}")[1]
    return host in ("localhost", "::1") or re.fullmatch(r"127(\.\d{1,3}){3}", host) is not None
