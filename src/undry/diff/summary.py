"""Comparing plain lists of objects, for callers that have no fleet on one side."""

from collections.abc import Mapping

from undry.diff.compare import compare_app
from undry.diff.digest import digest_objects
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.report import AppChange, Report
from undry.model.objects import Object
from undry.model.secrets import Masker


def compare_outputs(
    outputs: Mapping[str, tuple[list[Object] | None, list[Object] | None]], masker: Masker | None = None
) -> Report:
    """Report on apps given by name with their objects before and after. None means that the app is absent."""
    apps = []
    for name, (before, after) in sorted(outputs.items()):
        if before is None and after is None:
            continue
        old, new = (None if objects is None else Side(None, objects) for objects in (before, after))
        both = DiffMasker(masker)
        both.learn(old, new)
        found = compare_app(name, old, new, both)
        if found.resources or old is None or new is None:
            apps.append(
                AppChange(
                    instance="",
                    namespace="",
                    name=name,
                    change="added" if old is None else "removed" if new is None else "modified",
                    before=None if before is None else digest_objects(before, masker),
                    after=None if after is None else digest_objects(after, masker),
                    resources=found.resources,
                    risks=found.risks,
                    images=found.images,
                    causes=found.charts,
                )
            )
    return Report(apps=apps)
