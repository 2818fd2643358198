"""The `hydrate` section of undry.yaml."""

from typing import Annotated, Literal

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
    """Where ordinary Applications are hydrated to. The branches, the repository and the path are Go templates."""

    branch: Annotated[str, Meta(description="The branch that Argo CD syncs from.")]
    selector: AppSelector = AppSelector()
    repo_url: Annotated[str, Meta(description="The repository to write to. Default: this one.")] = msgspec.field(
        default="", name="repoURL"
    )
    staging_branch: Annotated[str, Meta(description="Write here instead, and promote to `branch` yourself.")] = ""
    path: Annotated[str, Meta(description="The app's folder on the branch.")] = "{{ .name }}"
    file_per_resource: Annotated[bool, Meta(description="Write a file for each resource, not one manifest.yaml.")] = (
        False
    )


class SecretDecision(Section, frozen=True):
    """What hydration does with a Secret that holds values."""

    app: Annotated[str, Meta(description="A glob on the Application's name.")]
    name: Annotated[str, Meta(description="A glob on the name of the Secret, or of the object that wraps it.")]
    action: Annotated[
        Literal["commit", "omit"],
        Meta(description="`commit` it, as it is only configuration, or `omit` it, as something else provides it."),
    ]
    namespace: Annotated[str, Meta(description="Only the Secret that names this namespace.")] = ""


class HydrateConfig(Section, frozen=True):
    rules: Annotated[tuple[HydrationRule, ...], Meta(description="The first rule that selects an app applies.")] = ()
    secrets: Annotated[
        tuple[SecretDecision, ...], Meta(description="The first entry that names a Secret applies.")
    ] = ()
    allow_secrets: Annotated[
        tuple[str, ...], Meta(description="Globs on the names of apps whose other Secrets are committed in plain text.")
    ] = ()
    allow_varying: Annotated[
        tuple[str, ...],
        Meta(description="Globs on the names of apps whose generated values may be replaced if they cannot be kept."),
    ] = ()
