"""Letting git reach a server with the caller's credentials, none of which becomes an argument."""

import os
import re
import shlex
import sys
from urllib.parse import unquote, urlsplit

from undry.model.problems import InputError
from undry.sources.auth.credentials import Credentials, token_login
from undry.sources.auth.stores import Login
from undry.sources.git.urls import without_password
from undry.sources.web.urls import host_of

_NETWORK_URL = re.compile(r"(https?|ssh|git)://[^-/\s][^\s]*|([\w.-]+@)?\w[\w.-]*:(?![:-]|//)[^\s]+", re.IGNORECASE)
_SCP_WITH_SLASH = re.compile(r"^([\w.-]+@[\w.-]+)/")
# printf is built into the shell, so the values appear in no process's arguments.
_HELPER = (
    '!f() { test "$1" != get || printf \'username=%s\\npassword=%s\\n\' "$UNDRY_GIT_USER" "$UNDRY_GIT_PASSWORD"; }; f'
)


def git_url(url: str) -> str:
    """What to give git as an argument: no password, and scp's colon where people wrote `git@host/org/repo`."""
    plain = _SCP_WITH_SLASH.sub(r"\1:", without_password(url.strip()))
    if not _NETWORK_URL.fullmatch(plain) or "\0" in plain:
        raise InputError(f"{plain!r} is not a git URL", hint="use https://host/org/repo or git@host:org/repo")
    return plain


def git_access(credentials: Credentials, url: str, login: Login | None) -> dict[str, str]:
    """The variables to add when git talks to `git_url(url)`. Without `login`, git's own helpers and SSH apply."""
    plain = git_url(url)
    env = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git"}
    if not (sys.stdin and sys.stdin.isatty()):
        env["GIT_TERMINAL_PROMPT"] = "0"
    config = [("http.lowSpeedLimit", "1"), ("http.lowSpeedTime", "120")]
    if plain.lower().startswith(("http://", "https://")):
        _http_access(credentials, url.strip(), login, env, config)
    elif login and login.ssh_key_file:
        env["GIT_SSH_COMMAND"] = _ssh_command(login)
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(config, first):
        env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env | {"GIT_CONFIG_COUNT": str(first + len(config))}


def _ssh_command(login: Login) -> str:
    words = ["ssh", "-o", "IdentitiesOnly=yes", "-i", login.ssh_key_file]
    if login.tls.insecure:
        words += ["-o", "StrictHostKeyChecking=no", "-o", f"UserKnownHostsFile={os.devnull}"]
    elif login.known_hosts_file:
        words += ["-o", "StrictHostKeyChecking=yes", "-o", f'UserKnownHostsFile="{login.known_hosts_file}"']
    return shlex.join(words)


def _http_access(
    credentials: Credentials, url: str, login: Login | None, env: dict[str, str], config: list[tuple[str, str]]
) -> None:
    host, parts = host_of(url), urlsplit(url)
    origin = f"{parts.scheme}://{host}"
    if not login and parts.username:
        login = Login(username=unquote(parts.username), password=unquote(parts.password or ""))
        if parts.password is None and len(parts.username) < 32:
            # A plain user name, whose password the caller's helper knows; a long one is a token.
            config.append((f"credential.{origin}.username", login.username))
            login = None
    if login and (login.username or login.password):
        # An empty entry sets the caller's helpers aside, so that they neither answer first nor store the password.
        config.append((f"credential.{origin}.helper", ""))
    elif not login and (token := credentials.token_for(url)):
        login = token_login(url, token)
    if not login:
        return
    if login.username or login.password:
        # Git asks a helper again for the host that it is redirected to, which it does not do for a header.
        config.append((f"credential.{origin}.helper", _HELPER))
        env |= {"UNDRY_GIT_USER": login.username or "x-access-token", "UNDRY_GIT_PASSWORD": login.password.rstrip("\n")}
    if login.tls.ca_file:
        # The variable, since it would beat the setting.
        env["GIT_SSL_CAINFO"] = login.tls.ca_file
    per_host = {
        "extraHeader": login.bearer_token and f"Authorization: Bearer {login.bearer_token}",
        "sslCert": login.tls.cert_file,
        "sslKey": login.tls.key_file,
        "sslVerify": "false" if login.tls.insecure else "",
    }
    if any(per_host.values()):
        config += [(f"http.{origin}.{key}", value) for key, value in per_host.items() if value]
        config.append(("http.followRedirects", "false"))
