"""From an app's output to its manifest."""

import hashlib
from collections.abc import Sequence

import msgspec

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.hydrated import omissions
from undry.golang.yaml.writer import dump_all
from undry.hydrate.branch.resource_files import file_names, joined
from undry.model.objects import Object
from undry.render.applied import as_hydrated, keeps_tracking


def manifest_of(app: App, objects: Sequence[Object]) -> bytes:
    def text(some: Sequence[Object]) -> bytes:
        return dump_all(as_hydrated(obj, app.application, app.context) for obj in some).encode(errors="replace")

    if not (app.hydration and app.hydration.file_per_resource):
        return text(objects)
    return joined({name: text([obj]) for name, obj in zip(file_names(objects), objects, strict=True)})


def input_key(engine: Engine, app: App) -> str | None:
    """Equal keys mean equal manifests. The engine's key says only that the objects are equal."""
    if not (key := engine.input_key(app)):
        return None
    catalog = app.context.catalog
    if keeps_tracking(app.application, app.context):
        key += f" tracked={app.context.tracking_method},{catalog.settings.installation_id},{app.id.namespace}"
        key += f",{app.id.name}"
    if app.context.tracking_method != "annotation":
        # Label tracking can leave the app's name in the manifest.
        key += f" {catalog.settings.instance_label_key}={app.application.instance_name(catalog.namespace)}"
    if decisions := omissions(app):
        key += f" omits={hashlib.sha256(msgspec.json.encode(decisions)).hexdigest()[:16]}"
    return f"{key} files" if app.hydration and app.hydration.file_per_resource else key
