"""Running the controller until it is told to stop."""

import contextlib
import ctypes
import os
import signal

from undry.controller.config import ControllerConfig
from undry.controller.logs import log
from undry.controller.loop import Controller
from undry.controller.replica import Replica
from undry.controller.server.endpoints import Endpoints, Server
from undry.fleet.fleet import selection
from undry.golang.glob import GlobError, gobwas_match
from undry.model.options import Options
from undry.model.problems import InputError
from undry.sources.kube import Connection, KubeClient, from_kubeconfig, from_service_account
from undry.sources.kube.connection import SERVICE_ACCOUNT
from undry.sources.services import Services
from undry.version import VERSION

# From glibc's malloc.h.
_M_ARENA_MAX = -8


def find_cluster(context: str | None) -> Connection:
    """In a pod, its service account, unless a kubeconfig is asked for."""
    in_pod = os.environ.get("KUBERNETES_SERVICE_HOST") and (SERVICE_ACCOUNT / "token").exists()
    wants_kubeconfig = context or os.environ.get("KUBECONFIG")
    return from_service_account() if in_pod and not wants_kubeconfig else from_kubeconfig(context)


def run_controller(
    options: Options,
    config: ControllerConfig,
    cluster: Connection,
    address: tuple[str, int],
    webhook_secret: bytes,
    webhook_bytes: int,
) -> None:
    _check_patterns(options, config)
    _share_one_heap()
    with Services(options, lambda notice: log("warning", str(notice))) as services:
        # Not closed, since the watching threads read from it to the end.
        replica = Replica(services, config, KubeClient(cluster))
        controller = Controller(replica)
        endpoints = Endpoints(
            controller.why_unhealthy, controller.why_unready, controller.pushed, webhook_secret, webhook_bytes
        )
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: controller.stop())
        with Server(address, endpoints) as server:
            about = {"version": VERSION, "replica": replica.identity, "cluster": cluster.name}
            log("info", "starting", **about, namespace=config.namespace, port=server.server_address[1])
            controller.run()
            server.shutdown()
    log("info", "stopped")


def _share_one_heap() -> None:
    """glibc keeps up to eight heaps for each core. Each job is a new thread, so in time all fill with gaps."""
    # Other C libraries lack the function.
    with contextlib.suppress(AttributeError):
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _check_patterns(options: Options, config: ControllerConfig) -> None:
    """A mistake here is better told at the start than logged for ever."""
    selection(options)
    for pattern in (*config.application_namespaces, *config.allow_varying):
        try:
            gobwas_match(pattern, "")
        except GlobError as error:
            raise InputError(f"{pattern!r} is not a glob: {error}", hint="correct it") from None
