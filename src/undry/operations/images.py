"""`undry images`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from undry.diff.images import changed_images
from undry.diff.pairing import Pair
from undry.fleet.coverage import about_app
from undry.fleet.fleet import Fleet
from undry.model.objects import Object
from undry.model.problems import Problem
from undry.model.secrets import masker_for
from undry.operations.fleets import load_selected
from undry.operations.naming import short_names
from undry.operations.progress import Progress, no_progress
from undry.sources.services import Services


@dataclass(frozen=True)
class Images:
    fleet: Fleet
    # The names of the apps that have each image. Both are sorted.
    apps_by_image: dict[str, list[str]]
    # With any, the list may lack images. They include the apps that failed.
    errors: list[Problem]

    @property
    def exit_status(self) -> int:
        return 2 if self.errors else 0

    def as_json(self) -> Object:
        images = [{"image": image, "apps": apps} for image, apps in self.apps_by_image.items()]
        return {"images": images, "errors": [error.as_json() for error in self.errors]}


def list_images(services: Services, paths: Sequence[str] = (), progress: Progress = no_progress) -> Images:
    fleet = load_selected(services, paths)
    apps, names, errors = fleet.selected(), short_names(fleet), list(fleet.errors)
    found: dict[str, set[str]] = defaultdict(set)
    for app, output in progress(fleet.engine.render_many(apps), len(apps)):
        errors += [about_app(app, output.problem)] if output.problem else []
        added = changed_images(Pair.of(None, obj) for obj in output.objects)
        if images := {change.after for change in added if change.after}:
            masker = masker_for(output.objects, services.secrets)
            for image in images:
                found[masker.scrub(image)].add(names[app.id])
    return Images(fleet, {image: sorted(found[image]) for image in sorted(found)}, errors)
