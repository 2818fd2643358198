"""From an app's output to its `manifest.yaml`."""

from collections.abc import Sequence

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.golang.yaml.writer import dump_all
from undry.model.objects import Object, dig, identify, with_metadata
from undry.model.resources.kinds import defined_kind
from undry.render.applied import INSTALLATION_ID, TRACKING_ID, tracked

_INSTANCE_LABEL = "app.kubernetes.io/instance"


def manifest_of(app: App, objects: Sequence[Object]) -> bytes:
    return dump_all(_untracked(obj, app) for obj in objects).encode(errors="replace")


def input_key(engine: Engine, app: App) -> str | None:
    """Equal keys mean equal manifests. Label tracking can leave the app's name in them, which its own key omits."""
    catalog, key = app.context.catalog, engine.input_key(app)
    if not key or catalog.settings.tracking_method == "annotation":
        return key
    return f"{key} {catalog.settings.instance_label_key}={app.application.instance_name(catalog.namespace)}"


def _untracked(obj: Object, app: App) -> Object:
    """Argo CD adds its tracking and takes it out again (controller/hydrator_dependencies.go), which leaves traces.

    Empty maps vanish, a chart's own instance label goes too, and a label with a custom key stays.
    """
    method = app.context.catalog.settings.tracking_method
    if not defined_kind(obj):
        obj = tracked(obj, identify(obj), app.application, app.context)
    if method != "label":
        obj = _without(obj, "annotations", (TRACKING_ID, INSTALLATION_ID))
    return obj if method == "annotation" else _without(obj, "labels", (_INSTANCE_LABEL,))


def _without(obj: Object, field: str, keys: tuple[str, ...]) -> Object:
    entries = dig(obj, "metadata", field)
    if not isinstance(entries, dict) or entries.keys().isdisjoint(keys):
        return obj
    return with_metadata(obj, **{field: {key: value for key, value in entries.items() if key not in keys} or None})
