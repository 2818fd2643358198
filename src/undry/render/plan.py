"""What a source type is given, and what it answers: first a plan, which is cheap, and only on demand a render."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec

from undry.model.objects import Object
from undry.model.problems import Origin, Problem
from undry.model.resources.source import Source
from undry.model.typed import FieldError, FieldPath
from undry.render.environment import substitute
from undry.render.sandbox.closure import Closure
from undry.render.sandbox.files import Files
from undry.sources.context import InstanceContext
from undry.sources.repo_view import Snapshot


class Capabilities(NamedTuple):
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()


@dataclass(slots=True)
class Request:
    """One source of one app, resolved."""

    context: InstanceContext
    files: Files
    source: Source
    # Where the source stands in the Application, such as ("spec", "sources", 1).
    place: FieldPath
    snapshot: Snapshot
    # The source's folder in the snapshot, with symlinks resolved.
    folder: str
    app_name: str
    env: dict[str, str]
    # Called only by source types that have a use for them, since it may ask a cluster.
    find_capabilities: Callable[[], Capabilities]
    # Whether Argo CD would know the cluster's capabilities. Its hydrator does not.
    wants_capabilities: bool
    # The app's sources by `$ref` name, or None outside `sources`.
    refs: Mapping[str, Source] | None
    warnings: list[Problem]

    @property
    def capabilities(self) -> Capabilities:
        return self.find_capabilities()

    @property
    def is_own(self) -> bool:
        return not self.source.chart and self.context.view.is_own(self.source.repo_url)

    def closure(self) -> Closure:
        return Closure(self.files, self.snapshot.tree)

    def substitute(self, text: str) -> str:
        unknown: list[str] = []
        result = substitute(text, self.env, unknown)
        if unknown:
            message = "a `$` variable outside the build environment becomes empty, as in Argo CD"
            self.warn(message, hint="write `$$` for a dollar sign")
        return result

    def origin(self, path: str, line: int = 0) -> Origin | None:
        return Origin(path, line) if self.is_own else None

    def warn(self, message: str, hint: str = "") -> None:
        if (warning := Problem(message, hint=hint)) not in self.warnings:
            self.warnings.append(warning)

    def error(self, message: str, *fields: str | int, hint: str = "") -> FieldError:
        """An error about a field of this source."""
        return FieldError(message, (*self.place, *fields), hint=hint)


class Rendered(msgspec.Struct):
    objects: list[Object] = []
    # For each object, the DRY file that it comes from, where known.
    origins: list[Origin | None] = []
    warnings: list[Problem] = []
    # The values that a plugin filled in from outside the repository.
    injected: list[str] = []


class Commands(NamedTuple):
    # As Argo CD's hydrator lists them.
    argocd: tuple[str, ...] = ()
    # Shell commands that print the objects, in a fresh checkout of this repository.
    script: tuple[str, ...] = ()


@dataclass(slots=True)
class Plan:
    # Plain data: all that decides the output besides the files.
    invocation: Any
    inputs: Sequence[Closure]
    run: Callable[[], Rendered]
    commands: Callable[[], Commands] = Commands
    tools: dict[str, str] = field(default_factory=dict)
    # Whether template functions run, so that mentioning the clock or randomness matters.
    templated: bool = False
    # Whether it runs code that can read or do anything.
    opaque: bool = False
    # Whether rendering costs more than reading the cache.
    worth_caching: bool = True
    # The files of this repository that it takes as manifests. Discovery does not count them as roots.
    manifests: Sequence[str] = ()
