"""The proxy variables."""

import os
from urllib.parse import unquote

from undry.model.problems import MissingInputError

_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")


def proxy_variables() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in _VARIABLES and value}


def proxy_passwords() -> list[str]:
    """As written and decoded. The URL may lack its scheme."""
    logins = (url.split("://", 1)[-1].rpartition("@")[0] for url in proxy_variables().values())
    passwords = [login.partition(":")[2] for login in logins]
    return [text for password in passwords if password for text in (password, unquote(password))]


def unusable_proxy() -> MissingInputError:
    """For when the HTTP client rejects the environment. Its own message would quote the password."""
    import httpx2

    for name, url in proxy_variables().items():
        try:
            httpx2.Proxy(url if "://" in url else f"http://{url}")
        except (ValueError, httpx2.InvalidURL):
            hint = "write it as http://, https://, socks5:// or socks5h://[USER:PASSWORD@]HOST:PORT, or unset it"
            return MissingInputError(f"the variable {name} is not a proxy URL that undry can use", hint=hint)
    return MissingInputError("the proxy settings are malformed", hint="correct NO_PROXY, or the system's settings")
