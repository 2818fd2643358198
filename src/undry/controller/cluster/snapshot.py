"""The cluster at one moment, sorted into branches to hydrate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from undry.controller.cluster.admission import Projects, refusals
from undry.controller.cluster.apps import DrySource, WatchedApp, digest
from undry.controller.cluster.informer import Key, key_of
from undry.controller.cluster.keyring import Keyring
from undry.controller.cluster.watches import AUTHORITIES, KNOWN_HOSTS, PARAMETERS, SETTINGS, Watches
from undry.controller.config import ControllerConfig
from undry.fleet.fleet import in_shard, selection
from undry.model.objects import Object, Resource, dig, identify, strings_at, text_at
from undry.model.options import Options
from undry.model.problems import Origin, Problem
from undry.model.resources.application import DEFAULT_INSTANCE, AppId
from undry.model.resources.cluster import cluster_from_secret, is_cluster_secret
from undry.model.resources.signatures import GPG_KEYS
from undry.model.settings.argocd_cm import holds_settings, read_settings
from undry.sources.catalog import Catalog
from undry.sources.git import urls
from undry.version import VERSION


@dataclass(frozen=True)
class Branch:
    """The unit of work."""

    url: str
    name: str
    lease: str
    apps: tuple[WatchedApp, ...]
    refused: dict[Key, Problem]
    values: tuple[Object, ...]
    inputs: str
    """Changes with all on the cluster that is meant to change the output."""
    access: str
    """Changes with all else that could end a failure: projects, credentials and the controller itself."""

    def __str__(self) -> str:
        return f"{self.name} in {urls.without_password(self.url)}"

    @cached_property
    def admitted(self) -> list[WatchedApp]:
        return [app for app in self.apps if app.key not in self.refused]

    @cached_property
    def dry_sources(self) -> list[DrySource]:
        return list({app.dry.key: app.dry for app in self.admitted}.values())


def as_resource(obj: Object) -> Resource:
    return Resource(obj, Origin(str(identify(obj))))


class ClusterSnapshot:
    def __init__(self, watches: Watches, config: ControllerConfig, options: Options) -> None:
        self._config, self._options = config, options
        self.settings = [
            found for name in (SETTINGS, PARAMETERS) if (found := watches.config_map(name)) and holds_settings(found)
        ]
        self.public_keys = [found] if (found := watches.config_map(GPG_KEYS)) else []
        self.served: set[str] = set()
        """The Leases of the branches that this replica has hydrated from this snapshot."""
        projects, secrets = ([*map(as_resource, it.values())] for it in (watches.projects, watches.secrets))
        settings, self.warnings = read_settings(map(as_resource, self.settings), allow_exec=options.allow_exec)
        clusters = tuple(cluster_from_secret(it, trusted=True) for it in secrets if is_cluster_secret(it.value))
        self.catalog = Catalog(settings, clusters, (*projects, *secrets), config.namespace)
        self.projects = Projects(self.catalog)
        known_hosts, authorities = (strings_at(watches.config_map(it), "data") for it in (KNOWN_HOSTS, AUTHORITIES))
        self.keyring = Keyring(secrets, known_hosts.get("ssh_known_hosts", ""), authorities)
        versions = sorted(
            (str(it.origin), dig(it.value, "metadata", "resourceVersion")) for it in self.catalog.resources
        )
        self._access = digest(versions, known_hosts, authorities, self.public_keys, config, options, VERSION)
        self._values = sorted(watches.values(), key=key_of)
        apps = sorted(watches.apps(), key=lambda app: app.key)
        self._refused = refusals(apps, self.projects, config.namespace)
        self.branches = {branch.lease: branch for branch in map(self._branch, self._grouped(apps))}

    @property
    def is_narrowed(self) -> bool:
        return bool(self._options.apps or self._options.selector)

    def _grouped(self, apps: Iterable[WatchedApp]) -> Iterable[list[WatchedApp]]:
        groups, options, is_selected = defaultdict(list), self._options, selection(self._options)
        for app in apps:
            name = f"{urls.identity(app.place.url)} {app.place.branch}"
            app_id = AppId(options.instance or DEFAULT_INSTANCE, *app.key)
            if not app.is_deleted and is_selected(app_id, app.labels) and in_shard(name, options.shard):
                groups[name].append(app)
        return groups.values()

    def _branch(self, apps: Sequence[WatchedApp]) -> Branch:
        refused = {app.key: self._refused[app.key] for app in apps if app.key in self._refused}
        url, name, *_ = next((app for app in apps if app.key not in refused), apps[0]).place
        # Searching the text finds too many at worst, and needs no second parser of `valuesRef`.
        text = b"".join(app.encoded for app in apps if b"valuesRef" in app.encoded)
        values = tuple(it for it in self._values if text_at(it, "metadata", "name").encode() in text)
        inputs = digest(
            [(app.uid, app.encoded, refused.get(app.key)) for app in apps],
            [(key_of(it), it.get("spec")) for it in values],
            self.catalog.settings,
        )
        # Controllers that select different apps are no replicas of one another.
        lease = "undry-" + digest(urls.identity(url), name, self._options.apps, self._options.selector)
        return Branch(url, name, lease, tuple(apps), refused, values, inputs, self._access)
