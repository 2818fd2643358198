"""What `--version` says of the tools."""

from collections.abc import Iterator

from undry.model.argocd_versions import DEFAULT_ARGOCD, VERSIONS
from undry.model.problems import UndryError
from undry.sources import process
from undry.sources.git.repository import git_environment
from undry.sources.services import Services


def tool_versions() -> Iterator[str]:
    """Installs nothing."""
    yield f"Argo CD {DEFAULT_ARGOCD[0]}.{DEFAULT_ARGOCD[1]} (by default)"
    with Services() as services:
        for name, shipped in VERSIONS[DEFAULT_ARGOCD].tools.items():
            tool = services.tools.at_hand(name, DEFAULT_ARGOCD)
            yield f"{name} {tool.version} ({tool.path})" if tool else f"{name} {shipped} (installed on first use)"
    try:
        yield process.run(["git", "--version"], env=git_environment()).stdout.decode().strip().replace(" version", "")
    except UndryError:
        yield "git is missing"
