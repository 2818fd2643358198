"""Turns a Connection into an HTTP client, with lightkube's TLS and authentication.

Credential programs are run here, since lightkube rejects those of `client.authentication.k8s.io/v1`, takes no
client certificate from them and ignores expiry.
"""

import base64
import json
import os
import time
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from undry.model.limits import MIB, Limits
from undry.model.problems import InputError, MissingInputError, UndryError
from undry.sources.kube.connection import Connection
from undry.sources.kube.errors import ForbiddenError
from undry.sources.process import run
from undry.sources.web.http import accept_private_authority
from undry.version import VERSION

if TYPE_CHECKING:
    import httpx2

_EXEC_VERSIONS = tuple(f"client.authentication.k8s.io/{version}" for version in ("v1", "v1beta1", "v1alpha1"))
_EXEC_LIMITS = Limits(render_seconds=120, output_bytes=MIB)
_EXPIRY_MARGIN_SECONDS = 10


class Login(NamedTuple):
    http: "httpx2.Client"
    expires: float

    @property
    def is_fresh(self) -> bool:
        return time.time() < self.expires - _EXPIRY_MARGIN_SECONDS


class _Credential(msgspec.Struct, rename="camel"):
    token: str | None = None
    client_certificate_data: str | None = None
    client_key_data: str | None = None
    expiration_timestamp: datetime | None = None


class _ExecOutput(msgspec.Struct):
    status: _Credential


def log_in(connection: Connection, timeout: float) -> Login:
    try:
        from lightkube.config import client_adapter, models
        from lightkube.core.exceptions import ConfigError
    except ImportError:
        raise MissingInputError(
            "talking to a cluster needs undry's `kube` extra", hint="install undry again with the extra: '.[kube]'"
        ) from None
    import httpx2

    user, expires = dict(connection.user), float("inf")
    if program := user.pop("exec", None):
        credential = _run_credential_program(program, connection)
        if credential.token:
            user["token"] = credential.token
        if credential.client_certificate_data and credential.client_key_data:
            user["client-certificate-data"] = base64.b64encode(credential.client_certificate_data.encode()).decode()
            user["client-key-data"] = base64.b64encode(credential.client_key_data.encode()).decode()
        if credential.expiration_timestamp:
            expires = credential.expiration_timestamp.timestamp()
    if isinstance(user.get("token"), str):
        user["token"] = user["token"].strip()
    try:
        account = msgspec.convert(user, models.User)
        cluster = msgspec.convert(dict(connection.cluster), models.Cluster)
        tls = client_adapter.verify_cluster(cluster, account, Path)
        if cluster.certificate_auth or cluster.certificate_auth_data:
            accept_private_authority(tls)
        http = httpx2.Client(
            base_url=connection.server if "://" in connection.server else f"https://{connection.server}",
            verify=tls,
            auth=client_adapter.user_auth(account),
            proxy=connection.cluster.get("proxy-url"),
            headers=[("User-Agent", f"undry/{VERSION}"), *_impersonation(user)],
            timeout=timeout,
        )
    except (ConfigError, OSError, ValueError, TypeError, msgspec.ValidationError, httpx2.InvalidURL) as error:
        raise InputError(f"cannot use the credentials of cluster {connection.name!r}: {error}") from None
    return Login(http, expires)


def _impersonation(user: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Ignoring `as` would act with more rights than the kubeconfig asks for."""
    headers = [("Impersonate-User", user["as"])] if user.get("as") else []
    return headers + [("Impersonate-Group", group) for group in user.get("as-groups") or ()]


def _run_credential_program(program: Mapping[str, Any], connection: Connection) -> _Credential:
    command, version = str(program.get("command")), program.get("apiVersion")
    what = f"the credential program {command!r} of cluster {connection.name!r}"
    if version not in _EXEC_VERSIONS:
        raise InputError(f"{what} has the unknown apiVersion {version!r}", hint=f"use {_EXEC_VERSIONS[0]}")
    spec: dict[str, Any] = {"interactive": False}
    if program.get("provideClusterInfo"):
        spec["cluster"] = {key: value for key, value in connection.cluster.items() if key != "extensions"}
    env = {**os.environ, **{item["name"]: item["value"] for item in program.get("env") or ()}}
    env["KUBERNETES_EXEC_INFO"] = json.dumps({"apiVersion": version, "kind": "ExecCredential", "spec": spec})
    try:
        result = run([command, *map(str, program.get("args") or ())], env=env, limits=_EXEC_LIMITS)
    except UndryError as error:
        raise ForbiddenError(f"{what} failed: {error.problem.message}", hint=program.get("installHint") or "") from None
    if result.code:
        raise ForbiddenError(f"{what} failed: {result.complaint}")
    try:
        return msgspec.json.decode(result.stdout, type=_ExecOutput).status
    except msgspec.DecodeError:
        raise ForbiddenError(f"{what} printed no ExecCredential") from None
