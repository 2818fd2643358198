"""The changes that reviewers saw, from the JSON reports of `undry diff`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from undry.model.problems import InputError, Origin

Digest = str | None
"""The hash of an app's output, or None where the app does not exist."""


class Reviews:
    """Steps from one output to another. They name no commit, so squashing and rebasing change nothing."""

    def __init__(self) -> None:
        self._steps: dict[str, dict[Digest, set[Digest]]] = {}

    @classmethod
    def read(cls, files: Iterable[Path]) -> Self:
        from undry.diff.report import read_report

        reviews = cls()
        for file in files:
            try:
                content = file.read_bytes()
            except OSError as error:
                hint = "write it with `undry diff -o json`"
                raise InputError(f"cannot read the report: {error.strerror}", at=Origin(str(file)), hint=hint) from None
            report = read_report(content, str(file))
            for app in (*report.apps, *report.hidden_apps):
                # A failed side has no hash either, and must not pass for an approved addition or removal.
                if getattr(app, "change", "") != "failed":
                    reviews.add(f"{app.instance}/{app.namespace}/{app.name}", app.before, app.after)
        return reviews

    def add(self, app: str, before: Digest, after: Digest) -> None:
        self._steps.setdefault(app, {}).setdefault(before, set()).add(after)

    def mentions(self, app: str) -> bool:
        return app in self._steps

    def starts_from(self, app: str, before: Iterable[Digest]) -> bool:
        return not self._steps.get(app, {}).keys().isdisjoint(before)

    def lead(self, app: str, before: Iterable[Digest], after: Digest) -> bool:
        """Whether one or more reviewed steps lead from any of `before` to `after`."""
        steps = self._steps.get(app, {})
        reached: set[Digest] = set()
        frontier = list(before)
        while frontier:
            new = steps.get(frontier.pop(), set()) - reached
            reached |= new
            frontier += new
        return after in reached
