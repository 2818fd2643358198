"""Removed apps and resources, and what Argo CD would do about them."""

from collections.abc import Iterator
from typing import Any

from undry.diff.pairing import Pair
from undry.diff.report import Risk
from undry.model.objects import Object, dig
from undry.model.resources.sync_options import hook_phases, prunes_automatically, refuses_to_empty, sync_option

_DATA_HOLDERS = {
    ("", "Namespace"): "everything in the Namespace goes with it",
    ("", "PersistentVolumeClaim"): "the volume's data may go with it",
    ("", "PersistentVolume"): "the volume's data may go with it",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "every resource of its kind goes with it",
}
_FINALIZER = "resources-finalizer.argocd.argoproj.io"


def removed_resource(pair: Pair, application: Object | None, *, is_refused: bool = False) -> Iterator[Risk]:
    """`application` is the app as it will be, or None where that is unknown. `is_refused` is for an emptied app."""
    if pair.old is None or pair.new is not None:
        return
    deleted, fate = prune_verdict(pair.old, application)
    if deleted and is_refused:
        deleted, fate = False, "will be pruned only by a manual sync"
    if loss := _DATA_HOLDERS.get((pair.id.group, pair.id.kind)):
        yield Risk("data-loss", "high", f"removed: {fate}; if it is deleted, {loss}", pair.label)
    else:
        yield Risk("resource-removed", "high" if deleted else "medium", f"removed: {fate}", pair.label)


def emptied_app(old: list[Object], new: list[Object], application: Object | None) -> Iterator[Risk]:
    # Argo CD sees neither Helm's tests nor what it is told to skip.
    is_emptied = any(hook_phases(obj) is None for obj in old) and all(hook_phases(obj) == set() for obj in new)
    if is_emptied and application and refuses_to_empty(application):
        message = (
            "the app renders nothing, and Argo CD refuses an automated sync that prunes all: allowEmpty is not set"
        )
        yield Risk("empty-app", "high", message)


def removed_app(application: Object | None, pairs: list[Pair], fate: str = "") -> Iterator[Risk]:
    """`fate` says what happens to the Application itself, where its parent is known."""
    cascades = application is None or has_finalizer(application)
    olds = [(pair, pair.old) for pair in pairs if pair.old is not None]
    doomed = [pair for pair, old in olds if not _kept_on_deletion(old, application)]
    if application is None:
        outcome = "its resources go with it if the deletion cascades"
    elif cascades:
        outcome = "its finalizer deletes its resources with it" + (f" ({len(doomed)} of {len(olds)})" if olds else "")
    else:
        outcome = "it has no resources finalizer, so its resources stay in the cluster, unmanaged"
    yield Risk("app-removed", "high", "the app is removed: " + "; ".join(filter(None, [fate, outcome])))
    for pair in doomed:
        if loss := _DATA_HOLDERS.get((pair.id.group, pair.id.kind)):
            when = "deleted with the app" if cascades else "deleted only if the app is deleted with cascade"
            yield Risk("data-loss", "high" if cascades else "medium", f"{when}; {loss}", pair.label)


def prune_verdict(obj: Object, application: Object | None) -> tuple[bool, str]:
    """Whether a resource that left the output is deleted unattended, and the reason in words."""
    if hook_phases(obj) is not None and dig(obj, "metadata", "annotations", "argocd.argoproj.io/hook") != "Skip":
        return False, "a hook, which will not be pruned"
    # gitops-engine/pkg/sync/sync_context.go: the resource's option beats the app's.
    option = sync_option("Prune", obj, application)
    if option == "false":
        return False, "will not be pruned (Prune=false)"
    if option == "confirm":
        return False, "will be pruned once someone confirms (Prune=confirm)"
    if application is None:
        return True, "will be pruned by a sync that prunes"
    if prunes_automatically(application):
        return True, "will be pruned automatically"
    return False, "will not be pruned automatically, only by a manual sync with pruning"


def has_finalizer(application: Object) -> bool:
    return any(str(name).startswith(_FINALIZER) for name in as_list(dig(application, "metadata", "finalizers")))


def as_list(value: Any) -> list[Any]:
    """Rendered objects are unchecked, so a field may hold anything."""
    return value if isinstance(value, list) else []


def _kept_on_deletion(obj: Object, application: Object | None) -> bool:
    # controller/appcontroller.go, shouldBeDeleted.
    return (
        obj.get("kind") == "CustomResourceDefinition"
        or sync_option("Delete", obj, application) == "false"
        or dig(obj, "metadata", "annotations", "helm.sh/resource-policy") == "keep"
    )
