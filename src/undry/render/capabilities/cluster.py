"""What is known of an app's cluster."""

import contextlib
from typing import Any, NamedTuple

from undry.model.lock import PinId
from undry.model.problems import Problem
from undry.model.resources.application import Application, Destination
from undry.model.resources.builtin_apis import is_add_on, with_group_versions
from undry.model.resources.cluster import IN_CLUSTER_NAME
from undry.sources.context import InstanceContext

_ARGOCD_APIS = with_group_versions(
    f"argoproj.io/v1alpha1/{kind}" for kind in ("Application", "ApplicationSet", "AppProject")
)
# Only a list that was taken from a cluster has this.
_CORE_KIND = "v1/Pod"


class ClusterFacts(NamedTuple):
    # Empty if nobody has said.
    kube_version: str = ""
    # None if nobody has said. Unless it `is_complete`, it adds to the built-in and the installed APIs.
    listed: tuple[str, ...] | None = None
    is_complete: bool = False
    # Whether Argo CD would send a version. Its hydrator does not.
    has_version: bool = True
    # By the fleet's apps, and whether one that failed may install more.
    installed: frozenset[str] = frozenset()
    may_install_more: bool = False
    # The key and value that name the cluster in undry.yaml.
    entry: str = f"name: {IN_CLUSTER_NAME}"

    @property
    def add_ons(self) -> frozenset[str]:
        listed = frozenset(self.listed or ())
        return self.installed | listed | with_group_versions(api for api in listed if api.count("/") == 2)

    def is_open(self, api: str) -> bool:
        """Whether the cluster may have it or not, for all that we know."""
        if self.is_complete or not is_add_on(api) or api in self.add_ons:
            return False
        if self.listed is None or self.may_install_more:
            return True
        # `kubectl api-versions` names no kinds, so its list says nothing of them.
        version = api.rpartition("/")[0]
        return version in self.listed and not any(other.startswith(f"{version}/") for other in self.listed)


def cluster_facts(application: Application, context: InstanceContext) -> ClusterFacts:
    """Flags beat undry.yaml, which beats the lock and --live. Argo CD's hydrator knows nothing of the cluster."""
    options, destination = context.services.options, application.spec.destination
    version, listed = options.kube_version, options.api_versions or None
    if application.spec.source_hydrator or context.view.is_told_capabilities:
        return ClusterFacts(version, listed, is_complete=True, has_version=False)
    if cluster := context.catalog.cluster_for(destination):
        version, listed = version or cluster.kube_version, listed or cluster.api_versions
    is_complete = _CORE_KIND in (listed or ())
    if not (version and listed) and (pinned := _pinned(destination, context)):
        version = version or pinned["kubeVersion"]
        if not listed:
            listed, is_complete = tuple(pinned["apiVersions"]), True
    found = context.catalog.installed_on(destination)
    # What a chart root makes is applied where Argo CD runs.
    is_home = context.is_home(destination) or not (destination.server or destination.name)
    installed = found.apis | _ARGOCD_APIS if is_home else found.apis
    name = IN_CLUSTER_NAME if is_home and not cluster else cluster.name if cluster else destination.name
    entry = f"name: {name}" if name else f'server: "{destination.server}"'
    return ClusterFacts(version, listed, is_complete, True, installed, found.may_be_more, entry)


def _pinned(destination: Destination, context: InstanceContext) -> Any:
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
