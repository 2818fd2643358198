"""How an app comes to be, as the JSON of `undry explain` has it."""

import re
from collections.abc import Iterator
from typing import Any

from undry.explain.source_files import describe_snapshot
from undry.fleet.app import App
from undry.fleet.fleet import AppSet, Fleet
from undry.model.objects import Object, Resource, dig, identify
from undry.model.problems import Origin
from undry.model.resources.source import Helm
from undry.render.application import SourcePlan
from undry.render.helm.values import value_files
from undry.render.overrides import override_files
from undry.sources.web.urls import public_url


def chain_of(fleet: Fleet, app: App) -> list[Object]:
    """From the root to the app itself."""
    makers = [app, *fleet.lineage(app)]
    links = [_link(fleet, maker) for maker in makers]
    top = makers[-1]
    resource = top.resource if isinstance(top, AppSet) else Resource(top.written, top.origin)
    if root := fleet.source_root_of(app.id.instance, resource):
        [source] = root.application.sources
        links.append(_entry("Chart" if source.helm else "Kustomization", source.path, root.origin))
    return links[::-1]


def sources_of(fleet: Fleet, app: App) -> list[Object]:
    """Each source, also those that only lend files or cannot be resolved."""
    planned = {plan.request.place[-1]: plan for plan in fleet.engine.plan(app).sources}
    sources: list[Object] = []
    for position, source in enumerate(app.application.sources):
        plan = planned.get(position) if app.application.has_multiple_sources else next(iter(planned.values()), None)
        written = {
            "repoURL": public_url(source.repo_url),
            "path": source.path or None,
            "chart": source.chart or None,
            "ref": source.ref or None,
            "targetRevision": source.target_revision,
        }
        unresolved: Object = {"type": None, "revision": None, "tools": {}, "valueFiles": [], "values": []}
        sources.append(
            written | unresolved | {"dependencies": [], "overrideFiles": []} | (_resolved(app, plan) if plan else {})
        )
    return sources


def pins_of(fleet: Fleet, app: App) -> list[Object]:
    """Those of undry.lock that it uses."""
    lock = app.context.view.pins.lock
    used = sorted(fleet.engine.plan(app).pins | app.compiled.pins)
    return [{"section": pin.section, "key": pin.key, "value": lock[pin]} for pin in used if pin in lock]


def hydration_of(app: App) -> Object | None:
    if not (target := app.hydration):
        return None
    return {
        "repoURL": public_url(target.repo_url),
        "branch": target.sync_branch,
        "stagingBranch": target.staging_branch or None,
        "path": target.path,
        "by": "rule" if target.by_rule else "sourceHydrator",
    }


def _link(fleet: Fleet, maker: App | AppSet) -> Object:
    if isinstance(maker, AppSet):
        return _entry("ApplicationSet", maker.id.name, _with_line(fleet, maker.resource.origin, "ApplicationSet"))
    if not maker.generated:
        return _entry("Application", maker.id.name, _with_line(fleet, maker.origin, "Application"))
    entry = _entry("Application", maker.id.name, _with_line(fleet, maker.origin, "ApplicationSet"))
    return entry | {"generator": maker.generated.generator, "parameters": maker.generated.parameters}


def _entry(kind: str, name: str, origin: Origin) -> Object:
    return {"kind": kind, "name": name, "file": origin.file, "line": origin.line or None}


def _with_line(fleet: Fleet, origin: Origin, kind: str) -> Origin:
    """Helm names only the template. If that has the kind just once, the resource is there."""
    text = b"" if origin.line else fleet.view.tree.read(origin.file) or b""
    found = list(re.finditer(rb"""(?m)^kind: ["']?%b\b""" % kind.encode(), text))
    return Origin(origin.file, text.count(b"\n", 0, found[0].start()) + 1) if len(found) == 1 else origin


def _resolved(app: App, plan: SourcePlan) -> Object:
    request = plan.request
    resolved: Object = {"type": plan.type, "revision": request.snapshot.revision, "tools": plan.plan.tools}
    resolved["overrideFiles"] = override_files(request)
    if plan.type == "helm":
        layers = list(_value_layers(app, plan))
        resolved["valueFiles"] = [layer["file"] for layer in layers if layer["kind"] == "valueFile"]
        resolved["values"] = layers
        archives = (path.rpartition("/")[2] for path in plan.plan.inputs[0].extra)
        resolved["dependencies"] = [name.removesuffix(".tgz") for name in archives]
    return resolved


def _value_layers(app: App, plan: SourcePlan) -> Iterator[Object]:
    """In Helm's order: each overrides those before it. Values themselves are left out, as they may be secret."""
    request, helm = plan.request, plan.request.source.helm or Helm()
    view = request.context.view

    def layer(kind: str, file: str | None = None, external: str = "", name: str | None = None) -> Object:
        return {"kind": kind, "file": file, "external": external or None, "name": name}

    defaults = f"{request.folder}/values.yaml".lstrip("/")
    if request.snapshot.tree.resolve(defaults)[1]:
        yield layer("defaults", defaults, describe_snapshot(view, request.source, request.snapshot))
    for file in value_files(request, helm):
        where = describe_snapshot(view, file.source, file.snapshot) if file.snapshot else ""
        yield layer("valueFile", file.path if file.snapshot else public_url(file.path), where)
    written: Any = app.written
    for step in request.place:
        written = written[int(step)] if isinstance(written, list) else dig(written, str(step))
    for shared in shared_values_of(app, written):
        yield layer("valuesRef", shared.origin.file, name=identify(shared.value).name)
    has_inline = any(dig(written, "helm", field) for field in ("values", "valuesObject"))
    if (helm.values or helm.values_object) and (has_inline or not dig(written, "helm", "valuesRef")):
        yield layer("values" if helm.values_object is None else "valuesObject")
    yield from (layer("parameter", name=parameter.name) for parameter in helm.parameters)
    yield from (layer("fileParameter", parameter.path, name=parameter.name) for parameter in helm.file_parameters)


def shared_values_of(app: App, source: Any) -> list[Resource]:
    """The ApplicationValues in git that a source, as it is written, refers to."""
    written, catalog = dig(source, "helm", "valuesRef"), app.context.catalog
    refs = [{"name": it} if isinstance(it, str) else it for it in (written if isinstance(written, list) else [written])]
    named = ((dig(ref, "namespace") or app.id.namespace, dig(ref, "name")) for ref in refs if ref)
    return [found for namespace, name in named if (found := catalog.find("ApplicationValues", namespace, name))]
