"""Argo CD's build environment."""

import re
from collections.abc import Mapping

from undry.model.resources.source import Source

# Go's os.Expand: a braced name, one special character, or a plain name. A malformed `${` is swallowed.
VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|\{|([*#$@!?0-9-])|([A-Za-z0-9_]+))")


def build_environment(app_name: str, namespace: str, project: str, source: Source, revision: str) -> dict[str, str]:
    return {
        "ARGOCD_APP_NAME": app_name,
        "ARGOCD_APP_NAMESPACE": namespace,
        "ARGOCD_APP_PROJECT_NAME": project,
        "ARGOCD_APP_REVISION": revision,
        "ARGOCD_APP_REVISION_SHORT": revision[:7],
        "ARGOCD_APP_REVISION_SHORT_8": revision[:8],
        "ARGOCD_APP_SOURCE_REPO_URL": source.repo_url,
        "ARGOCD_APP_SOURCE_PATH": source.path,
        "ARGOCD_APP_SOURCE_TARGET_REVISION": source.target_revision,
    }


def substitute(text: str, env: Mapping[str, str], unknown: list[str] | None = None) -> str:
    """Argo CD's `Envsubst`: `$$` gives `$`, and an unknown variable, which is added to `unknown`, gives nothing."""

    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2] or found[3]
        if name == "$":
            return "$"
        if name not in env and unknown is not None:
            unknown.append(found[0])
        return env.get(name, "")

    return VARIABLE.sub(value, text) if "$" in text else text
