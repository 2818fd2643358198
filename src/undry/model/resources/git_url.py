"""Argo CD's way to compare repository URLs (NormalizeGitURL in util/git/git.go)."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote_to_bytes

_SSH = re.compile(r"(ssh://)?[^/:]*@[^@]+")
_PARTS = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*:)?(?://(?P<authority>[^/?#]*))?(?P<path>[^?#]*)(?P<rest>.*)")
_HOST = re.compile(r"(\[[^\]]*\]|(?!\[)[\w!$&'()*+,;=:<>\"\[\].~%-]*?)(:\d*)?")
_KEPT_PATH = re.compile(r"[a-z0-9!$&'()*+,;=:@\[\]%/._~-]*")
_UNPARSABLE = re.compile(r"[\x00-\x1f\x7f]|%(?![0-9a-f]{2})")


@lru_cache(maxsize=4096)
def normalize_git_url(url: str) -> str:
    """Lower case, without `.git`, and with SSH's spellings unified. Empty if Go could not parse it.

    Patterns in `sourceRepos` pass through this too, which is why braces do not work there.
    """
    url = url.strip().lower()
    if _SSH.fullmatch(url) and not url.startswith("ssh://"):
        url = "ssh://" + url.replace(":", "/", 1)
    url = url.removesuffix(".git")
    parts = _PARTS.fullmatch(url)
    if not parts or _UNPARSABLE.search(url):
        return ""
    path = parts["path"]
    if parts["authority"] is not None:
        host = _HOST.fullmatch(parts["authority"].rpartition("@")[2])
        if not host or (":" in host[1] and not host[2] and not host[1].startswith("[")):
            return ""
    elif not parts["scheme"] and ":" in path.partition("/")[0]:
        return ""
    is_opaque = parts["scheme"] and not path.startswith("/")
    if not is_opaque and not _KEPT_PATH.fullmatch(path):
        path = quote(unquote_to_bytes(path), safe="$&+,/:;=@")
    return (url[: parts.start("path")] + path + parts["rest"]).removeprefix("ssh://")
