"""The `hydrate` section of undry.yaml."""

from typing import Annotated

import msgspec
from msgspec import Meta

from undry.model.config.base import Section


class AppSelector(Section, frozen=True):
    """An app must meet every condition that is given. An empty selector takes all apps."""

    names: Annotated[tuple[str, ...], Meta(description="Globs on the Application's name; one must match.")] = ()
    exclude_names: Annotated[tuple[str, ...], Meta(description="Globs on the name; none may match.")] = ()
    labels: Annotated[str, Meta(description="A label selector, as for `kubectl -l`.")] = ""
    projects: Annotated[tuple[str, ...], Meta(description="Globs on the project; one must match.")] = ()
    instances: Annotated[tuple[str, ...], Meta(description="Globs on the Argo CD instance; one must match.")] = ()


class HydrationRule(Section, frozen=True):
    """Where ordinary Applications are hydrated to. Every field but the selector is a Go template."""

    branch: Annotated[str, Meta(description="The branch that Argo CD syncs from.")]
    selector: AppSelector = AppSelector()
    repo_url: Annotated[str, Meta(description="The repository to write to. Default: this one.")] = msgspec.field(
        default="", name="repoURL"
    )
    staging_branch: Annotated[str, Meta(description="Write here instead, and promote to `branch` yourself.")] = ""
    path: Annotated[str, Meta(description="The app's folder on the branch.")] = "{{ .name }}"


class HydrateConfig(Section, frozen=True):
    rules: Annotated[tuple[HydrationRule, ...], Meta(description="The first rule that selects an app applies.")] = ()
    allow_varying: Annotated[
        tuple[str, ...], Meta(description="Globs on the names of apps whose output may differ from render to render.")
    ] = ()
