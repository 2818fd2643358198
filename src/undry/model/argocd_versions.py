"""What differs between versions of Argo CD. Other code asks for a named switch, and never compares versions."""

import re
from functools import cache
from typing import Literal, NamedTuple

from undry.model.problems import InputError


class ArgocdVersion(NamedTuple):
    major: int
    minor: int
    patch: int = 0

    @property
    def series(self) -> str:
        return f"{self.major}.{self.minor}"

    def __str__(self) -> str:
        return f"{self.series}.{self.patch}"


class Rules(NamedTuple):
    """The defaults are those of the oldest version."""

    # From `hack/tool-versions.sh` of each minor version's last release.
    helm: str = "3.14.4"
    kustomize: str = "5.2.1"
    # What a later version adds. A field is named with the key above it, and a parameter with its generator.
    later_fields: frozenset[str] = frozenset()
    later_variables: frozenset[str] = frozenset()
    later_parameters: frozenset[str] = frozenset()

    # Sources
    has_oci_sources: bool = False
    has_revision_ranges: bool = False
    # Whether a revision such as `1.2` means the highest tag that it allows as a range.
    version_is_a_range: bool = False
    has_tag_prefix: bool = False
    # Whether the only entry of `sources` can be a `ref`.
    lone_source_is_ref: bool = False
    has_skip_marker: bool = False
    # Whether a stream that starts with `{` and is not JSON is read as YAML.
    reads_flow_yaml: bool = False
    passes_empty_variables: bool = False

    # Helm and Kustomize
    # What `helm.version` may say.
    helm_versions: tuple[str, ...] = ("", "v3")
    # With globs came the rule that a file which is named twice counts once.
    has_value_file_globs: bool = False
    file_parameters_have_refs: bool = False
    # Whether a comma is escaped also at the start of a value, and after another.
    escapes_every_comma: bool = False
    # Whether tools learn the third number of the cluster's version.
    knows_kube_patch: bool = False
    # Whether a version loses its vendor's suffix, or only its plus signs.
    parses_kube_version: bool = False
    kustomize_gets_capabilities: bool = False
    # Whether `patches` work with a kustomization of another name than kustomization.yaml.
    patches_any_kustomization: bool = False
    # Whether `ignoreMissingComponents` may leave none.
    components_may_all_be_missing: bool = False

    # Applying and hydrating
    tracking_method: str = "label"
    has_installation_id: bool = False
    # Whether client-side apply drops the nulls of an object that it creates.
    apply_drops_nulls: bool = False
    hydrator_removes_tracking: bool = False
    # Whether `syncSource.repoURL` is heeded.
    has_sync_repository: bool = False

    # ApplicationSets
    # Whose parameters the `values` of a matrix's second generator see: the first's, its own, or both.
    matrix_values_see: Literal["outer", "own", "both"] = "outer"
    # Whether selectors two levels down apply without `applyNestedSelectors`.
    applies_nested_selectors: bool = False
    # Whether a selector sees into a cluster's labels and a generator's `values` with goTemplate.
    selects_in_string_maps: bool = False
    # Whether a git file that holds `[]` yields nothing, or one set of parameters.
    empty_array_yields_nothing: bool = False
    # Whether a merge without goTemplate keeps parameters that are not text as they are.
    merge_keeps_types: bool = False
    decisions_may_hold_any_value: bool = False
    # Whether Applications of one name all stay out, or the first is created.
    refuses_all_namesakes: bool = False
    # Whether an Application stays out if its project or its destination is empty.
    refuses_empty_project: bool = False
    refuses_empty_destination: bool = False
    # Whether the SCM generator heeds the settings that leave out archived repositories.
    filters_archived_repositories: bool = False

    @property
    def tools(self) -> dict[str, str]:
        return {"helm": self.helm, "kustomize": self.kustomize}


