"""The changes that reviewers saw, from the JSON reports of `undry diff`."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, Self

from undry.diff.digest import Digest
from undry.diff.masking.seal import Step, unseal
from undry.diff.report import Report, read_report
from undry.model.problems import InputError, Origin
from undry.sources.tree import Tree

FindTree = Callable[[str], Tree | None]
"""The files of a dry commit, if it is at hand."""


class _Review(NamedTuple):
    step: Step
    seal: str | None = None
    base: str = ""


class Reviews:
    """Steps from one output to another. Only the outputs count, so squashing and rebasing change nothing."""

    covers_new_branches = True
    advice = (
        "add the report of each change merged since the last hydration, "
        "or review the difference below and run without --expect"
    )

    def __init__(self) -> None:
        self._reviews: dict[str, list[_Review]] = {}

    @classmethod
    def read(cls, files: Iterable[Path]) -> Self:
        reviews = cls()
        for file in files:
            try:
                content = file.read_bytes()
            except OSError as error:
                hint = "write it with `undry diff -o json`"
                raise InputError(f"cannot read the report: {error.strerror}", at=Origin(str(file)), hint=hint) from None
            reviews.add_report(read_report(content, str(file)))
        return reviews

    def add_report(self, report: Report) -> None:
        for app in (*report.apps, *report.hidden_apps):
            # A failed side has no hash either, and must not pass for an approved addition or removal.
            if getattr(app, "change", "") != "failed":
                review = _Review(Step(app.before, app.after), app.seal, report.base)
                self._reviews.setdefault("/".join(app.identity), []).append(review)

    def lead(self, app: str, before: Iterable[Digest | None], after: Digest | None, find_tree: FindTree) -> bool:
        """Whether one or more reviewed steps lead from any of `before` to `after`. None stands for no app."""
        steps = [step for step, _ in self._steps(app, find_tree)]
        reached: set[Digest | None] = set()
        frontier = list(before)
        while frontier:
            new = set(_next(frontier.pop(), steps)) - reached
            reached |= new
            frontier += new
        return after in reached

    def why_not(self, app: str, before: Iterable[Digest | None], after: Digest | None, find_tree: FindTree) -> str:
        found = list(self._steps(app, find_tree))
        steps = [step for step, _ in found]
        if not steps:
            return "no report mentions the app"
        if closed := next((base for _, base in found if base), ""):
            return f"a report's seal cannot be opened: its base commit {closed[:12]} is gone, or it was altered"
        if not any(list(_next(digest, steps)) for digest in before):
            return "the branch does not hold the output that the reports start from"
        if after and any(step.after == after.public for step in steps):
            return "a masked value, such as a Secret's, is not one that the reports vouch for"
        return "the output is not the one in the reports"

    def _steps(self, app: str, find_tree: FindTree) -> Iterator[tuple[Step, str]]:
        """Each with its base commit, if its seal stays closed."""
        for step, seal, base in self._reviews.get(app, ()):
            opened = unseal(seal, app, tree) if seal and (tree := find_tree(base)) else None
            yield opened or step, base if seal and not opened else ""


def _next(digest: Digest | None, steps: list[Step]) -> Iterator[Digest | None]:
    public, hidden = digest or (None, "")
    for step in steps:
        before, after = step.hidden or (hidden, hidden)
        if (step.before, before) == (public, hidden):
            yield Digest(step.after, after) if step.after else None
