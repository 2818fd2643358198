"""The Kubernetes version and APIs that a render is told of."""

import contextlib
import re
from typing import Any

from undry.model.lock import PinId
from undry.model.problems import Problem
from undry.model.resources.application import Application, Destination
from undry.render.plan import Capabilities, Request
from undry.sources.context import InstanceContext

_GENERIC_VERSION = re.compile(r"\s*v?((?:0|[1-9]\d*)(?:\.\d+)+)")


def capabilities_of(application: Application, context: InstanceContext) -> Capabilities:
    """Flags beat what is known of the destination, of which Argo CD's hydrator sends nothing."""
    options = context.services.options
    known = Capabilities()
    if not application.spec.source_hydrator and (cluster := context.catalog.cluster_for(application.spec.destination)):
        known = Capabilities(cluster.kube_version, cluster.api_versions)
    version, apis = options.kube_version or known.kube_version, options.api_versions or known.api_versions
    asks = not (application.spec.source_hydrator or (version and apis))
    if asks and (pinned := _of_cluster(application.spec.destination, context)):
        version, apis = version or pinned["kubeVersion"], apis or pinned["apiVersions"]
    return Capabilities(version, tuple(sorted(set(apis))))


def _of_cluster(destination: Destination, context: InstanceContext) -> Any:
    """From the lock, else with --live from the cluster. None if neither knows."""
    pins, label = context.view.pins, context.cluster_label(destination)
    if context.services.options.live and (destination.server or destination.name):
        from undry.sources.kube.clusters import NoRouteError

        with contextlib.suppress(NoRouteError):
            return pins.resolve("capabilities", label, lambda: _ask(destination, context, label))
    return pins.recall("capabilities", label)


def _ask(destination: Destination, context: InstanceContext, label: str) -> Any:
    """An API that is down keeps what the lock knows of it, so that an outage does not unpin it."""
    version, (names, unavailable) = context.services.clusters.live(destination, context).capabilities()
    if unavailable:
        pinned = context.view.pins.lock.get(PinId("capabilities", label), {}).get("apiVersions", ())
        names = sorted({*names, *(name for name in pinned if "/".join(name.split("/")[:2]) in unavailable)})
        message = f"warning: cluster {label} did not answer for {', '.join(unavailable)}, which charts will not see"
        hint = "Argo CD goes on without them too. Once they are back, run `undry lock --live --update capabilities`"
        context.services.report(Problem(message, hint=hint))
    return {"kubeVersion": version, "apiVersions": names}


def effective(request: Request, block: str, kube_version: str, api_versions: tuple[str, ...]) -> Capabilities:
    """With the source's own values on top. The version loses its `v` and its vendor's suffix."""
    version = kube_version or request.capabilities.kube_version
    found = _GENERIC_VERSION.match(version)
    if version and not found:
        message = f"could not parse kubernetes version {version!r}"
        raise request.error(message, block, "kubeVersion", hint="write it like 1.34.0")
    plain = ".".join(part.lstrip("0") or "0" for part in found[1].split(".")) if found else ""
    return Capabilities(plain, api_versions or request.capabilities.api_versions)
