"""What the controller's operator decides, besides the shared options."""

import msgspec

from undry.model.resources.application import DEFAULT_NAMESPACE


class ControllerConfig(msgspec.Struct, frozen=True, kw_only=True):
    namespace: str = DEFAULT_NAMESPACE
    """Argo CD's own: it has the projects, the Secrets, the settings and our Leases."""
    application_namespaces: tuple[str, ...] = ()
    """Further namespaces with Applications or ApplicationValues. A glob makes the watch cluster-wide."""
    poll_seconds: float = 30
    lease_seconds: int = 15
    timeout_seconds: float = 900
    workers: int = 4
    allow_secrets: bool = False
    allow_empty: bool = False
    allow_varying: tuple[str, ...] = ()
    keep_going: bool = False
