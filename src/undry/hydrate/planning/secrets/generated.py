"""Keeping on a branch the values that an app generates anew with every render."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import msgspec

from undry.diff.digest import digest_of
from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.hydrated import decided, generated_in, separated, without_omitted
from undry.golang.glob import gobwas_match
from undry.hydrate.blobs import Blobs
from undry.hydrate.planning import guards
from undry.hydrate.planning.guards import listed
from undry.hydrate.planning.manifests import manifest_of
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.renders import Render
from undry.model.fields import Item
from undry.model.generated.certificates import pems_in
from undry.model.generated.fields import Field
from undry.model.generated.keeping import Kept, is_checksum, keep
from undry.model.objects import Object, ResourceId, is_secret
from undry.model.problems import Problem
from undry.model.secrets import masker_for, scalar_texts
from undry.model.secrets.names import names_a_credential

_EXPIRY_NOTICE = timedelta(days=30)


def rotation(app: App, patterns: Sequence[str]) -> Callable[[ResourceId], bool] | None:
    """Which of its objects `--rotate APP[:NAME]` names. None if it does not name the app."""
    names = [name or "*" for it, _, name in (it.partition(":") for it in patterns) if gobwas_match(it, app.id.name)]
    return (lambda found: any(gobwas_match(name, found.name) for name in names)) if names else None


def with_kept_values(
    app: App, render: Render, earlier: bytes | None, engine: Engine, policy: Policy, blobs: Blobs
) -> Render:
    """The render with the generated values of the `earlier` manifest, if it was repeated and came out differently."""
    if render.problem or not render.again:
        return render
    (first, omitted), (second, _) = (
        without_omitted(app, msgspec.json.decode(blobs.get(it))) for it in (render.objects, render.again)
    )
    generated = generated_in(engine, app, first, second)
    if not generated:
        return render
    old = guards.parse_manifest(earlier, engine.services) or []
    kept = keep(generated, old, rotation(app, policy.rotate) or (lambda _: False))
    scrub = masker_for([*first, *second, *omitted, *old], engine.services.secrets).scrub
    exempt = (*policy.allow_varying, *app.context.view.config.hydrate.allow_varying)
    is_exempt = any(gobwas_match(pattern, app.id.name) for pattern in exempt)
    if problem := _refusal(app, kept, separated(generated, omitted), is_exempt, policy):
        return replace(render, problem=problem.reworded(scrub(problem.message)))
    warnings = (it.reworded(scrub(it.message)) for it in _warnings(app, kept))
    manifest = manifest_of(app, kept.objects)
    digest = digest_of(generated.outline(), render.from_outside)
    return replace(
        render,
        blob=blobs.put(manifest),
        size=len(manifest),
        digest=digest,
        has_generated=True,
        warnings=(*render.warnings, *warnings),
    )


def _refusal(app: App, kept: Kept, apart: list[str], is_exempt: bool, policy: Policy) -> Problem | None:
    if apart:
        hint = "have the chart use a certificate from elsewhere, such as cert-manager, or commit the Secret too"
        return Problem(listed(apart), hint=hint)
    if is_exempt:
        return None
    if kept.conflicts:
        hint = (
            f"give those values explicitly, replace them with --rotate {app.id.name}:NAME, "
            "or let undry replace what it cannot keep with hydrate.allowVarying in undry.yaml or --allow-varying"
        )
        return Problem(
            f"two renders of the same inputs differ in a way that cannot be kept: {listed(kept.conflicts)}", hint=hint
        )
    exposed = [it for it in kept.new if _is_credential(it) and not decided(app, it.owner) and not policy.allow_secrets]
    if exposed:
        hint = "have the chart take it from a Secret, or name the app under hydrate.allowSecrets in undry.yaml"
        return Problem(f"{listed(exposed)} would put a generated secret on the branch", hint=hint)
    return None


def _is_credential(field: Field) -> bool:
    """A Secret needs a decision anyway."""
    if is_secret(field.owner) or is_checksum(field) or not field.text:
        return False
    names = [step.label if isinstance(step, Item) else step for step in field.path[-2:]]
    names += [part.rstrip(" \"'=:") for part in field.text.written[:-1]]
    return any(map(names_a_credential, names)) or any(pem.is_key for it in field.values for pem in pems_in(it))


def _warnings(app: App, kept: Kept) -> list[Problem]:
    warnings = [Problem(f"a generated value is replaced: {conflict}") for conflict in kept.conflicts]
    if new := [field for field in kept.new if not is_checksum(field)]:
        message = (
            f"{listed(new)} would vary with every render, by chance or by the clock, so this value is kept from now on"
        )
        warnings.append(Problem(message, hint=f"--rotate {app.id.name} replaces it"))
    for obj in kept.objects:
        if expiry := _near_expiry(obj):
            name = obj["metadata"].get("name")
            message = f"a certificate in {obj['kind']} {name} expires on {expiry:%Y-%m-%d}"
            warnings.append(Problem(message, hint=f"if it is generated, --rotate {app.id.name}:{name} replaces it"))
    return warnings


def _near_expiry(obj: Object) -> datetime | None:
    texts = scalar_texts(obj.get("data")) if is_secret(obj) else ()
    expiry = min((pem.expiry for text in texts for pem in pems_in(text) if pem.expiry), default=None)
    return expiry if expiry and expiry < datetime.now(UTC) + _EXPIRY_NOTICE else None
