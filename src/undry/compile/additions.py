"""Our additions, resolved into stock resources. What has none is passed on without loading the code for them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import msgspec

from undry.compile.blocks.plugin_form import is_for_our_plugin
from undry.compile.compiled import Compiled
from undry.compile.hydration import syncing_from, target_of
from undry.compile.spec_sources import sources_in
from undry.model.objects import ARGO_GROUP, Object, Resource, dig, group_kind, identify, text_at, with_metadata
from undry.model.problems import InputError, Origin, Problem, TemporaryError, UndryError
from undry.model.resources.additions import VALUES_KIND, is_application_values
from undry.model.resources.application import is_application, is_application_set
from undry.sources.context import InstanceContext

_WORDS = (b"dynamicParameters", b'"dynamic"', b"resourceRef", b"valuesRef", b"substitute", b"undry.dev/", b'"undry"')
_KINDS = ("Application", "ApplicationSet", "AppProject", VALUES_KIND)
# An ApplicationValues with this annotation is deployed, for the controller to read.
KEEP_ANNOTATION = "undry.dev/keep"


def may_have_additions(document: Object) -> bool:
    encoded = msgspec.json.encode(document)
    return any(word in encoded for word in _WORDS)


def is_compiled_set(document: Object, context: InstanceContext) -> bool:
    """Whether Argo CD is likely to get an ApplicationSet from us, with its generators' results frozen in."""
    is_untyped = dig(document, "spec", "untypedTemplate") is not None
    return is_untyped or may_have_additions(document) or bool(context.view.config.hydrate.rules)


def compile_application(resource: Resource, context: InstanceContext) -> Compiled:
    if not may_have_additions(resource.value):
        return Compiled(resource.value, resource.value)
    from undry.compile.resolution import resolve

    return resolve(resource.value, context)


@dataclass
class Compiler:
    """Turns resources of any kind into what stock Argo CD can be given."""

    context: InstanceContext
    # The namespace of resources that name none.
    namespace: str = ""
    # Whether Argo CD gets them from us. If it renders them itself, only what its CRDs would reject is changed.
    delivered: bool = True
    # Whether they go to a hydrated branch.
    is_hydrated: bool = False
    # Which Applications leave their lookups to our plugin.
    defers: Callable[[Object], bool] = lambda application: False
    warnings: list[Problem] = field(default_factory=list)
    # Those that the app itself gives when it is rendered.
    app_warnings: list[Problem] = field(default_factory=list)
    # Whether the results hold a Secret's value.
    sensitive: bool = False

    def compile(self, obj: Object, at: Origin) -> Object | None:
        """None for what compiles to nothing."""
        if is_application(obj):
            return self._application(obj, at)
        if is_application_set(obj):
            return self._application_set(obj, at)
        if group_kind(obj) == (ARGO_GROUP, "AppProject"):
            from undry.compile.spec_annotation import stock_project

            return stock_project(obj, at)
        if is_application_values(obj) and self.delivered:
            return obj if dig(obj, "metadata", "annotations", KEEP_ANNOTATION) == "true" else None
        return obj

    def _application(self, written: Object, at: Origin) -> Object:
        document = self._placed(written)
        target = target_of(document, self.context) if self.delivered else None
        if target and target.by_rule:
            return syncing_from(written, target)
        if not may_have_additions(document if self.delivered else {"spec": document.get("spec")}):
            return written
        from undry.compile.resolution import defer, resolve

        if self.defers(document) or any(is_for_our_plugin(source) for _, source in sources_in(document)):
            stock = defer(document, self.context)
        else:
            compiled = resolve(document, self.context)
            stock, self.sensitive = compiled.document, self.sensitive or compiled.shows_secret
            self.app_warnings += [warning.located(at) for warning in compiled.warnings]
        return stock if document is written else with_metadata(stock, namespace=None)

    def _application_set(self, written: Object, at: Origin) -> Object:
        from undry.compile.typed_sets import compile_set

        def finish(application: Object) -> Object:
            return self._application(application, at)

        document = self._placed(written)
        has_rules = self.delivered and bool(self.context.view.config.hydrate.rules)
        has_additions = may_have_additions(document)
        stock, warnings = compile_set(
            Resource(document, at),
            self.context,
            finish if has_rules or has_additions else None,
            has_additions=has_additions,
            is_hydrated=self.is_hydrated,
        )
        self.warnings += warnings
        return written if stock is document else stock if document is written else with_metadata(stock, namespace=None)

    def _placed(self, obj: Object) -> Object:
        if text_at(obj, "metadata", "namespace"):
            return obj
        return with_metadata(obj, namespace=self.namespace or self.context.catalog.namespace)


def compile_children(
    objects: Sequence[Object], origins: Sequence[Origin | None], parent: Origin, compiler: Compiler
) -> list[tuple[Object, Origin | None]]:
    """A parent's output. A child that cannot be compiled fails the parent, since leaving it out would delete it."""
    kept = []
    for obj, origin in zip(objects, origins, strict=True):
        try:
            stock = compiler.compile(obj, origin or parent) if obj.get("kind") in _KINDS else obj
        except UndryError as error:
            problem = error.problem
            kind = TemporaryError if error.temporary else InputError
            message = f"cannot compile {identify(obj)}: {problem.message}"
            raise kind(message, at=problem.at or origin, hint=problem.hint) from error
        if stock is not None:
            kept.append((stock, origin))
    return kept


def reads_a_secret(value: object) -> bool:
    if isinstance(value, dict):
        return dig(value, "resourceRef", "kind") == "Secret" or any(map(reads_a_secret, value.values()))
    return isinstance(value, list) and any(map(reads_a_secret, value))
