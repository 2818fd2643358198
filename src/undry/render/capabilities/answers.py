"""The answers that a source gets, and which of them are only assumed."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache

from undry.golang.semver import SemverError, parse_constraint, parse_version
from undry.model.resources.builtin_apis import builtin_apis, is_add_on, newest_minor
from undry.render.capabilities.cluster import ClusterFacts
from undry.render.capabilities.questions import Questions

ASSUMED_VERSION = "1.34.0"
# The oldest version that a cluster of unknown version is taken to possibly have.
OLDEST_MINOR = 25
# No chart asks for this, so it changes only the output of one that goes through the whole list.
ANY_API = "any.invalid/v1"

_GENERIC_VERSION = re.compile(r"\s*v?((?:0|[1-9]\d*)(?:\.\d+)+)")


def plain_version(version: str) -> str | None:
    """Without its `v` and its vendor's suffix. None if it is no version."""
    found = _GENERIC_VERSION.match(version)
    return ".".join(part.lstrip("0") or "0" for part in found[1].split(".")) if found else None


@dataclass(frozen=True, slots=True)
class Answers:
    cluster: ClusterFacts
    questions: Questions
    # What the source itself sets, which replaces the cluster's.
    own_version: str = ""
    own_apis: tuple[str, ...] = ()
    # All APIs that its inputs name. It reads them again, so it is called only to test an assumption.
    named_apis: Callable[[], set[str]] = set
    # False for a plugin that gets everything, though it shows no sign of reading it.
    is_known_to_ask: bool = True

    @property
    def cluster_version(self) -> str:
        """A source that asks nothing is told nothing that we assume, so that its command stays short."""
        is_assumed = self.cluster.has_version and not self.questions.is_empty
        return self.cluster.kube_version or (ASSUMED_VERSION if is_assumed else "")

    @property
    def api_versions(self) -> tuple[str, ...]:
        if self.own_apis or self.cluster.is_complete:
            return self.own_apis or tuple(sorted(set(self.cluster.listed or ())))
        if not (self.questions.apis or self.questions.any_api):
            return ()
        served = builtin_apis(_minor(self.cluster_version)) | self.cluster.add_ons
        return tuple(sorted(served if self.questions.any_api else served & self.questions.apis))

    @property
    def needs_installed_apis(self) -> bool:
        """Whether the CRDs that the fleet installs could change an answer."""
        return self._gets_default_apis and (self.questions.any_api or any(map(is_add_on, self.questions.apis)))

    def open_apis(self) -> tuple[list[str], list[str]]:
        """Those that are only assumed to be absent: the ones that it asks by name, and others that it might."""
        if not self.is_known_to_ask or not self.needs_installed_apis:
            return [], []
        possible = self.named_apis() - self.questions.apis | {ANY_API} if self.questions.any_api else set()
        return sorted(filter(self.cluster.is_open, self.questions.apis)), sorted(filter(self.cluster.is_open, possible))

    def other_versions(self, *, failed: bool = False) -> list[str]:
        """Versions that the cluster may have and that could change an answer: one for each way in which they could."""
        if self.cluster.kube_version or not self.cluster_version or not self.is_known_to_ask:
            return []
        oldest, newest = OLDEST_MINOR, newest_minor()
        named = sorted(minor for minor in self.questions.minors if oldest < minor < newest)
        reads_version = self.questions.any_version or (failed and self.questions.requires_version)
        is_opaque = (reads_version and not self.own_version) or (self.questions.any_api and self._gets_default_apis)
        minors = dict.fromkeys([oldest, newest, *named, *(() if is_opaque else range(oldest, newest))])
        versions = [f"1.{minor}.9" for minor in minors]
        if is_opaque:
            return versions
        # Of versions with one outcome, the newest is the likeliest to meet the chart's own requirement.
        by_outcome = {self._outcome(version): version for version in sorted(versions, key=_minor)}
        by_outcome.pop(self._outcome(ASSUMED_VERSION), None)
        return list(by_outcome.values())

    @property
    def may_be_assumed(self) -> bool:
        """A cheap test that most sources fail."""
        if self.questions.is_empty or not self.is_known_to_ask:
            return False
        return self.needs_installed_apis or bool(self.other_versions())

    @property
    def _gets_default_apis(self) -> bool:
        return not self.own_apis and not self.cluster.is_complete

    def _outcome(self, version: str) -> Hashable:
        ranges = () if self.own_version else sorted(self.questions.ranges)
        apis = builtin_apis(_minor(version)) & self.questions.apis if self._gets_default_apis else None
        return tuple(_allows(written, version) for written in ranges), apis


def _minor(version: str) -> int:
    return int((plain_version(version) or ASSUMED_VERSION).split(".")[1][:4])


@lru_cache(maxsize=4096)
def _allows(written: str, version: str) -> bool | None:
    try:
        return parse_constraint(written).allows(parse_version(version))
    except SemverError:
        return None
