"""Bounds on what one input may cost, set well above real use."""

import msgspec

from undry.golang.yaml.errors import YamlLimitError, YamlLimits
from undry.model.problems import InputError, Origin

MIB = 1024 * 1024


class Limits(msgspec.Struct, frozen=True, kw_only=True):
    """Each is raised with `--limit NAME=NUMBER`, where NAME has dashes for underscores."""

    file_bytes: int = 64 * MIB
    yaml_depth: int = 200
    yaml_alias_nodes: int = 1_000_000
    archive_bytes: int = 512 * MIB
    # The files and bytes that one source may read. A small git tree can name the same subtree endlessly often.
    source_files: int = 1_000_000
    source_bytes: int = 2048 * MIB
    # Argo CD's `reposerver.max.combined.directory.manifests.size`.
    directory_bytes: int = 10_000_000
    output_bytes: int = 128 * MIB
    apps: int = 100_000
    app_depth: int = 64
    # For the templates of one generated Application.
    template_seconds: int = 10
    template_steps: int = 1_000_000
    template_depth: int = 100
    template_bytes: int = 16 * MIB
    render_seconds: int = 180
    render_memory_bytes: int = 4096 * MIB


class LimitError(InputError):
    def __init__(self, what: str, limit: str, value: int, *, at: Origin | None = None) -> None:
        name = limit.replace("_", "-")
        hint = f"if this is intended, raise it with --limit {name}=NUMBER"
        super().__init__(f"{what} exceeds the limit {name} ({value})", at=at, hint=hint)

    @classmethod
    def of_yaml(cls, error: YamlLimitError, limits: YamlLimits, at: Origin | None) -> "LimitError":
        return cls("a YAML document", f"yaml_{error.limit}", getattr(limits, error.limit), at=at)
