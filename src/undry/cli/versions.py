"""What `--version` says of the tools."""

from collections.abc import Iterator

from undry.model.argocd_versions import DEFAULT_ARGOCD, rules_of
from undry.model.problems import UndryError
from undry.sources import process
from undry.sources.git.repository import git_environment
from undry.sources.services import Services


def tool_versions() -> Iterator[str]:
    """Installs nothing."""
    yield f"Argo CD {DEFAULT_ARGOCD.series} (by default)"
    with Services() as services:
        for name, shipped in rules_of(DEFAULT_ARGOCD).tools.items():
            tool = services.tools.at_hand(name, DEFAULT_ARGOCD)
            yield f"{name} {tool.version} ({tool.path})" if tool else f"{name} {shipped} (installed on first use)"
    try:
        yield process.run(["git", "--version"], env=git_environment()).stdout.decode().strip().replace(" version", "")
    except UndryError:
        yield "git is missing"
