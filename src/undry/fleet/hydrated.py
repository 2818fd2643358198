"""What of an app's output is committed. Previews, checks, hydration and `verify` all ask here, so that they agree."""

from collections.abc import Iterator
from typing import Literal

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.golang.glob import gobwas_match
from undry.model.config.hydrate import SecretDecision
from undry.model.generated.certificates import any_belong_together, pems_in
from undry.model.generated.fields import Generated
from undry.model.objects import Object, identify, is_secret
from undry.model.secrets import holds_secret_values, secret_values
from undry.render.sandbox.redaction import credentials_among


def secret_decisions(app: App) -> list[SecretDecision]:
    """Those of undry.yaml that are about this app."""
    return [it for it in app.context.view.config.hydrate.secrets if gobwas_match(it.app, app.id.name)]


def omissions(app: App) -> list[SecretDecision]:
    """The decisions that its manifest depends on."""
    decisions = secret_decisions(app) if app.hydration else []
    return decisions if any(it.action == "omit" for it in decisions) else []


def decided(app: App, obj: Object) -> Literal["commit", "omit"] | None:
    """What undry.yaml says about a Secret, or about an object that wraps one. The first matching entry counts."""
    found = identify(obj)
    for decision in secret_decisions(app):
        is_named = gobwas_match(decision.name, found.name) and decision.namespace in ("", found.namespace)
        if is_named and (is_secret(obj) or (decision.action == "commit" and holds_secret_values([obj]))):
            return decision.action
    allowed = app.context.view.config.hydrate.allow_secrets
    return "commit" if any(gobwas_match(pattern, app.id.name) for pattern in allowed) else None


def without_omitted(app: App, objects: list[Object]) -> tuple[list[Object], list[Object]]:
    """The objects for the branch, and the Secrets that something else provides."""
    if not omissions(app):
        return objects, []
    omitted = [obj for obj in objects if decided(app, obj) == "omit"]
    left_out = set(map(id, omitted))
    return [obj for obj in objects if id(obj) not in left_out], omitted


def generated_in(engine: Engine, app: App, first: list[Object], second: list[Object]) -> Generated:
    """Of two renders, each without its omitted Secrets."""

    def passwords() -> Iterator[str]:
        yield from secret_values(first)
        for source in engine.plan(app).sources:
            yield from credentials_among(source.plan.invocation, () if source.type == "plugin" else source.plan.inputs)

    return Generated(first, second, passwords)


def separated(generated: Generated, omitted: list[Object]) -> list[str]:
    """The generated certificates that would be committed without their keys, and so would fit no key in the cluster."""
    left_out = [pem for value in secret_values(omitted) for pem in pems_in(value)]
    return [
        f"{field} belongs with a generated key or certificate in a Secret that is omitted"
        for field in (generated.fields if left_out else ())
        if any(any_belong_together(pems_in(value), left_out) for value in field.values)
    ]
