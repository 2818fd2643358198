"""GitHub Apps' private keys stay in the main process, since one App often serves both to read and to write.

A worker gets a handle in place of the key, and trades it for a token when it needs one.
"""

import secrets
from collections.abc import Iterable

import msgspec

from undry.controller.cluster.apps import digest
from undry.controller.cluster.keyring import Entries, is_under
from undry.controller.workers.children import Ask
from undry.model.options import Options
from undry.model.problems import InputError
from undry.sources.auth.github_app import KEY_ENTRY, GitHubApp
from undry.sources.auth.stores import Login, secret_login
from undry.sources.memo import Memo
from undry.sources.services import Services
from undry.sources.web.urls import public_url

TOKEN_TOPIC = "token"
_HANDLE = "withheld-"


class AppKeys:
    """The keys that are held back from one worker."""

    def __init__(self, services: Services, logins: Memo[Login]) -> None:
        self._scratch, self._app_tokens, self._logins = services.scratch, services.app_tokens, logins
        self._held: dict[str, tuple[Entries, bool]] = {}

    def withhold(self, entries: Entries, *, read_only: bool = True) -> Entries:
        if not entries.get(KEY_ENTRY):
            return entries
        handle = _HANDLE + secrets.token_hex(16)
        self._held[handle] = entries, read_only
        return entries | {KEY_ENTRY: handle}

    def answer(self, asked: object) -> str:
        handle, url = msgspec.convert(asked, tuple[str, str])
        entries, read_only = self._held[handle]
        if not is_under(url, entries["url"]):
            raise InputError(f"the Secret of this GitHub App does not cover {public_url(url)}")
        login = self._logins.get(digest(entries), lambda: secret_login(entries, self._scratch))
        assert login.github_app
        return self._app_tokens.get(login.github_app, url, login.tls, read_only=read_only)


def worker_services(options: Options, logins: Iterable[Entries], ask: Ask, parent: Services | None = None) -> Services:
    """In a worker: services that log in with what it was handed."""

    def trade(app: GitHubApp, url: str) -> str:
        # An App from --repo-creds comes with its key.
        return ask(TOKEN_TOPIC, (app.private_key, url)) if app.private_key.startswith(_HANDLE) else ""

    return Services(options, parent.report if parent else None, logins=logins, trade=trade, parent=parent)
