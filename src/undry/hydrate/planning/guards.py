"""The reasons not to write a manifest, and the checks against what reviewers saw."""

from collections.abc import Iterable

from undry.diff.digest import digest_objects
from undry.fleet.variation import varying_fields
from undry.golang.yaml.reader import YamlError, load_all
from undry.hydrate.branch.contents import Branch
from undry.hydrate.branch.paths import APP_FILES, ancestors
from undry.model.fields import format_path
from undry.model.objects import Object, has_secret_data, identify
from undry.model.problems import Problem
from undry.model.secrets import masker_for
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


def digest_manifest(content: bytes | None, workspace: Workspace) -> str | None:
    objects = parse_manifest(content, workspace)
    return None if objects is None else digest_objects(objects, workspace.secrets)


def show_difference(name: str, before: bytes | None, after: bytes | None, workspace: Workspace) -> str:
    """A diff of two manifests, with Secret values masked."""
    from undry.diff.formats.text import format_text
    from undry.diff.summary import compare_outputs

    sides = parse_manifest(before, workspace), parse_manifest(after, workspace)
    report = compare_outputs({name: sides}, workspace.secrets)
    return format_text(report) if report.apps else "The objects are the same; their order or formatting differs.\n"


def secret_names(objects: Iterable[Object]) -> tuple[str, ...]:
    return tuple(str(identify(obj)) for obj in objects if has_secret_data(obj))


def secrets_refusal(names: tuple[str, ...]) -> Problem:
    hint = (
        "keep the values out of git with External Secrets, Sealed Secrets, SOPS or the Secrets Store CSI driver, "
        "or pass --allow-secrets to commit them in plain text"
    )
    return Problem(f"{listed(names)} would put secret data on the branch", hint=hint)


def empty_refusal() -> Problem:
    hint = "Argo CD could prune all of its resources; if that is intended, pass --allow-empty"
    return Problem("the app had objects and now renders none", hint=hint)


def marker_refusal(manifest: bytes) -> Problem | None:
    if _SKIP_MARKER not in manifest:
        return None
    message = f"the output contains {_SKIP_MARKER.decode()!r}, so Argo CD would skip the whole hydrated manifest"
    return Problem(message, hint="remove that text from the objects")


def varying_refusal(one_render: bytes, another: bytes, workspace: Workspace) -> Problem:
    """Names fields, never values: what is random is often a password."""
    first, second = (parse_manifest(manifest, workspace) or [] for manifest in (one_render, another))
    varying = varying_fields(first, second)
    fields = [f"{identify(first[at])} {format_path(path)}" for at, paths in (varying or {}).items() for path in paths]
    fields += ["the number of objects"] if varying is None else []
    message = masker_for([*first, *second], workspace.secrets).scrub(
        f"two renders of the same inputs differ in {listed(fields)}"
    )
    hint = (
        "give those values explicitly instead of using the clock or randomness, "
        "or exempt the app with hydrate.allowVarying in undry.yaml or --allow-varying"
    )
    return Problem(message, hint=hint)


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


def listed(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
