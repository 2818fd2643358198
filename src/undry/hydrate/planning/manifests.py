"""From an app's output to its `manifest.yaml`."""

from collections.abc import Sequence

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.golang.yaml.writer import dump_all
from undry.model.objects import Object
from undry.render.applied import as_hydrated


def manifest_of(app: App, objects: Sequence[Object]) -> bytes:
    return dump_all(as_hydrated(obj, app.application, app.context) for obj in objects).encode(errors="replace")


def input_key(engine: Engine, app: App) -> str | None:
    """Equal keys mean equal manifests. Label tracking can leave the app's name in them, which its own key omits."""
    catalog, key = app.context.catalog, engine.input_key(app)
    if not key or catalog.settings.tracking_method == "annotation":
        return key
    return f"{key} {catalog.settings.instance_label_key}={app.application.instance_name(catalog.namespace)}"
