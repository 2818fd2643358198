"""Changes that belong to no app: undry.yaml, policies, and Argo CD resources that are installed by hand."""

from collections.abc import Iterator

from undry.diff.compare import describe
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.pairing import Pair, pair_objects
from undry.diff.report import ResourceChange, Risk
from undry.diff.risks.decisions import new_secret_decisions
from undry.diff.risks.rules import edited_rules
from undry.fleet.coverage import Coverage
from undry.fleet.fleet import Fleet
from undry.golang.yaml.reader import YamlError, load
from undry.model.config.file import CONFIG_FILE
from undry.model.config.hydrate import HydrateConfig
from undry.model.objects import OUR_GROUP, Object, ResourceId, dig, group_kind, identify, same_data
from undry.model.problems import UndryError
from undry.sources.tree import clean

# These decide what is shown and checked. The other keys decide what is rendered, which the apps then show.
_JUDGING_KEYS = ("diff", "check", "ignore")
_MAKING_FIELDS = ("generators", "template", "templatePatch", "untypedTemplate", "goTemplate", "goTemplateOptions")


def compare_configuration(base: Fleet, head: Fleet) -> tuple[list[Risk], list[ResourceChange]]:
    """The same in every shard."""
    risks, pairs = list(_edited_policies(base, head)), list(_unmanaged_resources(base, head))
    risks += [risk for pair in pairs for risk in edited_rules(pair)]
    risks += _edited_settings_files(base, head)
    risks += new_secret_decisions(_hydration(base), _hydration(head))
    old, new = _config(base), _config(head)
    if keys := sorted(key for key in old.keys() | new.keys() if not same_data(old.get(key), new.get(key))):
        message = f"the rules that judge a change are edited: {', '.join(keys)}"
        if not set(keys) & set(_JUDGING_KEYS):
            message = f"what undry renders may differ, since these are edited: {', '.join(keys)}"
        risks.insert(
            0, Risk("rules-edited", "high" if set(keys) & set(_JUDGING_KEYS) else "medium", message, CONFIG_FILE)
        )
        before, after = ({key: side[key] for key in _JUDGING_KEYS if key in side} for side in (old, new))
        pairs.insert(0, Pair(ResourceId("", "File", "", CONFIG_FILE), before, after))
    return list(dict.fromkeys(risks)), [change for pair in pairs if (change := describe(pair))]


def _config(fleet: Fleet) -> Object:
    try:
        data = load(fleet.view.tree.read(CONFIG_FILE) or b"")
    except (YamlError, UndryError):
        return {}
    return data if isinstance(data, dict) else {}


def _hydration(fleet: Fleet) -> HydrateConfig:
    try:
        return fleet.view.config.hydrate
    except UndryError:
        return HydrateConfig()


def _edited_policies(base: Fleet, head: Fleet) -> Iterator[Risk]:
    try:
        check = base.view.config.check
    except UndryError:
        return
    for path in dict.fromkeys((*check.conftest, *check.kyverno, *check.schemas)):
        if _content_id(base, path) != _content_id(head, path):
            yield Risk("rules-edited", "high", "policies or schemas that `undry check` applies are edited", path)


def _edited_settings_files(base: Fleet, head: Fleet) -> Iterator[Risk]:
    """They may hold a chart's values rather than resources."""
    for path in dict.fromkeys(path for context in base.contexts.values() for path in context.instance.settings):
        if _content_id(base, path) != _content_id(head, path):
            yield Risk("settings-edited", "high", "a file with Argo CD's settings is edited", path)


def _content_id(fleet: Fleet, path: str) -> str | None:
    try:
        entry = fleet.view.tree.resolve(clean(path))[1]
    except UndryError:
        return None
    return entry.id if entry else None


def _unmanaged_resources(base: Fleet, head: Fleet) -> Iterator[Pair]:
    for instance in sorted(base.contexts.keys() & head.contexts.keys()):
        namespace = head.contexts[instance].catalog.namespace
        old, new = (_resources(fleet, instance) for fleet in (base, head))
        pairs = [pair for pair in pair_objects(old, new, namespace) if not same_data(pair.old, pair.new)]
        if not pairs:
            continue
        shown_by_apps = _rendered(base, instance) | _rendered(head, instance)
        may_be_hidden = Coverage(base, head).may_lack_settings, Coverage(head, base).may_lack_settings
        masker = DiffMasker(head.services.secrets)
        masker.learn(Side(None, old), Side(None, new))
        for pair in pairs:
            is_set = pair.id.kind == "ApplicationSet"
            absent = (pair.old is None, pair.new is None)
            # A set that comes or goes shows through its apps.
            if any(gone and (hidden or is_set) for gone, hidden in zip(absent, may_be_hidden, strict=True)):
                continue
            if (pair.id.kind, pair.id.name) not in shown_by_apps:
                yield pair.changed_by(masker.cover)


def _resources(fleet: Fleet, instance: str) -> list[Object]:
    """ApplicationValues, and what a set makes its apps from, show in those apps."""
    resources = [it.value for it in fleet.contexts[instance].catalog.resources if group_kind(it.value)[0] != OUR_GROUP]
    for found in fleet.sets:
        spec = dig(found.resource.value, "spec")
        if found.instance == instance and found.parent is None and isinstance(spec, dict):
            rest = {key: value for key, value in spec.items() if key not in _MAKING_FIELDS}
            identity = {key: found.resource.value.get(key) for key in ("apiVersion", "kind")}
            resources.append(identity | {"metadata": found.id._asdict(), "spec": rest})
    return resources


def _rendered(fleet: Fleet, instance: str) -> set[tuple[str, str]]:
    """What the selected apps that discovery looked into hold."""
    apps = (
        app
        for app in fleet.selected(sharded=False)
        if app.id.instance == instance and fleet.engine.may_have_children(app)
    )
    names = (identify(obj) for app in apps for obj in fleet.engine.render(app, "it may hold settings").objects)
    return {(name.kind, name.name) for name in names}
