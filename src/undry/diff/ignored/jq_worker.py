"""Finds the paths that jq expressions select, in a process that is timed and sees none of our variables."""

import json
import sys
from typing import Any

import jq  # type: ignore[import-not-found]


def paths(expression: str, document: Any) -> list[Any] | None:
    try:
        program = jq.compile(f"path({expression}\n)")
    except ValueError:
        return None
    try:
        return list(program.input_value(document))
    except ValueError:
        # Argo CD passes over an expression that fails on an object.
        return []


if __name__ == "__main__":
    json.dump([paths(*job) for job in json.load(sys.stdin)], sys.stdout)
