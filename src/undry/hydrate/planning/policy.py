"""What the caller allows a hydration to do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from undry.hydrate.planning.reviews import Reviews
from undry.model.problems import Problem

if TYPE_CHECKING:
    from undry.fleet.app import App


@dataclass(frozen=True, kw_only=True)
class Policy:
    allow_secrets: bool = False
    allow_empty: bool = False
    allow_varying: tuple[str, ...] = ()
    """Globs on the names of apps whose generated values may be replaced if they cannot be kept."""
    rotate: tuple[str, ...] = ()
    """Globs of the form `APP` or `APP:NAME`, on the apps or objects that get new generated values."""
    keep_going: bool = False
    prune: bool = False
    reviews: Reviews | None = None
    """When given, every change must be among these."""
    guard_projects: bool = False
    """Never hand a path to an app of another project, even after its owner is gone."""
    apps_are_applied: bool = False
    """The apps are those that Argo CD has, so nothing syncs a path that they have left."""
    objection: "Callable[[App], Problem | None] | None" = None
    """Asked about each app before it is rendered. An answer fails the app."""
