"""Which release of Argo CD a document installs: by its image, its Helm chart or the URL of its manifests."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from undry.golang.semver import SemverError, is_constraint, max_satisfying, parse_version
from undry.golang.yaml.reader import YamlError
from undry.model.argocd_versions import CHART_RELEASES, NEWEST_CHART, ArgocdVersion
from undry.model.objects import Object, dig, text_at
from undry.model.resources.application import is_application
from undry.model.settings.argocd_chart import CHART_NAME, inline_values, is_argocd_chart

_VERSION = r"v?(\d{1,3})\.(\d{1,3})\.(\d{1,4})"
_IMAGE = re.compile(rf"/argocd:{_VERSION}")
_MANIFESTS = re.compile(rf"argoproj/argo-cd\b(?=\S*manifests/(?!crds))\S*?[/=]{_VERSION}")


class Release(NamedTuple):
    version: ArgocdVersion
    # An image's tag that is set on top of a chart or of manifests beats what they bring.
    is_override: bool = False


def releases_in(document: Object) -> Iterator[Release]:
    kind = document.get("kind")
    if is_application(document):
        for source in _items(dig(document, "spec", "sources")) or [dig(document, "spec", "source")]:
            yield from _of_source(source)
    elif kind == "ArgoCD":
        yield from _named(dig(document, "spec", "version"))
    # Elsewhere the image may only be the command line, in a job or a workflow.
    elif kind == "Deployment" and text_at(document, "metadata", "name").endswith("repo-server"):
        for container in _items(dig(document, "spec", "template", "spec", "containers"))[:1]:
            yield from _found(_IMAGE.search(text_at(container, "image")))
    elif kind in (None, "Kustomization"):
        yield from _of_kustomization(document)
        yield from releases_of_chart(document)
        for dependency in _items(document.get("dependencies")):
            yield from _of_chart_version(
                dig(dependency, "name"), dig(dependency, "repository"), dig(dependency, "version")
            )


def releases_of_chart(metadata: Any) -> Iterator[Release]:
    """For the content of a Chart.yaml."""
    return _named(dig(metadata, "appVersion") if dig(metadata, "name") == CHART_NAME else None)


def releases_in_values(values: Any) -> Iterator[Release]:
    """For values that are known to be the chart's, or those of a chart that depends on it."""
    for own in (values, dig(values, CHART_NAME), dig(values, "argocd")):
        yield from _named(dig(own, "global", "image", "tag"), is_override=True)


def _of_source(source: Any) -> Iterator[Release]:
    url, revision = text_at(source, "repoURL"), text_at(source, "targetRevision")
    if is_argocd_chart(source):
        yield from _of_chart_version(CHART_NAME, url, revision)
        with contextlib.suppress(YamlError):
            yield from releases_in_values(inline_values(source))
    elif url.rstrip("/").removesuffix(".git").endswith("argoproj/argo-cd"):
        yield from _found(_MANIFESTS.search(f"{url}/{text_at(source, 'path')}?ref={revision}"))


def _of_kustomization(document: Object) -> Iterator[Release]:
    for url in (*_items(document.get("resources")), *_items(document.get("bases"))):
        yield from _found(_MANIFESTS.search(str(url)))
    for chart in _items(document.get("helmCharts")):
        yield from _of_chart_version(dig(chart, "name"), dig(chart, "repo"), dig(chart, "version"))
        yield from releases_in_values(dig(chart, "valuesInline") if dig(chart, "name") == CHART_NAME else None)
    for image in _items(document.get("images")):
        if text_at(image, "name").endswith("argoproj/argocd"):
            yield from _named(dig(image, "newTag"), is_override=True)


def _of_chart_version(name: Any, repository: Any, version: Any) -> Iterator[Release]:
    # Bitnami's chart of that name has other version numbers.
    if name != CHART_NAME or "bitnami" in str(repository) or not isinstance(version, str):
        return
    with contextlib.suppress(SemverError):
        if is_constraint(version):
            version = max_satisfying(version, [*CHART_RELEASES, NEWEST_CHART, "999.0.0"])
        if (wanted := parse_version(version)) < parse_version(NEWEST_CHART) or version == NEWEST_CHART:
            yield Release(max(it for chart, it in CHART_RELEASES.items() if not wanted < parse_version(chart)))


def _named(tag: Any, *, is_override: bool = False) -> Iterator[Release]:
    return (it._replace(is_override=is_override) for it in _found(re.match(_VERSION, str(tag))))


def _found(match: re.Match[str] | None) -> Iterator[Release]:
    if match:
        yield Release(ArgocdVersion(*map(int, match.groups())))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
