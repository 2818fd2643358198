"""Push webhooks of GitHub, GitLab and Gitea. A delivery only says which repository to poll now."""

import hashlib
import hmac
from collections.abc import Mapping
from urllib.parse import parse_qs

import msgspec

from undry.model.objects import text_at
from undry.sources.git import urls

_EVENT_HEADERS = ("x-gitea-event", "x-github-event", "x-gitlab-event")
_PUSHES = ("push", "Push Hook", "Tag Push Hook")
_URL_FIELDS = ("clone_url", "ssh_url", "html_url", "git_http_url", "git_ssh_url", "web_url")


class _Push(msgspec.Struct):
    """All else is skipped unparsed, so a long list of commits costs no memory."""

    repository: dict[str, object] = {}
    project: dict[str, object] = {}


def is_authentic(headers: Mapping[str, str], body: bytes, secret: bytes) -> bool:
    """`headers` have names in lower case. GitHub and Gitea sign the body, and GitLab sends the secret itself."""
    signature = hmac.new(secret, body, hashlib.sha256).hexdigest().encode()
    proofs = {"x-hub-signature-256": b"sha256=" + signature, "x-gitea-signature": signature, "x-gitlab-token": secret}
    return any(hmac.compare_digest(headers.get(name, "").encode("latin-1"), it) for name, it in proofs.items())


def pushed_repositories(headers: Mapping[str, str], body: bytes) -> set[str]:
    """Each name of the repository; nothing for another event. Raises ValueError if the body is malformed."""
    if not any(headers.get(name) in _PUSHES for name in _EVENT_HEADERS):
        return set()
    if headers.get("content-type", "").startswith("application/x-www-form-urlencoded") and body[:1] != b"{":
        body = parse_qs(body.decode(), max_num_fields=8).get("payload", [""])[0].encode()
    try:
        push = msgspec.json.decode(body, type=_Push)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError("the body is not the JSON of a push") from error
    found = (text_at(part, field) for part in (push.repository, push.project) for field in _URL_FIELDS)
    return {urls.identity(url) for url in found if url}
