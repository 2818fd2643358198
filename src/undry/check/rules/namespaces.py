"""Objects whose namespace may not exist. Without a cluster, we know only what the repository creates or uses."""

from undry.check.checked_app import CheckedApp, Entry
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.fleet.outputs import Outputs, cluster_key
from undry.model.objects import ARGO_GROUP, group_kind, identify
from undry.model.resources.kinds import BUILT_IN_GROUPS
from undry.model.resources.sync_options import sync_option

MISSING_NAMESPACE = Rule("missing-namespace", "warning", "A change starts to use a namespace that nothing creates.")
UNMANAGED_NAMESPACE = Rule("unmanaged-namespace", "warning", "No app creates this namespace.", on_by_default=False)
NO_NAMESPACE = Rule("no-namespace", "error", "Neither the object nor its app's destination names a namespace.")
RULES = (MISSING_NAMESPACE, UNMANAGED_NAMESPACE, NO_NAMESPACE)

_ALWAYS_THERE = {"default", "kube-system", "kube-public", "kube-node-lease"}
_HINT = "add the sync option CreateNamespace=true, or a Namespace object"


def check(context: CheckContext) -> None:
    for checked in context.checked_apps:
        _without_namespace(context, checked)
        if context.is_on(UNMANAGED_NAMESPACE):
            _uncreated(context, checked, UNMANAGED_NAMESPACE, _unexplained(checked))
        elif context.base and context.is_on(MISSING_NAMESPACE):
            _uncreated(context, checked, MISSING_NAMESPACE, _newly_used(context, context.base, checked))


def created_namespaces(outputs: Outputs, cluster: str) -> set[str]:
    """By any app on the cluster. It renders them all, so ask only once a namespace seems to be missing."""
    names = set()
    for app, output in outputs.on_cluster(cluster, "it may create a missing namespace"):
        if sync_option("CreateNamespace", {}, app.document) == "true":
            names.add(app.application.spec.destination.namespace)
        names.update(identify(obj).name for obj in output.objects if group_kind(obj) == ("", "Namespace"))
    return names


def _without_namespace(context: CheckContext, checked: CheckedApp) -> None:
    for entry in checked.entries:
        if entry.is_namespaced and not entry.id.namespace and _has_known_scope(context, checked, entry):
            message = "metadata.namespace: is required, since the app's destination names none"
            context.add(NO_NAMESPACE, checked, message, entry, ("metadata",), "set spec.destination.namespace")


def _has_known_scope(context: CheckContext, checked: CheckedApp, entry: Entry) -> bool:
    group, kind = entry.id[:2]
    if group in BUILT_IN_GROUPS or (group == ARGO_GROUP and kind.startswith("App")):
        return True
    return context.library.has_crd(checked.cluster_key, group, kind)


def _unexplained(checked: CheckedApp) -> dict[str, Entry]:
    """The namespaces that it uses and does not see to itself, each with its first object."""
    app, destination = checked.app, checked.app.application.spec.destination
    known = {"", *_ALWAYS_THERE, *(entry.id.name for entry in checked.entries if entry.id[:2] == ("", "Namespace"))}
    if sync_option("CreateNamespace", {}, app.document) == "true":
        known.add(destination.namespace)
    if app.context.is_home(destination):
        known |= {app.context.catalog.namespace, app.id.namespace}
    return {entry.id.namespace: entry for entry in reversed(checked.entries) if entry.id.namespace not in known}


def _newly_used(context: CheckContext, base: Outputs, checked: CheckedApp) -> dict[str, Entry]:
    """A namespace that the base deploys to must exist already. The cheapest evidence comes first."""
    before, cluster = context.before(checked), checked.cluster_key
    used = {entry.id.namespace for entry in before.entries} if before and before.cluster_key == cluster else set()
    if not (new := _unexplained(checked).keys() - used):
        return {}
    new -= {app.application.spec.destination.namespace for app in base.fleet.apps if cluster_key(app) == cluster}
    for _, output in base.on_cluster(cluster, "it may use the same namespace") if new else ():
        new -= {identify(obj).namespace for obj in output.objects}
    return {name: entry for name, entry in _unexplained(checked).items() if name in new}


def _uncreated(context: CheckContext, checked: CheckedApp, rule: Rule, suspects: dict[str, Entry]) -> None:
    if not suspects:
        return
    outputs, cluster = context.outputs, checked.cluster_key
    missing = sorted(suspects.keys() - created_namespaces(outputs, cluster))
    failed = [app.id for app, output in outputs.on_cluster(cluster, "it may create one") if output.problem]
    for name in missing:
        if failed:
            context.notes.add(f"nothing creates the namespace {name}, unless {failed[0]} or another failed app does")
        else:
            message = f"no app creates the namespace {name}, so the sync fails unless it exists already"
            context.add(rule, checked, message, suspects[name], ("metadata", "namespace"), _HINT)
