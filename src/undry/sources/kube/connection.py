"""Where a cluster is and how to log in: from a kubeconfig, the pod's service account or an Argo CD cluster Secret."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from undry.golang.yaml.reader import load
from undry.model.objects import Object, Resource, identify
from undry.model.problems import InputError, MissingInputError, Origin, did_you_mean
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER, secret_fields

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_FILE_FIELDS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass(frozen=True)
class Connection:
    """`cluster` and `user` have the fields of a kubeconfig's entries, with absolute paths."""

    name: str
    cluster: Mapping[str, Any] = field(repr=False)
    user: Mapping[str, Any] = field(repr=False)
    namespace: str = "default"

    @property
    def server(self) -> str:
        return str(self.cluster["server"])


def from_kubeconfig(context: str | None = None, path: Path | None = None) -> Connection:
    """A context (by default the current one) of `path`, else of $KUBECONFIG, else of ~/.kube/config."""
    candidates = [path] if path else _kubeconfig_paths()
    files = [file for file in candidates if file.is_file()]
    if not files:
        raise MissingInputError(f"no kubeconfig at {candidates[0]}", hint="set KUBECONFIG to your kubeconfig file")
    entries, current = _merged_kubeconfigs(files)
    context = context or current

    def find(section: str, name: object) -> dict[str, Any]:
        known = entries[section]
        if str(name) not in known:
            hint = did_you_mean(str(name), known) or f"it has: {', '.join(known) or 'none'}"
            raise InputError(f"the kubeconfig has no {section} {name!r}", at=Origin(str(files[0])), hint=hint)
        return known[str(name)]

    if not context:
        raise InputError("the kubeconfig has no current context", at=Origin(str(files[0])), hint="name a context")
    chosen = find("context", context)
    cluster = find("cluster", chosen.get("cluster"))
    if not cluster.get("server"):  # lightkube would try localhost:8080.
        raise InputError(f"the cluster of context {context!r} has no server", at=Origin(str(files[0])))
    user = find("user", chosen["user"]) if chosen.get("user") else {}
    return Connection(str(context), cluster, user, chosen.get("namespace") or "default")


def kubeconfig_servers() -> dict[str, str]:
    """The server of each of the user's contexts."""
    entries, _ = _merged_kubeconfigs([file for file in _kubeconfig_paths() if file.is_file()])
    clusters = {name: entries["cluster"].get(str(it.get("cluster")), {}) for name, it in entries["context"].items()}
    return {name: str(cluster["server"]) for name, cluster in clusters.items() if cluster.get("server")}


def _kubeconfig_paths() -> list[Path]:
    listed = [Path(item) for item in os.environ.get("KUBECONFIG", "").split(os.pathsep) if item]
    return listed or [Path.home() / ".kube" / "config"]


def _merged_kubeconfigs(files: list[Path]) -> tuple[dict[str, dict[str, dict[str, Any]]], str | None]:
    """The entries by section and name, and the current context."""
    entries: dict[str, dict[str, dict[str, Any]]] = {"context": {}, "cluster": {}, "user": {}}
    current = None
    for file in files:
        document = _read_kubeconfig(file)
        current = current or document.get("current-context")
        for section, known in entries.items():
            for entry in document.get(section + "s") or ():
                if isinstance(entry, dict) and isinstance(entry.get(section), dict):
                    # As in kubectl, the first file to define a name wins.
                    known.setdefault(str(entry.get("name")), _anchored(entry[section], file.absolute().parent))
    return entries, current


def from_service_account(folder: Path = SERVICE_ACCOUNT) -> Connection:
    """The cluster that this pod runs in."""
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT", "443")
    if not host or not (folder / "token").is_file():
        raise MissingInputError("not running in a pod with a service account", hint="use a kubeconfig context")
    address = f"[{host}]" if ":" in host else host
    cluster = {"server": f"https://{address}:{port}", "certificate-authority": str(folder / "ca.crt")}
    namespace = folder / "namespace"
    own_namespace = namespace.read_text().strip() if namespace.is_file() else "default"
    return Connection(IN_CLUSTER_NAME, cluster, {"tokenFile": str(folder / "token")}, own_namespace)


