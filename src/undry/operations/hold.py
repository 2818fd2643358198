"""`undry hold`."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.remote.servers import Servers
from undry.model.problems import InputError
from undry.operations.moves import MoveRequest, make_move, new_hold, require_apps
from undry.promote.environment import Environment, select_apps
from undry.promote.holding import set_hold
from undry.promote.move import Move
from undry.sources.services import Services


def hold(services: Services, request: MoveRequest, reason: str = "", *, release: bool = False) -> Plan:
    require_apps(services)
    if release and reason:
        raise InputError("a release takes no reason", hint="leave out --reason")
    is_selected = select_apps(services.options)

    def decide(environment: Environment, servers: Servers, blobs: Blobs) -> Move:
        return set_hold(environment, is_selected, None if release else new_hold(servers, reason), blobs)

    return make_move(services, request, decide)
