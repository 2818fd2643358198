"""From what a source renders to what Argo CD applies (`controller/state.go`, `util/argo/resource_tracking.go`)."""

from collections.abc import Sequence

from undry.model.objects import Object, ResourceId, dig, group_kind, identify, strings_at, with_metadata
from undry.model.problems import Problem
from undry.model.resources.application import Application
from undry.model.resources.kinds import defined_kind, is_cluster_scoped
from undry.sources.context import InstanceContext

TRACKING_ID = "argocd.argoproj.io/tracking-id"
INSTALLATION_ID = "argocd.argoproj.io/installation-id"
_SYNC_HOOKS = {"PreSync", "Sync", "PostSync"}
_HELM_SYNC_HOOKS = {"pre-install", "pre-upgrade", "post-install", "post-upgrade", "crd-install"}


def is_crd(obj: Object) -> bool:
    """The one kind that Argo CD does not track."""
    return group_kind(obj) == ("apiextensions.k8s.io", "CustomResourceDefinition")


def as_applied(
    objects: Sequence[Object], application: Application, context: InstanceContext, warnings: list[Problem] | None = None
) -> list[Object]:
    """With tracking and namespaces, and without duplicates, excluded kinds and hooks that no sync runs."""
    destination, settings = application.spec.destination, context.catalog.settings
    cluster = context.catalog.cluster_for(destination)
    server = cluster.server if cluster else destination.server
    crds = [obj for obj in objects if defined_kind(obj)]
    applied: dict[ResourceId | int, Object] = {}
    for index, obj in enumerate(objects):
        found = identify(obj)
        scoped = not is_cluster_scoped(found.group, found.kind, crds)
        placed = with_metadata(obj, namespace=(found.namespace or destination.namespace or None) if scoped else None)
        key = identify(placed)
        if key in applied and warnings is not None:
            warnings.append(Problem(f"{key} is rendered more than once, and the last one wins", hint="remove one"))
        applied[key if key.name else index] = placed if is_crd(obj) else tracked(placed, key, application, context)
    kept = (obj for obj in applied.values() if _is_synced(obj) and not settings.excludes(*identify(obj)[:2], server))
    # kubectl applies in the given order, and other objects cannot be created before these.
    return sorted(kept, key=lambda obj: not (is_crd(obj) or group_kind(obj) == ("", "Namespace")))


def tracked(
    obj: Object,
    found: ResourceId,
    application: Application,
    context: InstanceContext,
    *,
    knows_destination: bool = True,
) -> Object:
    settings, name = context.catalog.settings, application.instance_name(context.catalog.namespace)
    if context.tracking_method in ("label", "annotation+label"):
        label = name if context.tracking_method == "label" else name[:63].rstrip("-_.")
        obj = with_metadata(obj, labels=strings_at(obj, "metadata", "labels") | {settings.instance_label_key: label})
    if context.tracking_method == "label":
        return obj
    annotations = strings_at(obj, "metadata", "annotations")
    annotations.pop(INSTALLATION_ID, None)
    if settings.installation_id and context.rules.has_installation_id:
        annotations[INSTALLATION_ID] = settings.installation_id
    namespace = found.namespace or (application.spec.destination.namespace if knows_destination else "")
    annotations[TRACKING_ID] = f"{name}:{found.group}/{found.kind}:{namespace}/{found.name}"
    return with_metadata(obj, annotations=annotations)


def _is_synced(obj: Object) -> bool:
    annotations = strings_at(obj, "metadata", "annotations")
    for key, synced in (("argocd.argoproj.io/hook", _SYNC_HOOKS), ("helm.sh/hook", _HELM_SYNC_HOOKS)):
        if key in annotations:
            return any(hook.strip() in synced for hook in annotations[key].split(","))
    return True


def as_hydrated(obj: Object, application: Application, context: InstanceContext) -> Object:
    """Argo CD adds its tracking and takes it out again (controller/hydrator_dependencies.go), which leaves traces.

    Empty maps vanish, a chart's own instance label goes too, and a label with a custom key stays.
    """
    method = context.tracking_method
    if not defined_kind(obj):
        # It shows only where tracking is kept, and hydrators of that age are not told the destination.
        obj = tracked(obj, identify(obj), application, context, knows_destination=False)
    if keeps_tracking(application, context):
        return obj
    if method != "label":
        obj = _without(obj, "annotations", (TRACKING_ID, INSTALLATION_ID))
    return obj if method == "annotation" else _without(obj, "labels", ("app.kubernetes.io/instance",))


def keeps_tracking(application: Application, context: InstanceContext) -> bool:
    """Whether Argo CD's own hydrator, which is too old to take tracking out, would write this app."""
    return application.spec.source_hydrator is not None and not context.rules.hydrator_removes_tracking


def _without(obj: Object, field: str, keys: tuple[str, ...]) -> Object:
    entries = dig(obj, "metadata", field)
    if not isinstance(entries, dict) or entries.keys().isdisjoint(keys):
        return obj
    return with_metadata(obj, **{field: {key: value for key, value in entries.items() if key not in keys} or None})
