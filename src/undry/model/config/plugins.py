"""The `plugins` section of undry.yaml."""

from typing import Annotated, Literal

from msgspec import Meta

from undry.model.config.base import Section


class DeclaredPlugin(Section, frozen=True):
    """A plugin that is a plain render, followed by a step that only fills in secrets."""

    name: Annotated[str, Meta(description="The name that Applications give in `plugin.name`.")]
    renders: Annotated[Literal["helm", "kustomize", "directory"], Meta(description="What it does first.")]
    filled_by: Annotated[
        str, Meta(description="The plugin that fills in plain manifests. Default: this one, if it renders `directory`.")
    ] = ""
    fill_env: Annotated[
        tuple[str, ...], Meta(description="Globs on the `plugin.env` names that only filling reads.")
    ] = ("AVP_*",)
    helm_args: Annotated[str, Meta(description="The `plugin.env` name whose value is passed to helm as arguments.")] = (
        ""
    )
    helm_values: Annotated[str, Meta(description="The `plugin.env` name whose value is passed to helm as values.")] = ""
    include_crds: Annotated[bool, Meta(description="Whether it runs helm with --include-crds.")] = False

    @property
    def filling_plugin(self) -> str:
        return self.filled_by or (self.name if self.renders == "directory" else "")
