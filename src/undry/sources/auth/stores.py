"""Readers for the places where callers already keep credentials: Helm, Docker and Argo CD's Secrets."""

import base64
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from undry.golang.yaml.reader import YamlError, load_all
from undry.model.objects import Resource, dig
from undry.model.problems import InputError, Origin
from undry.model.resources.cluster import SECRET_TYPE_LABEL, secret_fields
from undry.sources.auth.github_app import GitHubApp, github_app
from undry.sources.process import run
from undry.sources.web.http import Tls
from undry.sources.web.urls import host_of

KNOWN_HOSTS_ENTRY, AUTHORITY_ENTRY = "undry.dev/knownHosts", "undry.dev/authority"
_REPOSITORY_TYPES = ("repository", "repo-creds", "repository-write", "repo-write-creds")
_DOCKER_HUB = {"docker.io", "registry-1.docker.io", "index.docker.io"}


class Login(msgspec.Struct, frozen=True):
    url: str = ""
    name: str = ""
    type: str = "helm"
    username: str = ""
    password: str = ""
    bearer_token: str = ""
    # Docker's OAuth refresh token.
    identity_token: str = ""
    ssh_key_file: str = ""
    known_hosts_file: str = ""
    github_app: GitHubApp | None = None
    tls: Tls = Tls()
    plain_http: bool = False
    # Whether charts that the index keeps on other hosts get these credentials too.
    pass_to_all: bool = False

    @property
    def has_secret(self) -> bool:
        return self != Login(self.url, self.name, self.type)

    def __repr__(self) -> str:
        return f"Login(type={self.type!r}, name={self.name!r})"


def repository_secrets(file: Path, scratch: Path) -> Iterator[Login]:
    """The repository and repo-creds Secrets in a file, as `kubectl get secret -o yaml` or git would hold them."""
    documents = _read_yaml(file)
    secrets = [item for document in documents for item in dig(document, "items") or [document]]
    wanted = [s for s in secrets if dig(s, "metadata", "labels", SECRET_TYPE_LABEL) in _REPOSITORY_TYPES]
    if not wanted:
        raise InputError(
            "holds no repository Secret", at=Origin(str(file)), hint=f"label each with {SECRET_TYPE_LABEL}"
        )
    for secret in wanted:
        data = secret_fields(Resource(secret, Origin(str(file))))
        if not data.get("url"):
            raise InputError(f"Secret {dig(secret, 'metadata', 'name')!r} has no url", at=Origin(str(file)))
        yield secret_login(data, scratch)


def secret_login(data: Mapping[str, str], scratch: Path) -> Login:
    """From a repository Secret's entries, and the two that stand for what Argo CD keeps in ConfigMaps."""
    certificate, key, ssh_key, known_hosts, authority = (
        _private_file(scratch, data.get(name))
        for name in ("tlsClientCertData", "tlsClientCertKey", "sshPrivateKey", KNOWN_HOSTS_ENTRY, AUTHORITY_ENTRY)
    )
    insecure = "true" in (data.get("insecure"), data.get("insecureIgnoreHostKey"))
    return Login(
        url=data["url"].strip(),
        name=data.get("name", ""),
        type=data.get("type") or "git",
        username=data.get("username", ""),
        password=data.get("password", ""),
        bearer_token=data.get("bearerToken", ""),
        ssh_key_file=ssh_key,
        known_hosts_file=known_hosts,
        github_app=github_app(data),
        tls=Tls(ca_file=authority, cert_file=certificate, key_file=key, insecure=insecure),
        plain_http=data.get("insecureOCIForceHttp") == "true",
    )


def helm_repositories() -> list[Login]:
    """What `helm repo add` has stored."""
    file = Path(os.environ.get("HELM_REPOSITORY_CONFIG") or _helm_folder() / "repositories.yaml")
    entries = (
        [e for document in _read_yaml(file) for e in dig(document, "repositories") or ()] if file.is_file() else []
    )
    return [_helm_login(entry) for entry in entries if isinstance(dig(entry, "url"), str)]


def docker_login(host: str) -> Login | None:
    """What `helm registry login`, else `docker login`, has stored for a registry."""
    files = (
        Path(os.environ.get("HELM_REGISTRY_CONFIG") or _helm_folder() / "registry/config.json"),
        Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker") / "config.json",
    )
    hosts, server = (_DOCKER_HUB, "https://index.docker.io/v1/") if host in _DOCKER_HUB else ({host}, host)
    for file in filter(Path.is_file, files):
        try:
            config = json.loads(file.read_bytes() or b"{}")
            helper = dig(config, "credHelpers", server) or dig(config, "credHelpers", host) or dig(config, "credsStore")
            stored = (entry for key, entry in (dig(config, "auths") or {}).items() if host_of(key) in hosts)
            login = (_ask_helper(helper, server) if helper else None) or _docker_entry(next(stored, {}))
        except (OSError, ValueError, TypeError, AttributeError):
            raise InputError("is not a valid registry configuration", at=Origin(str(file))) from None
        if login:
            return login
    return None


def _helm_login(entry: dict[str, Any]) -> Login:
    text = {key: _as_text(value) for key, value in entry.items() if value is not None}
    insecure = text.get("insecure_skip_tls_verify") == "true"
    return Login(
        url=text["url"],
        name=text.get("name", ""),
        username=text.get("username", ""),
        password=text.get("password", ""),
        tls=Tls(text.get("caFile", ""), text.get("certFile", ""), text.get("keyFile", ""), insecure),
        pass_to_all=text.get("pass_credentials_all") == "true",
    )


def _docker_entry(entry: dict[str, str]) -> Login | None:
    username, _, password = base64.b64decode(entry.get("auth", "")).decode().partition(":")
    login = Login(
        username=username or entry.get("username", ""),
        password=password or entry.get("password", ""),
        identity_token=entry.get("identitytoken", ""),
        bearer_token=entry.get("registrytoken", ""),
    )
    return login if login.has_secret else None


def _ask_helper(helper: str, server: str) -> Login | None:
    program = shutil.which(f"docker-credential-{helper}") if re.fullmatch(r"[\w.-]+", helper) else None
    if not program:
        return None
    done = run([program, "get"], stdin=server.encode(), env=os.environ)
    if done.code:
        return None
    answer = json.loads(done.stdout)
    if answer.get("Username") == "<token>":
        return Login(identity_token=answer.get("Secret", ""))
    return Login(username=answer.get("Username", ""), password=answer.get("Secret", ""))


def _helm_folder() -> Path:
    if folder := os.environ.get("HELM_CONFIG_HOME"):
        return Path(folder)
    default = Path.home() / ("Library/Preferences" if sys.platform == "darwin" else ".config")
    return Path(os.environ.get("XDG_CONFIG_HOME") or default) / "helm"


def _read_yaml(file: Path) -> list[Any]:
    try:
        return load_all(file.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from error
    except YamlError as error:
        # The parser's own words could quote a password.
        raise InputError("is not valid YAML", at=Origin(str(file), error.line)) from None


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _private_file(scratch: Path, text: str | None) -> str:
    """Keys reach ssh and the TLS library only as files, which we make readable by the user alone."""
    if not text:
        return ""
    descriptor, path = tempfile.mkstemp(dir=scratch, prefix="key-")
    with os.fdopen(descriptor, "w") as file:
        file.write(text.rstrip("\n") + "\n")
    return path
