"""The `diff` section of undry.yaml. It is read from the base revision."""

from undry.model.config.base import Section


class NoiseRule(Section, frozen=True):
    """Fields whose changes a preview counts but does not show.

    `app`, `group`, `kind` and `resource` are globs that narrow the rule. `labels` and `annotations` are globs of
    keys, in any metadata of a resource. In `jsonPointers`, each segment is a glob and `**` stands for any depth.
    """

    name: str = ""
    app: str = "*"
    group: str = "*"
    kind: str = "*"
    resource: str = "*"
    labels: tuple[str, ...] = ()
    annotations: tuple[str, ...] = ()
    json_pointers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (self.labels or self.annotations or self.json_pointers):
            raise ValueError("a noise rule needs labels, annotations or jsonPointers")
        for pointer in self.json_pointers:
            if not pointer.startswith("/"):
                raise ValueError(f"the JSON pointer {pointer!r} must start with a slash, as in /spec/replicas")

    @property
    def title(self) -> str:
        return self.name or ", ".join(self.labels + self.annotations + self.json_pointers)


class DiffConfig(Section, frozen=True):
    """How `undry diff` presents a change."""

    ignore: tuple[NoiseRule, ...] = ()