# What each release changed. Under a `later_` key stand the names that it added.
_CHANGES: dict[tuple[int, int, int], dict[str, object]] = {
    (2, 10, 0): {},
    (2, 11, 0): {"later_fields": "kustomize.labelWithoutSelector"},
    (2, 11, 12): {"has_installation_id": True},
    (2, 12, 0): {
        "helm": "3.15.2",
        "kustomize": "5.4.2",
        "has_installation_id": False,
        "has_revision_ranges": True,
        "version_is_a_range": True,
    },
    (2, 12, 5): {"version_is_a_range": False},
    (2, 12, 7): {"has_installation_id": True},
    (2, 13, 0): {
        "helm": "3.15.4",
        "kustomize": "5.4.3",
        "later_fields": "helm.apiVersions helm.kubeVersion helm.namespace kustomize.apiVersions kustomize.kubeVersion",
        "later_parameters": "pullRequest.author pullRequest.title",
        "file_parameters_have_refs": True,
        "kustomize_gets_capabilities": True,
        "apply_drops_nulls": True,
    },
    (2, 13, 6): {"patches_any_kustomization": True},
    (2, 14, 0): {
        "helm": "3.16.3",
        "later_fields": """helm.skipSchemaValidation helm.skipTests source.name sources.name spec.sourceHydrator
            clusters.flatList""",
        "later_variables": "ARGOCD_APP_REVISION_SHORT_8",
        "later_parameters": "clusters.project",
        "escapes_every_comma": True,
        "refuses_empty_project": True,
        "patches_any_kustomization": False,
    },
    (2, 14, 3): {"patches_any_kustomization": True},
    (3, 0, 0): {
        "helm": "3.17.1",
        "kustomize": "5.6.0",
        "later_fields": "kustomize.ignoreMissingComponents kustomize.labelIncludeTemplates pullRequest.values",
        "later_variables": "ARGOCD_APP_PROJECT_NAME",
        "tracking_method": "annotation",
        "passes_empty_variables": True,
        "applies_nested_selectors": True,
        "refuses_empty_destination": True,
    },
    (3, 0, 13): {"components_may_all_be_missing": True},
    (3, 1, 0): {
        "helm": "3.18.4",
        "kustomize": "5.7.0",
        "later_fields": "files.exclude gitea.labels",
        "later_parameters": "scmProvider.repository_id",
        "has_oci_sources": True,
        "has_skip_marker": True,
        "reads_flow_yaml": True,
        "parses_kube_version": True,
        "merge_keeps_types": True,
    },
    (3, 2, 0): {
        "later_fields": "pullRequest.continueOnRepoNotFoundError filters.titleMatch",
        "hydrator_removes_tracking": True,
        "empty_array_yields_nothing": True,
        "refuses_all_namesakes": True,
    },
    (3, 3, 0): {
        "helm": "3.19.4",
        "kustomize": "5.8.1",
        "later_fields": "drySource.directory drySource.helm drySource.kustomize drySource.plugin",
    },
    (3, 3, 3): {"knows_kube_patch": True},
    (3, 3, 9): {"decisions_may_hold_any_value": True},
    (3, 4, 0): {"has_value_file_globs": True, "matrix_values_see": "own", "selects_in_string_maps": True},
    (3, 4, 4): {"matrix_values_see": "both"},
    (3, 5, 0): {
        "helm": "4.2.1",
        "helm_versions": ("", "v3", "v4"),
        "has_tag_prefix": True,
        "lone_source_is_ref": True,
        "has_sync_repository": True,
        "filters_archived_repositories": True,
    },
}

DEFAULT_ARGOCD = ArgocdVersion(3, 4, 3)
# What a version without a patch number means: the default, or else the last patch that changed a rule.
SERIES = {version.series: version for version in (*map(ArgocdVersion._make, _CHANGES), DEFAULT_ARGOCD)}

# The first version of the argo-cd Helm chart with each release that has rules of its own, up to NEWEST_CHART.
CHART_RELEASES = {
    "0.0.0": ArgocdVersion(2, 9),
    "6.0.0": ArgocdVersion(2, 10),
    "6.8.0": ArgocdVersion(2, 11),
    "7.4.0": ArgocdVersion(2, 12),
    "7.6.11": ArgocdVersion(2, 12, 5),
    "7.7.0": ArgocdVersion(2, 13),
    "7.8.0": ArgocdVersion(2, 14, 1),
    "7.8.6": ArgocdVersion(2, 14, 3),
    "8.0.0": ArgocdVersion(3, 0),
    "8.3.0": ArgocdVersion(3, 1),
    "9.1.0": ArgocdVersion(3, 2),
    "9.4.0": ArgocdVersion(3, 3),
    "9.4.10": ArgocdVersion(3, 3, 3),
    "9.5.11": ArgocdVersion(3, 3, 9),
    "9.5.12": ArgocdVersion(3, 4, 1),
    "9.5.22": ArgocdVersion(3, 4, 4),
}
NEWEST_CHART = "10.1.1"


@cache
def rules_of(version: ArgocdVersion) -> Rules:
    fields = Rules()._asdict()
    for since, changes in _CHANGES.items():
        for name, value in changes.items():
            if name.startswith("later_"):
                fields[name] |= set(str(value).split() if version < since else ())
            elif version >= since:
                fields[name] = value
    return Rules(**fields)


def parse_argocd_version(text: str) -> ArgocdVersion:
    found = re.fullmatch(r"v?(\d{1,3}\.\d{1,3})(?:\.(\d{1,4})?.*)?", text)
    if not found or found[1] not in SERIES:
        hint = f"name one of {', '.join(SERIES)}, in quotes in YAML"
        raise InputError(f"unknown Argo CD version {text!r}", hint=hint)
    return SERIES[found[1]]._replace(patch=int(found[2])) if found[2] else SERIES[found[1]]


def nearest_known(version: ArgocdVersion) -> ArgocdVersion:
    """The version itself, unless it is older or newer than all that have rules."""
    if version.series in SERIES:
        return version
    return max((known for known in SERIES.values() if known < version), default=min(SERIES.values()))
