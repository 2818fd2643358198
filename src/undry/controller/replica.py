"""What the parts of one running controller share."""

import secrets
import socket
import threading
from pathlib import Path

from msgspec.structs import replace

from undry.controller.cluster.leases import Leases
from undry.controller.cluster.watches import Watches
from undry.controller.config import ControllerConfig
from undry.controller.push_order import PushOrder
from undry.controller.workers.children import Children
from undry.hydrate.remote.scratch import ScratchRepository
from undry.model.options import Options
from undry.sources.auth.stores import Login
from undry.sources.kube import KubeClient
from undry.sources.memo import Memo
from undry.sources.services import Services


class Replica:
    def __init__(self, services: Services, config: ControllerConfig, client: KubeClient) -> None:
        self.services, self.options, self.config, self.client = services, services.options, config, client
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(4)}"
        self.wake, self.stopping, self.standing_back = threading.Event(), threading.Event(), threading.Event()
        # Making one may write a certificate to a file, which should not happen at every poll.
        self.logins: Memo[Login] = Memo()
        self.children = Children(services.scratch, config.timeout_seconds)
        self.watches = Watches(client, config, self.wake)
        self.leases = Leases(client, self.watches.leases, self.identity, config.lease_seconds)
        self.push_order = PushOrder()
        self.cache_dir = services.cache_dir / "controller/v1"
        self.worker_options = _worker_options(services)


def _worker_options(services: Services) -> Options:
    """Workers run in an empty repository: the checkout that we may be started in is nothing special to them."""
    home = ScratchRepository(services)
    home.close()
    options = services.options

    def absolute(files: tuple[Path, ...]) -> tuple[Path, ...]:
        return tuple(file.absolute() for file in files)

    return replace(
        options,
        directory=home.git_dir,
        cache_dir=services.cache_dir,
        repo_creds=absolute(options.repo_creds),
        plugins=absolute(options.plugins),
        live=False,
        rev=None,
        apps=(),
        selector="",
        shard=None,
        recurse=False,
    )
