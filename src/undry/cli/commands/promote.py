"""Make what is staged live, for all apps or some."""

from undry.cli.moves import move_command
from undry.hydrate.plan import Plan
from undry.operations.moves import MoveRequest
from undry.operations.promote import promote
from undry.sources.services import Services


@move_command
def command(services: Services, request: MoveRequest) -> Plan:
    """Copy what is staged to BRANCH, the branch that Argo CD syncs. Renders nothing, and leaves held apps alone.

    Without --push or --pr, only shows what it would do.

    \b
    Examples:
      undry promote env/prod
      undry promote env/prod --app cart --push
      undry promote env/prod --pr
    """
    return promote(services, request)
