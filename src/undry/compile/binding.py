"""Making Argo CD follow the lock's revisions where we can, and saying so where we cannot."""

from collections.abc import Iterable, Iterator

from undry.compile.spec_sources import map_sources
from undry.golang.semver import is_constraint
from undry.model.lock import LOCK_FILE, PinId
from undry.model.objects import Object, text_at
from undry.model.problems import Problem
from undry.model.resources.application import Application
from undry.model.resources.source import Source
from undry.model.typed import FieldPath
from undry.sources.context import InstanceContext
from undry.sources.git import urls
from undry.sources.web.urls import public_url


def bound(document: Object, context: InstanceContext) -> Object:
    """The Application with each pinned range, branch or tag replaced by its pin."""
    pins = context.view.pins

    def bind(source: Object, _: FieldPath) -> Object:
        url, revision = text_at(source, "repoURL"), text_at(source, "targetRevision")
        pin = _pin_of(Source(url, target_revision=revision, chart=text_at(source, "chart")), context)
        if not pin or pin not in pins.lock or source.get("tagPrefix"):
            return source
        value = pins.lock[pin]
        return {**source, "targetRevision": value["version"] if pin.section == "charts" else value}

    return map_sources(document, bind) if pins.lock else document


def source_pins(application: Application, context: InstanceContext) -> set[PinId]:
    """The lock's pins of the sources' own revisions."""
    lock = context.view.pins.lock
    return {pin for source in application.sources if (pin := _pin_of(source, context)) and pin in lock}


def unenforced(used: Iterable[PinId], context: InstanceContext) -> Iterator[Problem]:
    """For what Argo CD renders itself: a warning for each pin that it would or might resolve differently."""
    pins = context.view.pins
    for pin in sorted(used):
        if not _can_move(pin) or (current := pins.is_current(pin)):
            continue
        verb = "might resolve" if current is None else "would now resolve"
        message = f"a pin is not enforced: Argo CD does not read the lock, and {verb} {pin} differently"
        yield Problem(message, hint=f"hydrate it, put an exact value in git, or refresh {LOCK_FILE}")


def _can_move(pin: PinId) -> bool:
    if pin.section == "charts":
        version = pin.key.rpartition("@")[2]
        return is_constraint(version) or version.count(".") < 2
    return pin.section != "tools"


def _pin_of(source: Source, context: InstanceContext) -> PinId | None:
    url, revision = source.repo_url, source.target_revision
    if url.startswith("oci://"):
        if context.services.mapped(url):
            return None
        return PinId("artifacts", f"{context.services.charts.registry(url).url}:{revision}")
    if source.chart:
        return PinId("charts", f"{public_url(url).rstrip('/')}/{source.chart}@{revision}")
    if context.view.is_own(url):
        return None
    return PinId("revisions", f"{urls.identity(url)}@{source.tag_prefix}{revision or 'HEAD'}")
