"""Destination clusters."""

import base64
import binascii

import msgspec

from undry.model.objects import Object, Resource, identify, is_secret, strings_at
from undry.model.problems import InputError

IN_CLUSTER_SERVER = "https://kubernetes.default.svc"
IN_CLUSTER_NAME = "in-cluster"
SECRET_TYPE_LABEL = "argocd.argoproj.io/secret-type"


class Cluster(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    server: str
    project: str = ""
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    kube_version: str = ""
    api_versions: tuple[str, ...] | None = None
    # Only a Secret that the caller passed: one from the repository must not decide what we connect to or run.
    secret: Object | None = None
    # The name of the file in which the caller passed it.
    given_in: str = ""

    def __repr__(self) -> str:
        return f"Cluster({self.name!r}, {self.server!r})"


def is_cluster_secret(obj: Object) -> bool:
    return is_secret(obj) and strings_at(obj, "metadata", "labels").get(SECRET_TYPE_LABEL) == "cluster"


def secret_fields(secret: Resource) -> dict[str, str]:
    """A Secret's entries as text. `stringData` wins, as on the API server."""
    fields = {}
    for key, encoded in strings_at(secret.value, "data").items():
        try:
            fields[key] = base64.b64decode("".join(encoded.split()), validate=True).decode(errors="replace")
        except (binascii.Error, ValueError):
            message = f"{identify(secret.value)}: data.{key} is not base64"
            raise InputError(message, at=secret.origin, hint="encode it, or move it to stringData") from None
    return fields | strings_at(secret.value, "stringData")


def cluster_from_secret(secret: Resource, *, trusted: bool) -> Cluster:
    fields = secret_fields(secret)
    return Cluster(
        name=fields.get("name", ""),
        server=fields.get("server", ""),
        project=fields.get("project", ""),
        labels=strings_at(secret.value, "metadata", "labels"),
        annotations=strings_at(secret.value, "metadata", "annotations"),
        secret=secret.value if trusted else None,
    )
