"""The cluster decision generator (applicationset/generators/duck_type.go), on resources that the repository holds."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from undry.appset.generators.call import Call, ValuedSettings
from undry.appset.generators.clusters import HOW_TO_NAME_CLUSTERS, registered_clusters
from undry.appset.generators.outside import from_file, offering_a_file
from undry.appset.parameters import Parameters, stringify
from undry.golang.selectors import Selector
from undry.golang.yaml.reader import YamlError, load_all
from undry.model.objects import Object, dig, group_kind, identify, strings_at
from undry.model.problems import InputError, MissingInputError
from undry.model.resources.cluster import IN_CLUSTER_NAME, IN_CLUSTER_SERVER

_SUFFIXES = (".yaml", ".yml", ".json")


class DecisionSettings(ValuedSettings, frozen=True):
    config_map_ref: str = ""
    name: str = ""
    label_selector: Object = {}


def generate(call: Call) -> list[Parameters]:
    settings = call.read(DecisionSettings)
    if bool(settings.name) == bool(settings.label_selector):
        raise call.error("exactly one of name and labelSelector is required", hint="keep one")
    selector = call.label_selector(settings.label_selector, (*call.path, "labelSelector"))
    servers = {cluster.name: cluster.server for cluster in reversed(registered_clusters(call))}
    if IN_CLUSTER_SERVER not in servers.values():
        servers.setdefault(IN_CLUSTER_NAME, IN_CLUSTER_SERVER)
    results = []
    if (decisions := from_file(call)) is None:
        with offering_a_file(call):
            decisions = _decisions(call, settings, selector, servers)
    for decision in decisions:
        if not call.run.context.rules.decisions_may_hold_any_value and not all(
            isinstance(it, str) for it in decision.values()
        ):
            message = f"Argo CD {call.run.context.argocd_version} crashes on a decision with a value that is not text"
            raise call.error(message, hint="upgrade Argo CD, or keep to text")
        text = {key: stringify(value) for key, value in decision.items()}
        if "server" not in text and text.get("name") not in servers:
            message = f"a result has no server, and its name {text.get('name', '')!r} is not a known cluster's"
            raise call.error(message, hint=f"add `server` to the result, or {HOW_TO_NAME_CLUSTERS}")
        parameters = call.parameters({"server": servers.get(text.get("name", ""), "")} | text)
        results.append(call.with_values(parameters, settings.values, templated=False))
    return results


def _decisions(call: Call, settings: DecisionSettings, selector: Selector, servers: dict[str, str]) -> list[Object]:
    catalog = call.run.context.catalog
    if not (config_map := catalog.find("ConfigMap", "", settings.config_map_ref)):
        raise MissingInputError(f"the ConfigMap {settings.config_map_ref!r} is not in the repository")
    duck = strings_at(config_map.value, "data")
    if "/" not in duck.get("apiVersion", "")[1:] or not duck.get("kind") or not duck.get("matchKey"):
        raise InputError("the ConfigMap needs apiVersion, kind and matchKey", at=config_map.origin, hint="add them")
    held = [*_in_files(call, duck["matchKey"]), *(resource.value for resource in catalog.resources)]
    chosen = {
        identify(one).name: one
        for one in held
        if _is_of_type(one, duck)
        and identify(one).namespace in ("", catalog.namespace)
        and settings.name in ("", identify(one).name)
        and selector.matches(strings_at(one, "metadata", "labels"))
    }.values()
    lists: list[Any] = [dig(one, "status", duck.get("statusListKey") or "clusters") for one in chosen]
    if not lists or not all(isinstance(decisions, list) for decisions in lists):
        raise MissingInputError(f"the decisions are in the status of {duck['kind']} on the cluster")
    if not registered_clusters(call):
        raise MissingInputError("no clusters are known", hint=HOW_TO_NAME_CLUSTERS)
    named = ((stringify(dig(decision, duck["matchKey"])), decision) for one in lists for decision in one)
    return [{"name": name, "server": servers[name]} | decision for name, decision in named if name in servers]


def _in_files(call: Call, word: str) -> Iterator[Object]:
    """The objects in files that hold a word. Discovery cannot know the kind, since the ConfigMap names it."""
    tree, limits = call.run.context.view.tree, call.run.context.services.yaml_limits
    files = [entry for path, entry in tree.walk(submodules=False) if entry.is_file and path.endswith(_SUFFIXES)]
    for text in list(filter(lambda text: word.encode() in text, tree.root.store.contents(files))):
        with suppress(YamlError):
            yield from (value for value in load_all(text, limits) if isinstance(value, dict))


def _is_of_type(obj: Object, duck: dict[str, str]) -> bool:
    """The ConfigMap's `kind` is the plural that the API uses."""
    group, kind = group_kind(obj)
    plurals = {f"{kind}s", f"{kind}es", f"{kind.removesuffix('y')}ies"}
    return group == duck["apiVersion"].partition("/")[0] and duck["kind"] in map(str.lower, plurals)
