"""An Application that has our additions, compiled."""

import re
from typing import Any

import msgspec

from undry.compile.binding import bound
from undry.compile.blocks.helm import compile_helm
from undry.compile.blocks.others import compile_directory, compile_kustomize, compile_plugin
from undry.compile.blocks.plugin_form import for_plugin, from_plugin, is_for_our_plugin
from undry.compile.compiled import Compiled
from undry.compile.hydration import target_of
from undry.compile.lookups import variables
from undry.compile.lookups.cluster import DryRunLookups, Lookups
from undry.compile.lookups.field_paths import as_text
from undry.compile.spec_annotation import PLACE, with_annotated_fields
from undry.compile.spec_sources import map_sources, sources_in
from undry.model.objects import Object, dig
from undry.model.problems import Problem
from undry.model.resources.additions import entries_at
from undry.model.resources.application import Application, parse_application
from undry.model.resources.project import SPEC_ANNOTATION
from undry.model.typed import FieldError, FieldPath
from undry.sources.context import InstanceContext

_BLOCKS = {
    "helm": compile_helm,
    "kustomize": compile_kustomize,
    "directory": compile_directory,
    "plugin": compile_plugin,
}
_NEEDS_LOOKUPS = re.compile(rb'"resourceRef":|\$\{?ENV_')


def resolve(written: Object, context: InstanceContext) -> Compiled:
    """With every lookup made."""
    document = _as_in_git(written, context)
    lookups = Lookups(_header(document), context)
    declared = dig(document, "spec", "dynamicParameters")
    plain, found = _compiled_sources(document, lookups)
    substituting = [place for place, source in sources_in(document) if _substitutes(source, place)]
    texts = {name: as_text(it.value) for name, it in found.items()}
    if substituting and not found:
        lookups.warnings.append(Problem("`substitute` has no names to replace", hint="add spec.dynamicParameters"))

    # Argo CD has nothing like `substitute`, so our plugin must do it there. It gets every value but a Secret's.
    known = [
        entry if it.secret else {"name": entry["name"], "value": it.value}
        for entry, it in zip(declared or (), found.values(), strict=True)
    ]
    as_written, as_in_git = dict(sources_in(written)), dict(sources_in(document))

    def for_argocd(source: Object, place: FieldPath) -> Object:
        if is_for_our_plugin(as_written[place]):
            return as_written[place]
        if place in substituting:
            return _deferred(as_in_git[place], known, place, document, lookups)
        return source

    stock = map_sources(plain, for_argocd)
    is_hydrated = target_of(written, context) is not None
    if not is_hydrated and any(not is_for_our_plugin(as_written[place]) for place in substituting):
        hint = "hydrate the app, or install the plugin: see docs/cluster-values.md"
        lookups.warnings.append(Problem("Argo CD needs undry's plugin for `substitute`", hint=hint))
    binds = stock != written and not is_hydrated
    return Compiled(
        bound(stock, context) if binds else stock,
        plain,
        tuple(lookups.warnings),
        lookups.sensitive,
        dict.fromkeys(substituting, texts),
        frozenset(lookups.pins),
        binds,
    )


def defer(written: Object, context: InstanceContext) -> Object:
    """With the lookups left to our plugin."""
    document = _as_in_git(written, context)
    lookups = Lookups(_header(document), context)
    declared = dig(document, "spec", "dynamicParameters") or []
    # A mistake should show now, and not when Argo CD first calls the plugin.
    _compiled_sources(document, DryRunLookups(lookups.application, context))
    as_written = dict(sources_in(written))

    def for_argocd(source: Object, place: FieldPath) -> Object:
        if is_for_our_plugin(as_written[place]):
            return as_written[place]
        if _substitutes(source, place) or _NEEDS_LOOKUPS.search(msgspec.json.encode(source)):
            return _deferred(source, declared, place, document, lookups)
        return _stock(source, place, {}, lookups)

    stock = map_sources(_without_variables(document), for_argocd)
    return bound(stock, context) if stock != written and not target_of(written, context) else stock


def _compiled_sources(document: Object, lookups: Lookups) -> tuple[Object, variables.Variables]:
    found = variables.look_up(dig(document, "spec", "dynamicParameters"), lookups)
    return map_sources(_without_variables(document), lambda it, place: _stock(it, place, found, lookups)), found


def _deferred(source: Object, declared: list[Any], place: FieldPath, document: Object, lookups: Lookups) -> Object:
    if isinstance(helm := source.get("helm"), dict):
        files = msgspec.json.encode([helm.get("valueFiles"), helm.get("fileParameters")])
        for _, other in sources_in(document):
            if other.get("ref") and f'"${other["ref"]}/'.encode() in files:
                message = f"Argo CD hands a plugin no files of ${other['ref']}"
                raise FieldError(message, (*place, "helm"), hint="use valuesRef for those values, or hydrate the app")
        # ApplicationValues are in git, which the plugin may not have.
        shared = {key: helm[key] for key in ("valuesRef", "values", "valuesObject") if key in helm}
        rest = {key: value for key, value in helm.items() if key not in shared}
        source = {**source, "helm": rest | compile_helm(shared, (*place, "helm"), {}, lookups)}
    return for_plugin(source, declared, dig(document, "spec", "destination"), place)


def _as_in_git(written: Object, context: InstanceContext) -> Object:
    """With our fields in place, whether they were there, in the annotation or in our plugin's parameter."""
    document = with_annotated_fields(written)
    if document is not written and not target_of(written, context):
        message = f"Argo CD would ignore {SPEC_ANNOTATION}, as undry does not hydrate this app"
        hint = "give it a sourceHydrator or a hydration rule, or move the fields to `spec` and use `undry compile`"
        raise FieldError(message, PLACE, hint=hint)
    carried: list[Any] = []

    def unwrapped(source: Object, place: FieldPath) -> Object:
        if is_for_our_plugin(source):
            source, entries = from_plugin(source, place)
            carried.extend([entry for entry in entries if entry not in carried])
        return source

    document = map_sources(document, unwrapped)
    if not carried:
        return document
    own = [entry for _, entry in entries_at(document["spec"].get("dynamicParameters"), ("spec", "dynamicParameters"))]
    return {**document, "spec": {**document["spec"], "dynamicParameters": own + carried}}


def _header(document: Object) -> Application:
    """The Application without its sources, whose entries are not yet of Argo CD's types."""
    spec = {key: dig(document, "spec", key) for key in ("project", "destination")}
    return parse_application({"metadata": document.get("metadata"), "spec": spec})


def _without_variables(document: Object) -> Object:
    spec = document.get("spec")
    if not isinstance(spec, dict) or "dynamicParameters" not in spec:
        return document
    return {**document, "spec": {key: value for key, value in spec.items() if key != "dynamicParameters"}}


def _stock(source: Object, place: FieldPath, found: variables.Variables, lookups: Lookups) -> Object:
    stock = {key: value for key, value in source.items() if key != "substitute"}
    for name, compile_block in _BLOCKS.items():
        if isinstance(block := source.get(name), dict):
            block = {key: value for key, value in block.items() if key != "substitute" or name in ("helm", "plugin")}
            stock[name] = compile_block(block, (*place, name), found, lookups)
            if source[name].keys() == {"substitute"}:
                del stock[name]
    return stock


def _substitutes(source: Object, place: FieldPath) -> bool:
    switches = [dig(source, *path, "substitute") for path in ((), ("directory",), ("kustomize",))]
    if not all(isinstance(switch, bool | None) for switch in switches):
        raise FieldError("substitute must be true or false", place, hint="the names come from spec.dynamicParameters")
    return any(switches)
