"""`undry promote`."""

from undry.hydrate.blobs import Blobs
from undry.hydrate.plan import Plan
from undry.hydrate.remote.servers import Servers
from undry.model.problems import InputError
from undry.operations.moves import MoveRequest, make_move
from undry.promote import promotion
from undry.promote.environment import Environment, select_apps
from undry.promote.move import Move
from undry.sources.services import Services


def promote(services: Services, request: MoveRequest) -> Plan:
    options, is_selected = services.options, select_apps(services.options)

    def decide(environment: Environment, _: Servers, blobs: Blobs) -> Move:
        if (name := environment.live.name) == environment.staged.name:
            raise InputError(f"{name} has no staging branch", hint="`undry hydrate --push` writes straight to it")
        return promotion.promote(environment, is_selected if options.apps or options.instance else None, blobs)

    return make_move(services, request, decide)
