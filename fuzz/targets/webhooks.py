"""The body of a push webhook."""

from urllib.parse import quote

from undry.controller.server.webhooks import pushed_repositories

_PUSH = b'{"repository":{"clone_url":"https://example.com/a/b.git"},"project":{"git_ssh_url":"git@example.com:a/b"}}'
ERRORS = (ValueError,)
SEEDS = [_PUSH, b"payload=" + quote(_PUSH).encode()]


def run(data):
    headers = {"x-github-event": "push", "content-type": "application/x-www-form-urlencoded"}
    assert all(name == name.lower() for name in pushed_repositories(headers, data))
