"""Chart upgrades as the output tells them. That also finds subcharts, and charts that Kustomize renders."""

import re
from collections.abc import Iterable

from undry.diff.pairing import Pair
from undry.diff.report import Cause
from undry.model.objects import text_at

_CHART = re.compile(r"(.+?)-(v?\d+\.\d+\.\d+.*)")


def charts_in_labels(pairs: Iterable[Pair]) -> list[Cause]:
    causes: dict[str, Cause] = {}
    for pair in pairs:
        for key in ("helm.sh/chart", "chart"):
            old, new = (_CHART.fullmatch(text_at(side, "metadata", "labels", key)) for side in (pair.old, pair.new))
            if old and new and old[1] == new[1] and old[2] != new[2]:
                causes.setdefault(new[1], Cause("chart", new[1], old[2], new[2]))
    return list(causes.values())