class _Tls(msgspec.Struct, rename="camel"):
    insecure: bool = False
    server_name: str = ""
    ca_data: str | None = None
    cert_data: str | None = None
    key_data: str | None = None


class _Exec(msgspec.Struct, rename="camel"):
    command: str
    args: list[str] | None = None
    env: dict[str, str] | None = None
    api_version: str = ""
    install_hint: str = ""


class _Aws(msgspec.Struct, rename="camel"):
    cluster_name: str = ""
    role: str = msgspec.field(default="", name="roleARN")
    profile: str = ""


class _SecretConfig(msgspec.Struct, rename="camel"):
    username: str = ""
    password: str = ""
    bearer_token: str = ""
    proxy_url: str = ""
    tls_client_config: _Tls | None = None
    exec_provider_config: _Exec | None = None
    aws_auth_config: _Aws | None = None


def from_cluster_secret(secret: Object, *, allow_exec: bool = False, local: Connection | None = None) -> Connection:
    """The cluster that an Argo CD cluster Secret describes (RawRestConfig in Argo CD's types.go).

    Such a Secret can name a program to run. Pass `allow_exec` only for one that the caller supplied or that was
    read from Argo CD's namespace, never for one from a repository. `local` stands for Argo CD's own cluster,
    by default the pod's.
    """
    label = f"cluster Secret {identify(secret).name!r}"
    data = secret_fields(Resource(secret, Origin(label)))
    try:
        config = msgspec.json.decode(data.get("config") or "{}", type=_SecretConfig)
    except msgspec.DecodeError:
        raise InputError(f"{label} is malformed", hint="`config` must be JSON, with Argo CD's fields") from None
    server = str(data.get("server") or "").rstrip("/")
    if not server:
        raise InputError(f"{label} has no server")
    name = data.get("name") or server
    user = _present({"token": config.bearer_token, "username": config.username, "password": config.password})
    if server == IN_CLUSTER_SERVER:
        own = local or from_service_account()
        return replace(own, name=name, user=user or own.user)
    if program := _credential_program(config):
        if not allow_exec:
            raise InputError(
                f"{label} would run {program['command']!r} to log in",
                hint="credential programs run only from configuration that the caller supplies",
            )
        user = {"exec": program}
    tls = config.tls_client_config or _Tls()
    user |= _present({"client-certificate-data": tls.cert_data, "client-key-data": tls.key_data})
    cluster = {
        "server": server,
        "certificate-authority-data": tls.ca_data,
        "insecure-skip-tls-verify": tls.insecure,
        "tls-server-name": tls.server_name,
        "proxy-url": config.proxy_url,
    }
    return Connection(name, _present(cluster), user)


def _credential_program(config: _SecretConfig) -> dict[str, Any] | None:
    if aws := config.aws_auth_config:
        flags = _present({"--cluster-name": aws.cluster_name, "--role-arn": aws.role, "--profile": aws.profile})
        args = ["aws", *(word for flag in flags.items() for word in flag)]
        return {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "argocd-k8s-auth", "args": args}
    if program := config.exec_provider_config:
        env = [{"name": name, "value": value} for name, value in (program.env or {}).items()]
        return {**msgspec.to_builtins(program), "env": env}
    return None


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _read_kubeconfig(file: Path) -> dict[str, Any]:
    try:
        document = load(file.read_bytes()) or {}
    except (OSError, ValueError):
        # The parser's message could quote a credential.
        raise InputError(
            "cannot read this kubeconfig", at=Origin(str(file)), hint="try `kubectl config view`"
        ) from None
    if not isinstance(document, dict):
        raise InputError("this is not a kubeconfig", at=Origin(str(file)))
    return document


def _anchored(entry: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The entry with its paths made absolute, since they start at the file that holds them."""
    entry = _present(entry)
    entry |= {key: str(folder / str(entry[key])) for key in _FILE_FIELDS if key in entry}
    program = entry.get("exec")
    if isinstance(program, dict) and os.sep in str(program.get("command")):
        entry["exec"] = {**program, "command": str(folder / program["command"])}
    return entry
