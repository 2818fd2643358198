"""Evaluates Jsonnet in a process of its own, which can be timed and bounded. It reads only below its working folder."""

import json
import os
import sys
from pathlib import Path

import _gojsonnet


def evaluate(path: str, search: list[str], variables: dict[str, dict[str, str]]) -> str:
    root = Path.cwd().resolve()

    def load(importer: str, name: str) -> tuple[str, bytes]:
        # As go-jsonnet's FileImporter: beside the importing file, then the search path from its end.
        for folder in (importer, *reversed(search)):
            found = os.path.normpath(Path(folder, name))
            if not name.startswith("/") and Path(found).resolve().is_relative_to(root) and Path(found).is_file():
                return found, Path(found).read_bytes()
        raise RuntimeError(f"couldn't open import {name!r}: no match inside the repository")

    return str(_gojsonnet.evaluate_file(path, import_callback=load, **variables))


if __name__ == "__main__":
    job = json.load(sys.stdin)
    outputs = {}
    for file, given in job["files"].items():
        try:
            outputs[file] = evaluate(file, job["search"], given)
        except (RuntimeError, ValueError, TypeError) as error:
            sys.exit(f"failed to evaluate jsonnet {file!r}: {str(error).strip()}")
    json.dump(outputs, sys.stdout)
