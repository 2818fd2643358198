"""Folders of backups and examples, whose Applications nobody applies."""

import contextlib
import re
from collections.abc import Iterable

from undry.fleet.fleet import Fleet
from undry.model.problems import UndryError
from undry.sources.tree import clean

_NAME = re.compile(
    r"(?:.*[-_.])?(?:backups?|bak|old|archives?|archived|deprecated|examples?|samples?)(?:[-_.][0-9][-_.0-9]*)?",
    re.IGNORECASE,
)


def leftover_folders(paths: Iterable[str]) -> set[str]:
    """The outermost folders with such a name that hold some of these files. None if they hold all of them."""
    folders = [_leftover_folder(path) for path in paths]
    return set() if all(folders) else set(filter(None, folders))


def reached_folders(fleet: Fleet, folders: Iterable[str]) -> set[str]:
    """Those that an app of the fleet deploys from, or that hold the definition of one."""
    paths = {app.origin.file for app in fleet.apps}
    for source in (source for app in fleet.apps for source in app.application.sources):
        with contextlib.suppress(UndryError):
            paths |= {clean(source.path)} if source.path and fleet.view.is_own(source.repo_url) else set()
    return {folder for folder in folders if any(is_within(path, [folder]) for path in paths)}


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


def _leftover_folder(path: str) -> str:
    parts = path.split("/")[:-1]
    return next(("/".join(parts[: index + 1]) for index, part in enumerate(parts) if _NAME.fullmatch(part)), "")
