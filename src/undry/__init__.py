"""Render, preview, check and hydrate Argo CD configuration offline. Only the names here are public."""

from importlib import import_module

from undry.version import VERSION as __version__

# Importing typing would slow down `undry --help`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from undry.api import (
        App,
        Apps,
        check_apps,
        compare_apps,
        diff_apps,
        explain_app,
        hold_apps,
        hydrate_apps,
        list_apps,
        list_images,
        promote_apps,
        render_apps,
        roll_back_apps,
        status_of_apps,
    )
    from undry.model.limits import Limits
    from undry.model.options import Options
    from undry.model.problems import Origin, Problem, UndryError

__all__ = [
    "App",
    "Apps",
    "Limits",
    "Options",
    "Origin",
    "Problem",
    "UndryError",
    "__version__",
    "check_apps",
    "compare_apps",
    "diff_apps",
    "explain_app",
    "hold_apps",
    "hydrate_apps",
    "list_apps",
    "list_images",
    "promote_apps",
    "render_apps",
    "roll_back_apps",
    "status_of_apps",
]


def __getattr__(name: str) -> object:
    """Imported on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'undry' has no attribute {name!r}")
    homes = {"Limits": "model.limits", "Options": "model.options"}
    homes |= dict.fromkeys(("Origin", "Problem", "UndryError"), "model.problems")
    return getattr(import_module(f"undry.{homes.get(name, 'api')}"), name)
