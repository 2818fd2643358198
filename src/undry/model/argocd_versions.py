"""What differs between versions of Argo CD. Other code asks for a named switch, and never compares versions."""

import re
from typing import NamedTuple

from undry.model.problems import InputError

ArgocdVersion = tuple[int, int]
DEFAULT_ARGOCD: ArgocdVersion = (3, 4)


class Rules(NamedTuple):
    # From `hack/tool-versions.sh` of each minor version's last release.
    helm: str
    kustomize: str
    # What `helm.version` may say.
    helm_versions: tuple[str, ...] = ("", "v3")
    has_tag_prefix: bool = False
    # Whether the only entry of `sources` can be a `ref`.
    lone_source_is_ref: bool = False
    # Whether `syncSource.repoURL` is heeded.
    has_sync_repository: bool = False
    # Whether the SCM generator heeds the settings that leave out archived repositories.
    filters_archived_repositories: bool = False
    # Whether the `values` of a matrix's second generator can use the first one's parameters.
    matrix_values_see_outer: bool = False

    @property
    def tools(self) -> dict[str, str]:
        return {"helm": self.helm, "kustomize": self.kustomize}


VERSIONS: dict[ArgocdVersion, Rules] = {
    (2, 10): Rules("3.14.4", "5.2.1"),
    (2, 11): Rules("3.14.4", "5.2.1"),
    (2, 12): Rules("3.15.2", "5.4.2"),
    (2, 13): Rules("3.15.4", "5.4.3"),
    (2, 14): Rules("3.16.3", "5.4.3"),
    (3, 0): Rules("3.17.1", "5.6.0"),
    (3, 1): Rules("3.18.4", "5.7.0"),
    (3, 2): Rules("3.18.4", "5.7.0"),
    (3, 3): Rules("3.19.4", "5.8.1"),
    (3, 4): Rules("3.19.4", "5.8.1"),
    (3, 5): Rules(
        "4.2.1",
        "5.8.1",
        helm_versions=("", "v3", "v4"),
        has_tag_prefix=True,
        lone_source_is_ref=True,
        has_sync_repository=True,
        filters_archived_repositories=True,
        matrix_values_see_outer=True,
    ),
}


def rules_of(version: ArgocdVersion) -> Rules:
    return VERSIONS[version]


def parse_argocd_version(text: str) -> ArgocdVersion:
    found = re.fullmatch(r"v?(\d{1,3})\.(\d{1,3})(\..*)?", text)
    if not found or (version := (int(found[1]), int(found[2]))) not in VERSIONS:
        known = ", ".join(f"{major}.{minor}" for major, minor in VERSIONS)
        raise InputError(f"unknown Argo CD version {text!r}", hint=f"name one of {known}, in quotes in YAML")
    return version
