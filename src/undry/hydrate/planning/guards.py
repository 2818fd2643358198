"""The reasons not to write a manifest, and the checks against what reviewers saw."""

from collections.abc import Iterable

from undry.golang.yaml.reader import YamlError, load_all
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.paths import APP_FILES, ancestors
from undry.model.objects import Object
from undry.model.problems import Problem
from undry.sources.workspace import Workspace

_SKIP_MARKER = b"+argocd:skip-file-rendering"
_LISTED = 8


def parse_manifest(content: bytes | None, workspace: Workspace) -> list[Object] | None:
    """None if there is no manifest. What is not an object, as after a bad edit by hand, is left out."""
    if content is None:
        return None
    try:
        return [document for document in load_all(content, workspace.yaml_limits) if isinstance(document, dict)]
    except YamlError:
        return []


def show_difference(name: str, before: bytes | None, after: bytes | None, workspace: Workspace) -> str:
    """A diff of two manifests, with Secret values masked."""
    from undry.diff.formats.text import format_text
    from undry.diff.summary import compare_outputs

    sides = parse_manifest(before, workspace), parse_manifest(after, workspace)
    report = compare_outputs({name: sides}, workspace.secrets)
    return (
        format_text(report, full=True)
        if report.apps
        else "The objects are the same; their order or formatting differs.\n"
    )


def empty_refusal() -> Problem:
    hint = "Argo CD could prune all of its resources; if that is intended, pass --allow-empty"
    return Problem("the app had objects and now renders none", hint=hint)


def marker_refusal(manifest: bytes) -> Problem | None:
    if _SKIP_MARKER not in manifest:
        return None
    message = f"the output contains {_SKIP_MARKER.decode()!r}, so Argo CD would skip the whole hydrated manifest"
    return Problem(message, hint="remove that text from the objects")


def path_conflict(branch: Branch, path: str) -> Problem | None:
    """Git would silently drop a file that stands where a folder must go, and the reverse."""
    hint = "move it, or choose another hydrated path"
    for folder in (path, *ancestors(path)):
        if folder in branch.entries and not branch.has_folder(folder):
            return Problem(f"{folder} on {branch.name} is not a folder", hint=hint)
    for name in APP_FILES:
        if f"{path}/{name}" in branch.entries and not branch.blob(f"{path}/{name}"):
            return Problem(f"{path}/{name} on {branch.name} is not a regular file", hint=hint)
    return None


def file_conflict(branch: Branch, path: str, names: Iterable[str]) -> Problem | None:
    """A resource's file must not replace one that someone else put there."""
    owned = branch.owned_files(path)
    taken = [name for name in names if f"{path}/{name}" in branch.entries and name not in owned]
    return Problem(f"{listed(taken)} in {path} was not written by undry", hint="move or remove it") if taken else None


def listed(items: Iterable[object]) -> str:
    names = list(map(str, items))
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
