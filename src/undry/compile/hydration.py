"""Where an Application is hydrated to, and the stock Application that syncs from there."""

from functools import lru_cache

import msgspec

from undry.golang.glob import gobwas_match
from undry.golang.selectors import SelectorError, parse_selector
from undry.golang.yaml.reader import line_of
from undry.model.config.file import CONFIG_FILE
from undry.model.config.hydrate import AppSelector, HydrationRule
from undry.model.objects import Object, dig, strings_at, with_metadata
from undry.model.problems import InputError, Origin
from undry.model.resources.application import Application, parse_application
from undry.render.declared_plugins import declaration_of, is_for_filling
from undry.sources.context import InstanceContext
from undry.sources.git import urls
from undry.sources.git.revisions import HEADS

_DRY_FIELDS = ("source", "sources", "dynamicParameters")
# Both describe the dry sources. With the first, Argo CD would ignore changes to the hydrated path.
_DRY_ANNOTATIONS = ("argocd.argoproj.io/manifest-generate-paths", "undry.dev/spec")


class Target(msgspec.Struct, frozen=True):
    """A folder on a hydrated branch."""

    repo_url: str
    sync_branch: str
    path: str
    staging_branch: str = ""
    by_rule: bool = False
    file_per_resource: bool = False
    # The `plugin` block that fills in secrets when Argo CD reads the folder.
    plugin: Object | None = None

    @property
    def branch(self) -> str:
        """The branch that hydration writes to."""
        return self.staging_branch or self.sync_branch


def target_of(document: Object, context: InstanceContext, application: Application | None = None) -> Target | None:
    """From the app's `sourceHydrator`, else from the first rule that selects it.

    `application` saves parsing the document again. Raises InputError if the rule cannot be applied.
    """
    rules = context.view.config.hydrate.rules
    if not rules and not dig(document, "spec", "sourceHydrator"):
        return None
    application = application or parse_application(document)
    if hydrator := application.spec.source_hydrator:
        if _filling_plugin(application, context):
            message = "a syncSource cannot have a plugin, so the placeholders would be deployed as they are"
            raise InputError(message, hint="write it with `source`, and hydrate it by a rule in undry.yaml")
        sync = hydrator.sync_source
        staging = hydrator.hydrate_to.target_branch if hydrator.hydrate_to else ""
        return Target(sync.repo_url or hydrator.dry_source.repo_url, sync.target_branch, sync.path, staging)
    for number, rule in enumerate(rules):
        try:
            if _selects(rule.selector, application, context):
                target = target_by_rule(rule, document, application, context)
                return None if _already_syncs(application, target) else target
        except ValueError as error:
            line = line_of(context.view.tree.read(CONFIG_FILE) or b"", ("hydrate", "rules", number))
            message = f"the hydration rule cannot be applied to {application.metadata.name}: {error}"
            hint = "correct the rule, or narrow its selector"
            raise InputError(message, at=Origin(CONFIG_FILE, line), hint=hint) from error
    return None


def syncing_from(document: Object, target: Target | None) -> Object:
    """The Application to give to Argo CD. Only one that a rule hydrates changes: `sourceHydrator` says it all."""
    if not target or not target.by_rule:
        return document
    spec = {name: value for name, value in document["spec"].items() if name not in _DRY_FIELDS}
    spec["source"] = {"repoURL": target.repo_url, "targetRevision": target.sync_branch, "path": target.path}
    spec["source"] |= {"plugin": target.plugin} if target.plugin else {}
    annotations = strings_at(document, "metadata", "annotations")
    kept = {name: value for name, value in annotations.items() if name not in _DRY_ANNOTATIONS}
    return with_metadata({**document, "spec": spec}, annotations=kept or None)


def own_url(application: Application, context: InstanceContext) -> str:
    """This repository's URL, spelled as Argo CD is most likely to know it. Empty if it has none."""
    view = context.view
    used = (source.repo_url for source in application.sources if view.is_own(source.repo_url))
    remote = view.repository.remotes.get(view.repository.main_remote, "")
    mapped = filter(view.is_own, context.services.options.repo_map)
    return urls.without_password(next(filter(None, (*used, *view.config.urls, remote, *mapped)), ""))


def _selects(selector: AppSelector, application: Application, context: InstanceContext) -> bool:
    def matches(patterns: tuple[str, ...], text: str) -> bool:
        return any(gobwas_match(pattern, text) for pattern in patterns)

    name = application.metadata.name
    wanted = (
        (selector.names, name),
        (selector.projects, application.project),
        (selector.instances, context.instance.name),
    )
    try:
        labelled = _label_selector(selector.labels).matches(application.metadata.labels)
    except SelectorError as error:
        raise ValueError(f"labels: {error}") from error
    named = all(not patterns or matches(patterns, text) for patterns, text in wanted)
    return labelled and named and not matches(selector.exclude_names, name)


_label_selector = lru_cache(maxsize=64)(parse_selector)


def target_by_rule(rule: HydrationRule, document: Object, application: Application, context: InstanceContext) -> Target:
    from undry.compile.hydration_templates import fill

    metadata, destination = application.metadata, application.spec.destination
    cluster = context.catalog.cluster_for(destination)
    data = {
        "name": metadata.name,
        "namespace": metadata.namespace or context.catalog.namespace,
        "instance": context.instance.name,
        "project": application.project,
        "labels": metadata.labels,
        "annotations": metadata.annotations,
        "destination": {
            "namespace": destination.namespace,
            "name": destination.name or (cluster.name if cluster else ""),
            "server": destination.server or (cluster.server if cluster else ""),
            "labels": dict(cluster.labels) if cluster else {},
        },
        "spec": document.get("spec"),
    }
    texts = {"repoURL": rule.repo_url, "branch": rule.branch, "path": rule.path, "stagingBranch": rule.staging_branch}
    filled = {field: fill(field, text, data) for field, text in texts.items()}
    if not rule.repo_url:
        filled["repoURL"] = own_url(application, context)
    for field in ("repoURL", "branch", "path"):
        if not filled[field]:
            raise ValueError(f"{field} is empty")
    place = filled["repoURL"], filled["branch"], filled["path"], filled["stagingBranch"]
    return Target(
        *place, by_rule=True, file_per_resource=rule.file_per_resource, plugin=_filling_plugin(application, context)
    )


def _filling_plugin(application: Application, context: InstanceContext) -> Object | None:
    blocks: list[Object] = []
    for source in application.sources:
        if source.plugin and (plugin := declaration_of(source, context.view.config.plugins)):
            if not plugin.filling_plugin:
                message = f"the plugin {plugin.name!r} runs {plugin.renders}, so it cannot fill in hydrated manifests"
                raise InputError(message, hint="name the one that can under `filledBy` in undry.yaml")
            env = [{"name": it.name, "value": it.value} for it in source.plugin.env if is_for_filling(it, plugin)]
            blocks.append({"name": plugin.filling_plugin} | ({"env": env} if env else {}))
    if any(block != blocks[0] for block in blocks):
        raise InputError("its sources are filled in by different plugins or settings", hint="split the app")
    return next(iter(blocks), None)


def _already_syncs(application: Application, target: Target) -> bool:
    """The output of `undry compile` may be committed or read again, and must not be hydrated onto itself."""
    return any(
        urls.identity(source.repo_url) == urls.identity(target.repo_url)
        and source.target_revision.removeprefix(HEADS) == target.sync_branch
        and source.path == target.path
        for source in application.sources
    )
