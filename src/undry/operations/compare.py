"""`undry compare`."""

from typing import Any

import msgspec

from undry.diff.counterparts import compare_apps
from undry.diff.masking.masker import DiffMasker, Side
from undry.diff.report import AppChange, AppState, Report, ReportedProblem
from undry.fleet.coverage import about_app
from undry.fleet.inline_secrets import secrets_of_holder
from undry.operations.naming import find_app, load_whole
from undry.sources.services import Services


def compare(services: Services, left_name: str, right_name: str) -> Report:
    """The report reads as if the left app were changed into the right one.

    It has no hashes, so `hydrate --expect` can never take it for a review.
    """
    fleet = load_whole(services)
    left, right = find_app(fleet, left_name), find_app(fleet, right_name)
    # One app is rendered once, or its random values would differ from themselves.
    outputs = dict(fleet.engine.render_many(list(dict.fromkeys([left, right])), "it is compared"))
    sides = [Side(app.document, None if outputs[app].problem else outputs[app].objects) for app in (left, right)]
    masker = DiffMasker(services.secrets, lambda holder: secrets_of_holder(fleet, holder))
    masker.learn(*sides)
    report = Report(base=str(left.id), head=str(right.id), apps=[])
    for app, output in outputs.items():
        if output.problem:
            problem = about_app(app, output.problem.reworded(masker.scrub(output.problem.message)))
            report.errors.append(msgspec.convert(problem.as_json(), ReportedProblem))
    if report.errors:
        return report
    found = compare_apps(right.id.name, sides[0], sides[1], masker, fleet.view.config.diff.ignore)
    state: dict[str, Any] = {**right.id._asdict(), "hidden": dict(sorted(found.hidden.items()))}
    if found.resources:
        report.apps.append(AppChange(**state, change="modified", resources=found.resources, images=found.images))
    elif found.hidden:
        report.hidden_apps.append(AppState(**state))
    return report
