"""Hydrate a cluster's Applications continuously, beside stock Argo CD."""

import os
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from undry.cli.command import undry_command
from undry.cli.options import F, option, parse_size
from undry.controller.config import ControllerConfig
from undry.model.options import Options
from undry.model.problems import MissingInputError

_DEFAULTS = ControllerConfig()
_SECRET_VARIABLE = "UNDRY_WEBHOOK_SECRET"
_SECONDS = click.FloatRange(min=0.1)
_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)


def _address(ctx: click.Context, _: click.Parameter, text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[?(.*?)\]?:)?(\d{1,5})", text)
    if not found or int(found[2]) > 65535:
        raise click.BadParameter("write it as HOST:PORT, or as :PORT for every interface")
    return "127.0.0.1" if found[1] is None else found[1], int(found[2])


def _namespaces(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    # A comma between braces belongs to a glob.
    return tuple(part.strip() for value in values for part in re.split(r",(?![^{]*\})", value) if part.strip())


def _number(name: str, field: str, kind: object, metavar: str, text: str) -> Callable[[F], F]:
    default = getattr(_DEFAULTS, field)
    return option(name, field, type=kind, default=default, metavar=metavar, help=f"{text}  [default: {default}]")


@undry_command(uses=("Tools", "Other repositories", "What is outside git", "Cache", "Running"))
@option("--context", metavar="NAME", help="The kubeconfig's context.  [default: the current one, or the pod's cluster]")
@option("-n", "--namespace", default=_DEFAULTS.namespace, show_default=True, help="Argo CD's namespace.")
@option(
    "--application-namespaces",
    multiple=True,
    callback=_namespaces,
    metavar="LIST",
    help="Other namespaces with Applications or ApplicationValues; names or globs.",
)
@option(
    "--listen",
    default="127.0.0.1:0",
    callback=_address,
    metavar="HOST:PORT",
    help="For health, metrics and webhooks.  [default: a free port on loopback]",
)
@option("--webhook-secret-file", type=_FILE, help=f"Holds the webhooks' secret.  [default: ${_SECRET_VARIABLE}]")
@option(
    "--webhook-size",
    default="5M",
    show_default=True,
    callback=lambda ctx, _, text: parse_size(text),
    metavar="SIZE",
    help="The largest webhook to accept.",
)
@_number("--poll-interval", "poll_seconds", _SECONDS, "SECONDS", "Between two polls of a repository.")
@_number("--lease-duration", "lease_seconds", click.IntRange(2, 3600), "SECONDS", "Until a dead replica is replaced.")
@_number("--timeout", "timeout_seconds", _SECONDS, "SECONDS", "The longest that a poll, a render or a push may take.")
@_number("--workers", "workers", click.IntRange(min=1), "N", "Branches to hydrate at once.")
@option("--keep-going", is_flag=True, help="Hydrate the other apps of a branch on which one fails.")
@option("--allow-secrets", is_flag=True, help="Commit Secret values.")
@option("--allow-empty", is_flag=True, help="Let an app that had objects become empty.")
@option("--allow-varying", multiple=True, metavar="GLOB", help="Apps whose output may differ from render to render.")
def command(
    options: Options,
    context: str | None,
    listen: tuple[str, int],
    webhook_secret_file: Path | None,
    webhook_size: int,
    **settings: Any,
) -> int:
    """Hydrate a cluster's Applications continuously, beside stock Argo CD.

    Watches the Applications that have a sourceHydrator, and does for them what `undry hydrate --push` does.
    Argo CD's own hydrator must be off.

    \b
    Examples:
      undry controller
      undry controller --repo-map https://github.com/acme/gitops.git=../gitops.git
    """
    if options.rev or options.clusters:
        raise click.UsageError("--rev and --clusters do not apply: the controller reads both from the cluster")
    if not (find_spec("lightkube") and find_spec("prometheus_client")):
        hint = "install undry again with the extra: '.[kube]'"
        raise MissingInputError("the controller needs undry's `kube` extra", hint=hint)
    from undry.controller.run import find_cluster, run_controller

    # Taken out of the environment before any worker can inherit it.
    secret = os.fsencode(os.environ.pop(_SECRET_VARIABLE, ""))
    secret = webhook_secret_file.read_bytes() if webhook_secret_file else secret
    run_controller(options, ControllerConfig(**settings), find_cluster(context), listen, secret.strip(), webhook_size)
    return 0
