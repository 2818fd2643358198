"""A cluster's objects as plain data, for the decisions that need no server."""

import base64
from types import SimpleNamespace

from tests.support.repos import URL
from undry.controller.cluster.apps import watched_app
from undry.controller.cluster.snapshot import ClusterSnapshot
from undry.controller.config import ControllerConfig
from undry.model.options import Options


def _object(kind, name, **metadata):
    version = "v1" if kind == "Secret" else "argoproj.io/v1alpha1"
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name, "namespace": "argocd"} | metadata}


def secret(secret_name, kind, /, **entries):
    data = {key: base64.b64encode(value.encode()).decode() for key, value in entries.items()}
    return _object("Secret", secret_name, labels={"argocd.argoproj.io/secret-type": kind}) | {"data": data}


def project(name="team", **spec):
    spec = {"sourceRepos": [URL], "destinations": [{"server": "*", "namespace": "*"}]} | spec
    return _object("AppProject", name) | {"spec": spec}


def app(
    name, branch="env/dev", *, at=None, staging=None, revision="HEAD", year=2026, hydrated=False, sync=None, **spec
):
    hydrator = {
        "drySource": {"repoURL": URL, "targetRevision": revision, "path": name},
        "syncSource": {"targetBranch": branch, "path": at or name} | (sync or {}),
    } | ({"hydrateTo": {"targetBranch": staging}} if staging else {})
    status = {"sourceHydrator": {"lastSuccessfulOperation": {"sourceHydrator": hydrator}}} if hydrated else {}
    head = _object("Application", name, creationTimestamp=f"{year}-01-01T00:00:00Z")
    return head | {"spec": {"project": "team", "sourceHydrator": hydrator} | spec, "status": status}


def picture_of(*objects):
    def of_kind(kind):
        return [obj for obj in objects if obj["kind"] == kind]

    watches = SimpleNamespace(
        apps=lambda: list(map(watched_app, of_kind("Application"))),
        values=lambda: of_kind("ApplicationValues"),
        config_map=lambda name: {},
        projects=SimpleNamespace(values=lambda: of_kind("AppProject")),
        secrets=SimpleNamespace(values=lambda: of_kind("Secret")),
    )
    return ClusterSnapshot(watches, ControllerConfig(), Options())
