"""Put an app back as it was before, and hold it there."""

import click

from undry.cli.moves import move_command, reason_option
from undry.hydrate.plan import Plan
from undry.operations.moves import MoveRequest
from undry.operations.rollback import rollback
from undry.sources.services import Services


@move_command
@click.option("--to", default="", metavar="DRY_COMMIT", help="Go back to this.  [default: one step back]")
@reason_option
def command(services: Services, request: MoveRequest, to: str, reason: str) -> Plan:
    """Put back the files that the apps of --app had on BRANCH before, and hold them there. Renders nothing.

    Without --push or --pr, only shows what it would do. `undry hold --release` ends the hold.

    \b
    Examples:
      undry rollback env/prod --app cart --push
      undry rollback env/prod --app cart --to 9d07a52 --pr
    """
    return rollback(services, request, to, reason)
