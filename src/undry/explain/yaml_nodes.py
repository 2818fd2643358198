"""Where each value of a YAML text stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from undry.golang.yaml.errors import DEFAULT
from undry.model.typed import FieldPath


@dataclass(slots=True, eq=False)
class Node:
    """One entry of a map or a list. The offsets count characters, and `start` is that of its key, if it has one."""

    path: FieldPath
    start: int
    value_start: int
    end: int
    parent: "Node | None"
    is_scalar: bool = False
    is_flow: bool = False
    has_anchor: bool = False
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def lineage(self) -> Iterator["Node"]:
        """Itself, and then the entries that hold it."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


def parse_nodes(text: str, offset: int = 0, parent: Node | None = None) -> list[Node]:
    """The root of each document, or none if the text is not YAML. YAML inside a block scalar is looked into."""
    import yaml

    roots: list[Node] = []
    # Each open collection, whether it is a map, and the key that waits for its value.
    stack: list[tuple[Node, bool, list[Any]]] = []
    try:
        for event in yaml.parse(text, yaml.CSafeLoader):
            if isinstance(event, yaml.CollectionEndEvent):
                closed = stack.pop()[0]
                closed.end = offset + _end(event) if closed.is_flow else closed.children[-1].end
            elif isinstance(event, yaml.NodeEvent):
                is_scalar = not isinstance(event, yaml.CollectionStartEvent)
                if stack and stack[-1][1] and not stack[-1][2]:
                    if not is_scalar:
                        return []
                    stack[-1][2].append(event)
                    continue
                node = _node(event, offset, stack[-1] if stack else None, parent)
                (stack[-1][0].children if stack else roots).append(node)
                if not is_scalar:
                    stack.append((node, isinstance(event, yaml.MappingStartEvent), []))
                elif getattr(event, "style", "") == "|" and len(node.path) < DEFAULT.depth:
                    body = text.find("\n", node.value_start - offset) + 1
                    inner = parse_nodes(text[body : node.end - offset], offset + body, node) if body else []
                    node.children = [root for root in inner if not root.is_scalar]
                if len(stack) > DEFAULT.depth:
                    return []
    except (yaml.YAMLError, UnicodeError):
        return []
    return roots


def _node(event: Any, offset: int, holder: tuple[Node, bool, list[Any]] | None, outer: Node | None) -> Node:
    start = value_start = offset + event.start_mark.index
    path = outer.path if outer else ()
    if holder:
        outer, is_map, keys = holder
        if is_map:
            key = keys.pop()
            path, start = (*outer.path, getattr(key, "value", "")), offset + key.start_mark.index
        else:
            path = (*outer.path, len(outer.children))
    is_scalar, is_flow = not hasattr(event, "flow_style"), bool(getattr(event, "flow_style", False))
    has_anchor = event.anchor is not None and hasattr(event, "tag")
    return Node(path, start, value_start, offset + _end(event), outer, is_scalar, is_flow, has_anchor)


def _end(event: Any) -> int:
    return int(event.end_mark.index)


def node_at(nodes: list[Node], offset: int) -> Node | None:
    """The innermost entry that holds an offset."""
    found = None
    while inner := next((node for node in reversed(nodes) if node.start <= offset <= node.end), None):
        found, nodes = inner, inner.children
    return found


def removal_range(text: str, node: Node) -> tuple[int, int]:
    """What to blank so that an entry is gone. A parent that it would leave empty, and so null, goes with it."""
    while node.parent and len(node.parent.children) == 1 and not node.parent.is_scalar:
        node = node.parent
    start, end = node.start, node.end
    if node.parent and node.parent.is_flow:
        comma = re.compile(r"\s*,").match(text, end)
        return start, comma.end() if comma else end
    if node.parent and node.path != node.parent.path and isinstance(node.path[-1], int):
        start = text.rfind("-", 0, start)
    return start, end
