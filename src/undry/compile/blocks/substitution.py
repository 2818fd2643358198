"""`substitute`: dynamic parameters in the output of plain manifests and Kustomize."""

import re
from collections.abc import Mapping
from typing import Any


def substituted(value: Any, texts: Mapping[str, str]) -> Any:
    """Declared names only, in string values only. `$$` before such a name gives one `$`."""
    if isinstance(value, dict):
        return {key: substituted(item, texts) for key, item in value.items()}
    if isinstance(value, list):
        return [substituted(item, texts) for item in value]
    if not isinstance(value, str) or "ENV_" not in value:
        return value

    def replacement(found: re.Match[str]) -> str:
        name = found[2] or found[3]
        return found[0] if name not in texts else found[0][1:] if found[1] else texts[name]

    return re.sub(r"(\$?)\$(?:\{(ENV_\w*)\}|(ENV_\w*))", replacement, value, flags=re.ASCII)
