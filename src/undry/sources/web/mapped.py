"""Files that `--repo-map` puts in place of a URL."""

from pathlib import Path
from urllib.parse import unquote

from undry.model.problems import InputError, MissingInputError
from undry.sources.web.urls import public_url
from undry.sources.workspace import Workspace


def mapped_path(workspace: Workspace, url: str, *, in_checkouts: bool = True) -> Path | None:
    """Where a URL's file is, if `--repo-map` names it or a URL above it."""
    head = url.partition("?")[0].rstrip("/")
    below: list[str] = []
    while workspace.options.repo_map and not head.endswith("/") and head:
        if (folder := workspace.mapped(head)) and (in_checkouts or not _is_repository(folder)):
            path = folder.joinpath(*below)
            if (
                "\0" in str(path)
                or not path.resolve().is_relative_to(folder.resolve())
                or ".git" in path.parts[len(folder.parts) :]
            ):
                raise InputError(f"{public_url(url)} leads outside the folder that --repo-map names")
            return path
        head, _, name = head.rpartition("/")
        below.insert(0, unquote(name))
    return None


def _is_repository(folder: Path) -> bool:
    return (folder / ".git").exists() or ((folder / "HEAD").is_file() and (folder / "objects").is_dir())


def read_mapped(path: Path, shown: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        message = f"cannot read {shown} from {path}: {error.strerror}"
        raise MissingInputError(message, hint="put it there, or correct --repo-map") from None
