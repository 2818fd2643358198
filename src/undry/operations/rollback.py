"""`undry rollback`."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.remote.servers import Servers
from undry.operations.moves import MoveRequest, make_move, new_hold, require_apps
from undry.promote.environment import Environment, select_apps
from undry.promote.move import Move
from undry.promote.rollback import Earlier, find_earlier, roll_back
from undry.sources.memo import Memo
from undry.sources.services import Services


def rollback(services: Services, request: MoveRequest, to: str = "", reason: str = "") -> Plan:
    require_apps(services)
    is_selected = select_apps(services.options)
    # Chosen once: a push that seemed lost but arrived must not lead to a second step back.
    earlier = Memo[Earlier]()

    def decide(environment: Environment, servers: Servers, blobs: Blobs) -> Move:
        found = earlier.get(None, lambda: find_earlier(environment, is_selected, to, servers))
        return roll_back(environment, found, new_hold(servers, reason), blobs)

    return make_move(services, request, decide)
