"""The project that Argo CD would hold an app to (GetAppProjectByName in util/argo/argo.go)."""

from typing import Any

from undry.fleet.app import App
from undry.golang.selectors import SelectorError, from_label_selector
from undry.golang.yaml.reader import YamlError, load
from undry.model.objects import Resource, dig, text_at
from undry.model.problems import Origin
from undry.model.resources.project import DEFAULT_PROJECT, Project, parse_project
from undry.sources.catalog import Catalog


def find_project(app: App) -> Project | None:
    """With all that it gains from scoped Secrets and global projects."""
    catalog, name = app.context.catalog, app.application.project
    return catalog.projects.get(name, lambda: effective_project(catalog, name))


def effective_project(catalog: Catalog, name: str) -> Project | None:
    project = _defined(catalog, name)
    if not project:
        return None
    passed = [Resource(cluster.secret, Origin("--clusters")) for cluster in catalog.clusters if cluster.secret]
    project = project.with_scoped([*catalog.of_kind("Secret"), *passed])
    for entry in _global_projects(catalog):
        parent = _defined(catalog, text_at(entry, "projectName"))
        try:
            applies = from_label_selector(dig(entry, "labelSelector")).matches(project.metadata.labels)
        except SelectorError:
            break
        if applies and parent and parent.name != name:
            project = project.with_global(parent)
    return project


def _defined(catalog: Catalog, name: str) -> Project | None:
    if found := catalog.find("AppProject", catalog.namespace, name):
        return parse_project(found.value, found.origin)
    return DEFAULT_PROJECT if name == DEFAULT_PROJECT.name else None


def _global_projects(catalog: Catalog) -> list[Any]:
    """Argo CD ignores a setting that it cannot read."""
    try:
        entries = load(catalog.settings.global_projects)
    except YamlError:
        return []
    return entries if isinstance(entries, list) else []
