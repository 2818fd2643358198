"""A real API server's verdict, admission rules included. Nothing is stored."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from undry.check.checked_app import CheckedApp, Entry
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.check.rules.namespaces import created_namespaces
from undry.model.objects import Object, Resource, is_secret, with_metadata
from undry.model.problems import MissingInputError, Origin, UndryError
from undry.model.resources.cluster import IN_CLUSTER_SERVER, secret_fields
from undry.model.secrets import Masker, secret_values
from undry.sources import kube
from undry.sources.memo import Memo

SERVER_DRY_RUN = Rule("server-dry-run", "error", "The API server or an admission rule rejects the object.")
RULES = (SERVER_DRY_RUN,)

_PARALLEL_REQUESTS = 8


def check(context: CheckContext) -> None:
    if not context.request.server_dry_run or not context.is_on(SERVER_DRY_RUN):
        return
    by_cluster: dict[str, list[CheckedApp]] = {}
    for checked in context.checked_apps:
        by_cluster.setdefault(checked.cluster_key, []).append(checked)
    for cluster, checked_apps in by_cluster.items():
        with context.reporting_errors(), ExitStack() as stack:
            client = stack.enter_context(kube.KubeClient(_connection(context, checked_apps[0])))
            client.server_version()
            pool = ThreadPoolExecutor(_PARALLEL_REQUESTS)
            stack.callback(pool.shutdown, cancel_futures=True)
            created = partial(Memo[set[str]]().get, (), partial(created_namespaces, context.outputs, cluster))
            items = [(checked, entry) for checked in checked_apps for entry in checked.entries]
            answers = pool.map(partial(_ask, context, client, created), *zip(*items, strict=True)) if items else ()
            for (checked, entry), refusal in zip(items, answers, strict=True):
                if refusal:
                    context.add(SERVER_DRY_RUN, checked, refusal, entry)


def _connection(context: CheckContext, checked: CheckedApp) -> kube.Connection:
    """Only the caller's files say where to connect: `Cluster.secret` is never one from the repository."""
    kube_context, cluster = context.request.context, checked.cluster
    secret = cluster.secret if cluster and cluster.server != IN_CLUSTER_SERVER and not kube_context else None
    if secret and secret_fields(Resource(secret, Origin("--clusters"))).get("config"):
        return kube.from_cluster_secret(secret, allow_exec=True)
    try:
        return kube.from_kubeconfig(kube_context)
    except MissingInputError as no_kubeconfig:
        if kube_context:
            raise
        try:
            return kube.from_service_account()
        except MissingInputError:
            raise no_kubeconfig from None


def _ask(
    context: CheckContext, client: kube.KubeClient, created: Callable[[], set[str]], checked: CheckedApp, entry: Entry
) -> str:
    """Why the object is refused, or nothing."""
    obj = _as_sent(entry)
    try:
        try:
            client.resource_of(obj)
        except kube.NotFoundError:
            if not context.outputs.find_crd(checked.cluster_key, entry.id.group, entry.id.kind):
                raise
            context.notes.add(f"no dry run for {entry.id.kind}, since its CRD is not installed yet")
            return ""
        try:
            client.dry_run(obj)
        except kube.NotFoundError:
            if entry.id.namespace not in created():
                raise
            stand_in = client.connection.namespace
            context.notes.add(f"namespace {entry.id.namespace} does not exist yet, so {stand_in} stood in for it")
            # A made-up name, since this namespace may have an object of the real one.
            client.dry_run(_unnamed(with_metadata(obj, namespace=stand_in)))
    except (kube.RejectedError, kube.NotFoundError, kube.ConflictError) as error:
        return _wording(error, obj)
    except kube.ForbiddenError as error:
        if not error.by_admission:
            raise
        return "" if _awaits_service_account(context, checked, error) else _wording(error, obj)
    return ""


def _as_sent(entry: Entry) -> Object:
    obj = with_metadata(entry.value, namespace=entry.id.namespace or None)
    # Argo CD creates hooks anew, so the immutable fields of the last run's Job do not count.
    return _unnamed(obj) if entry.is_hook and entry.id.kind in ("Job", "Pod") else obj


def _unnamed(obj: Object) -> Object:
    name = obj["metadata"].get("name")
    return with_metadata(obj, name=None, generateName=f"{str(name)[:40].rstrip('.-')}-") if name else obj


def _awaits_service_account(context: CheckContext, checked: CheckedApp, error: UndryError) -> bool:
    for entry in checked.entries:
        if entry.id.kind == "ServiceAccount" and f'serviceaccount "{entry.id.name}" not found' in str(error):
            context.notes.add(f"no dry run for the Pods of {entry.id}, which does not exist yet")
            return True
    return False


def _wording(error: UndryError, obj: Object) -> str:
    """The server quotes the values that it objects to, however short."""
    masker = Masker()
    if is_secret(obj):
        masker.add([obj.get("data"), obj.get("stringData"), *secret_values([obj])])
    return masker.scrub(error.problem.message)
