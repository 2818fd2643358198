"""The secrets that an app's output would put on its branch, and whether they may go there."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from undry.fleet.app import App, Output
from undry.fleet.fleet import Fleet
from undry.fleet.hydrated import decided
from undry.fleet.inline_secrets import secret_inline_values
from undry.golang.yaml.writer import dump
from undry.hydrate.planning.guards import listed
from undry.model.objects import Object, ResourceId, identify, is_secret
from undry.model.problems import Problem
from undry.model.secrets import Masker, holds_secret_values, split_hashed_name
from undry.model.secrets.carriers import PAYLOAD_FIELDS, public_text, secret_entries
from undry.model.secrets.inline import holds_inline_values, inline_values, passwords_in
from undry.model.secrets.names import may_be_credential
from undry.model.secrets.urls import url_credentials
from undry.render.helm.existing_secrets import existing_secret_values
from undry.render.sops import SOPS_HINT, decrypts

_SHORTEST_COPY = 4


@dataclass(frozen=True, slots=True)
class Secrets:
    """What a render tells by itself. It holds no value."""

    undecided: tuple[Object, ...] = ()
    """The objects with Secret values that undry.yaml says nothing about, reduced to their names and keys."""
    from_outside: str = ""
    copies: tuple[str, ...] = ()
    """The objects that repeat a credential of an omitted Secret."""
    has_children: bool = False


def find_secrets(app: App, output: Output, objects: list[Object], omitted: list[Object]) -> Secrets:
    """`objects` and `omitted` are the two parts of the output."""
    annotations = app.context.services.secrets.annotations
    undecided = [obj for obj in objects if holds_secret_values([obj], annotations) and not decided(app, obj)]
    outside = ["a parameter that is read from a Secret"] if output.sensitive else []
    injected, credentials, public = Masker(), Masker(), public_text(output.objects) if omitted else ""
    injected.add(output.injected)
    outside += [f"what a plugin fills into {identify(obj)}" for obj in objects if injected.finds(obj)]
    for entry in secret_entries(omitted, annotations):
        is_telling = len(entry.value) >= _SHORTEST_COPY and entry.value not in public
        credentials.add([entry.value] if is_telling and may_be_credential(entry.key, entry.value) else [])
        credentials.add(url_credentials(entry.value))
    return Secrets(
        undecided=tuple(map(_without_values, undecided)),
        from_outside=listed(outside),
        copies=tuple(str(identify(obj)) for obj in objects if _repeats(obj, credentials) and not decided(app, obj)),
        has_children=any(map(holds_inline_values, objects)),
    )


def refusal(
    app: App, secrets: Secrets, fleet: Fleet, sides: Callable[[], tuple[list[Object], list[Object]]]
) -> Problem | None:
    """`sides` reads the objects that the branch has, and those that it would get."""
    sources = fleet.engine.plan(app).sources if secrets.from_outside or secrets.undecided else []
    if any(source.plan.opaque and decrypts(source.request, source.type) for source in sources):
        what = secrets.from_outside or listed([identify(obj) for obj in secrets.undecided])
        return Problem(f"{what} would put secret data on the branch, which SOPS has decrypted", hint=SOPS_HINT)
    if secrets.from_outside:
        # The repository cannot allow it: whoever edits that could then have any value that undry can read committed.
        hint = "leave it to be filled in on the cluster, or pass --allow-secrets to commit it in plain text"
        return Problem(f"{secrets.from_outside} would put secret data on the branch", hint=hint)
    if secrets.undecided:
        names = listed([identify(obj) for obj in secrets.undecided])
        return Problem(f"{names} would put secret data on the branch", hint=_ways_on(app, secrets.undecided, fleet))
    if secrets.copies:
        message = f"{listed(secrets.copies)} would put a value of an omitted Secret on the branch"
        return Problem(
            message, hint="have the workload read it from the Secret, or stop passing the value to the source"
        )
    if secrets.has_children and not decided(app, {}) and (holders := list(_with_secret_values(app, fleet, *sides()))):
        hint = (
            "move the value out of the child, as into a Secret that an operator fills, or hydrate the child by a rule"
        )
        return Problem(
            f"{listed(holders)} would put a secret inline value or a repository's password on the branch", hint=hint
        )
    return None


def _repeats(obj: Object, credentials: Masker) -> bool:
    return bool(credentials) and credentials.finds(obj)


def _without_values(obj: Object) -> Object:
    found = identify(obj)
    keys = {key: "" for field in PAYLOAD_FIELDS if isinstance(obj.get(field), dict) for key in obj[field]}
    metadata = {"name": found.name, "namespace": found.namespace}
    return {"apiVersion": obj.get("apiVersion"), "kind": found.kind, "metadata": metadata, "data": keys}


def _ways_on(app: App, objects: tuple[Object, ...], fleet: Fleet) -> str:
    lines = [
        "decide in undry.yaml: `omit` a Secret that something else provides, such as External Secrets, "
        "and `commit` one that holds only configuration",
        "hydrate:",
        "  secrets:",
    ]
    for obj in objects:
        action = "omit" if is_secret(obj) else "commit"
        names = _existing_secret_values(app, obj, fleet) if is_secret(obj) else []
        remark = f"  # or set the chart's {' or '.join(names)}" if names else ""
        lines.append(
            f"    - {{app: {_as_glob(app.id.name)}, name: {_as_glob(identify(obj).name)}, action: {action}}}{remark}"
        )
    return "\n    ".join([*lines, "# --allow-secrets commits those of every app in plain text."])


def _as_glob(name: str) -> str:
    """Kustomize's suffix changes with the values, and is a hash of them."""
    hashed = split_hashed_name(name)
    return json.dumps(f"{hashed[0]}-*") if hashed else dump(name or "*").strip()


def _existing_secret_values(app: App, secret: Object, fleet: Fleet) -> list[str]:
    for source in fleet.engine.plan(app).sources:
        if source.type == "helm":
            start = len(f"{source.request.folder}/".lstrip("/"))
            files = source.plan.inputs[0].files()
            inside = ((path[start:] if path.startswith(source.request.folder) else path, it) for path, it in files)
            if found := existing_secret_values(secret, inside, fleet.services.limits):
                return found
    return []


def _with_secret_values(app: App, fleet: Fleet, old: list[Object], new: list[Object]) -> Iterator[ResourceId]:
    """Only children with a value that is new to the branch are rendered to find out."""
    public = {value for obj in old for _, value in inline_values(obj)}
    holders = [(obj, {value for _, value in inline_values(obj)} - public) for obj in new if holds_inline_values(obj)]
    added = {value for _, values in holders for value in values}
    children = [child for child in fleet.apps if child.parent == app.id]
    known = {name for child in children for name in (child.id.name, *(child.application_set or ())[1:])}
    suspects = (child for child in children if any(value in added for _, value in inline_values(child.document)))
    secret = {value for child in suspects for value in secret_inline_values(fleet, child, is_decided=_is_committed)}
    for obj, values in holders:
        # With no child to render, as in the controller, names must tell.
        named = () if identify(obj).name in known else passwords_in(obj)
        if values & {*secret, *named} or any(map(url_credentials, _repository_urls(obj))):
            yield identify(obj)


def _is_committed(app: App, obj: Object) -> bool:
    return decided(app, obj) == "commit"


def _repository_urls(value: Any) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from [item] if key == "repoURL" and isinstance(item, str) else _repository_urls(item)
