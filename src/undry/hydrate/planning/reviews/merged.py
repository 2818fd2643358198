"""`--expect-merged`: the reviews of merged pull requests, read only as far back as a change needs."""

from collections.abc import Iterable, Iterator

from undry.diff.digest import Digest
from undry.diff.report import read_report
from undry.hydrate.planning.reviews import FindTree, Reviews
from undry.model.problems import UndryError


class MergedReviews(Reviews):
    # No pull request shows a whole branch being written for the first time.
    covers_new_branches = False
    advice = (
        "merge only pull requests that were previewed on the latest base. "
        "For now, review the difference below and run without --expect-merged: the CI recipes call that `unreviewed`"
    )

    def __init__(self, merges: Iterator[tuple[str, list[bytes]]], given: Reviews | None = None) -> None:
        """`merges` has the name and the reports of each pull request, last merged first."""
        super().__init__()
        self._merges = merges
        self._failure: UndryError | None = None
        # The outputs of each app after the last pull request that changed it.
        self._latest: dict[str, set[str | None]] = {}
        if given:
            self._include(given)

    def lead(self, app: str, before: Iterable[Digest | None], after: Digest | None, find_tree: FindTree) -> bool:
        starts = list(before)
        while app not in self._latest and self._read_more():
            pass
        # An output that a later pull request replaced is no longer approved.
        if (after.public if after else None) not in self._latest.get(app, ()):
            return False
        while not super().lead(app, starts, after, find_tree):
            if not self._read_more():
                return False
        return True

    def _read_more(self) -> bool:
        if self._failure:
            raise self._failure
        try:
            if not (merge := next(self._merges, None)):
                return False
            name, reports = merge
            reviews = Reviews()
            for content in reports:
                reviews.add_report(read_report(content, name))
        except UndryError as error:
            # For the apps that ask later too, which would otherwise seem unreviewed.
            self._failure = error
            raise
        self._include(reviews)
        return True

    def _include(self, older: Reviews) -> None:
        for app, reviews in older._reviews.items():
            self._reviews.setdefault(app, []).extend(reviews)
            self._latest.setdefault(app, {review.step.after for review in reviews})
