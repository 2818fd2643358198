"""The errors and limits of reading YAML. Messages never quote the input, which may be a Secret."""

from typing import NamedTuple

__all__ = ["DEFAULT", "RepeatedKey", "YamlError", "YamlLimitError", "YamlLimits"]


class RepeatedKey(NamedTuple):
    """A key that a map has again, with another value."""

    key: str
    line: int
    document_line: int


class YamlError(ValueError):
    """Text that Kubernetes would not read. Lines count from 1."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message, line)
        self.message = message
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class YamlLimitError(YamlError):
    """A document beyond a limit; `limit` names the field of YamlLimits."""

    def __init__(self, message: str, line: int = 1, limit: str = "depth") -> None:
        super().__init__(message, line)
        self.limit = limit


class YamlLimits(NamedTuple):
    """How deep a document may nest, and how many nodes its aliases may expand to."""

    depth: int = 200
    alias_nodes: int = 1_000_000

    def too_deep(self, line: int) -> YamlLimitError:
        return YamlLimitError(f"the document is nested more than {self.depth} levels deep", line, "depth")

    def too_many_aliases(self, line: int) -> YamlLimitError:
        return YamlLimitError(f"aliases expand to more than {self.alias_nodes} nodes", line, "alias_nodes")


DEFAULT = YamlLimits()
