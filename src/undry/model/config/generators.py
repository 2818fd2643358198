"""The `generators` section of undry.yaml."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from undry.model.config.base import Section

OutsideGenerator = Literal["scmProvider", "pullRequest", "clusterDecisionResource", "plugin"]


class GeneratorResults(Section, frozen=True):
    """A file that answers for a generator which needs the outside. The first entry that fits is used."""

    application_set: Annotated[str, Meta(description="A glob on the ApplicationSet's name.")]
    file: Annotated[str, Meta(description="A YAML or JSON list of parameter maps, from the repository's root.")]
    generator: Annotated[OutsideGenerator | None, Meta(description="The kind of generator; by default any.")] = None
    match: Annotated[dict[str, Any], Meta(description="Fields that the generator must have, once templated.")] = {}


class GeneratorsConfig(Section, frozen=True):
    """How ApplicationSet generators run."""

    results: tuple[GeneratorResults, ...] = ()
    new_git_file_globbing: Annotated[
        bool, Meta(description="Whether the controller runs with --enable-new-git-file-globbing.")
    ] = False
