"""Keep an app as it is on a branch, or release it."""

import click

from undry.cli.moves import move_command, reason_option
from undry.hydrate.plan import Plan
from undry.operations.hold import hold
from undry.operations.moves import MoveRequest
from undry.sources.services import Services


@move_command
@reason_option
@click.option("--release", is_flag=True, help="End the hold.")
def command(services: Services, request: MoveRequest, reason: str, release: bool) -> Plan:
    """Keep the apps of --app as they are on BRANCH, the branch that Argo CD syncs, while the others proceed.

    After --release, the next hydration or promotion brings them up to date. Without --push or --pr, only shows what
    it would do.

    \b
    Examples:
      undry hold env/prod --app cart --reason 'Until the sale ends' --push
      undry hold env/prod --app cart --release --push
    """
    return hold(services, request, reason, release=release)
