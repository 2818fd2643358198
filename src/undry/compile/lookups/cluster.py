"""One app's reads of its destination cluster: whether they are allowed, and from the lock or from where else."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import UNSET

from undry.compile.lookups.field_paths import decoded_secret, select
from undry.golang.jsonpath.parser import JsonPathError, parse
from undry.golang.yaml.reader import YamlError, load
from undry.model.lock import LOCK_FILE, PinId
from undry.model.objects import Object, ResourceId
from undry.model.problems import InputError, MissingInputError, Problem, TemporaryError, UndryError
from undry.model.resources.additions import DynamicParameter, ResourceRef
from undry.model.resources.application import Application, Destination
from undry.model.resources.kinds import is_cluster_scoped
from undry.model.resources.project import Project, parse_project
from undry.model.typed import FieldError, FieldPath
from undry.sources.context import InstanceContext
from undry.sources.kube.readers import Reader

VALUES = "values"


class Found(NamedTuple):
    value: Any
    secret: bool = False


class Lookups:
    def __init__(self, application: Application, context: InstanceContext) -> None:
        self.application, self.context = application, context
        self.sensitive = False
        self.pins: set[PinId] = set()
        self.warnings: list[Problem] = []
        self._destination = application.spec.destination

    @cached_property
    def project(self) -> Project | None:
        found = self.context.catalog.find("AppProject", "", self.application.project)
        return parse_project(found.value, found.origin) if found else None

    def value_of(self, parameter: DynamicParameter, place: FieldPath) -> Found:
        ref = parameter.resource_ref
        if ref is None and parameter.value is not UNSET:
            return Found(parameter.value)
        if ref is None or parameter.value not in (UNSET, ""):
            raise FieldError(f"{parameter.name!r} needs either resourceRef or value", place, hint="give it one of them")
        default = parameter.default if ref.default is UNSET else ref.default
        try:
            return self._look_up(ref, default)
        except UndryError as error:
            problem = error.problem
            message = f"cannot look up {parameter.name!r}: {f'{problem.at}: ' if problem.at else ''}{problem.message}"
            if error.temporary:
                raise TemporaryError(message, hint=problem.hint or "try again when it is back") from error
            raise FieldError(message, (*place, "resourceRef"), hint=problem.hint) from error

    def _look_up(self, ref: ResourceRef, default: Any) -> Found:
        _require_well_formed(ref)
        if not (self._destination.name or self._destination.server):
            raise InputError("the Application names no cluster", hint="set destination.name or destination.server")
        resource = self._permitted(ref)
        secret = _is_secret(ref) and bool(ref.path)
        answer = self._secret_answer(resource, ref.path) if secret else self._answer(resource, ref.path)
        if "value" in answer:
            return self._found(answer["value"], ref, secret)
        if default is not UNSET:
            return Found(default)
        what = "does not exist" if answer["absent"] == "resource" else f"has no {ref.path}"
        pinned = self._pin(resource, ref.path) in self.context.view.pins.lock
        hint = "run `undry lock --update --live` if it does now" if pinned else "correct the resourceRef"
        raise MissingInputError(f"{resource} {what} on {self._cluster}", hint=f"{hint}, or give it a default")

    def _found(self, value: Any, ref: ResourceRef, secret: bool) -> Found:
        services = self.context.services
        if secret:
            self.sensitive = True
            services.secrets.add(value)
        if ref.parse and isinstance(value, str):
            try:
                value = load(value, services.yaml_limits)
            except YamlError:
                raise InputError(f"{ref.path} holds no YAML or JSON", hint="remove `parse`") from None
            if secret:
                services.secrets.add(value)
        return Found(value, secret)

    def _permitted(self, ref: ResourceRef) -> ResourceId:
        """The resource, whose namespace is empty if it has none. Nobody is asked about what no allowlist names."""
        whole = ResourceId(ref.group, ref.kind, "", ref.name)
        inside = whole._replace(namespace=ref.namespace or self._destination.namespace or "default")
        if is_cluster_scoped(ref.group, ref.kind):
            candidates = [whole]
        else:
            candidates = [inside] if "." not in ref.group else [inside, whole]
        allowed = [candidate for candidate in candidates if self._permits(candidate)]
        resource = self._by_scope(inside, whole, ref.path, allowed[0]) if allowed and candidates[1:] else candidates[0]
        if resource not in allowed:
            raise self._denial(resource)
        return resource

    def _by_scope(self, inside: ResourceId, whole: ResourceId, path: str, if_unknown: ResourceId) -> ResourceId:
        pins = self.context.view.pins
        pinned = next((it for it in (whole, inside) if self._pin(it, path) in pins.lock), None)
        if pinned and not pins.is_stale(self._pin(pinned, path)):
            return pinned
        try:
            reader = self.reader(self._destination)
            namespaced = reader.is_namespaced(whole.group, whole.kind) if reader else None
        except UndryError:
            # The read itself will fail in the same way, and keep the pin.
            namespaced = None
        return (pinned or if_unknown) if namespaced is None else inside if namespaced else whole

    def require_permitted(self, resource: ResourceId) -> None:
        if not self._permits(resource):
            raise self._denial(resource)

    def _permits(self, resource: ResourceId) -> bool:
        return self.project.permits_read(*resource) if self.project else not _is_secret(resource)

    def _denial(self, resource: ResourceId) -> InputError:
        group, kind, namespace, name = resource
        fields = {"group": f'"{group}"', "kind": kind, "namespace": namespace, "name": name}
        entry = ", ".join(f"{field}: {text}" for field, text in fields.items() if text)
        hint = f"add {{{entry}}} to its {'namespace' if namespace else 'cluster'}ReadOnlyAllowlist"
        project = f"AppProject {self.application.project!r}"
        if not self.project:
            return InputError(f"{resource} needs an allowlist entry, and {project} was not found", hint=hint)
        return InputError(f"{project} does not allow reading {resource}", hint=hint)

    def _answer(self, resource: ResourceId, path: str) -> Object:
        pin = self._pin(resource, path)
        shown = f"{resource} {path}".rstrip()
        answer: Object = self.pinned(pin, self._destination, shown, lambda reader: _ask(reader, resource, path))
        return answer

    def _secret_answer(self, resource: ResourceId, path: str) -> Object:
        hint = "a Secret's value is never pinned: run without --locked"
        self.context.view.pins.require_unlocked(str(resource), hint)
        if not (reader := self.reader(self._destination)):
            raise self._nobody_to_ask(f"{resource} is never written to {LOCK_FILE}", pinnable=False)
        return _ask(reader, resource, path)

    def pinned(self, pin: PinId, destination: Destination, what: str, ask: Callable[[Reader], Any]) -> Any:
        """A pin, or else what `ask` finds on a cluster."""
        pins = self.context.view.pins
        self.pins.add(pin)
        if not self._may_ask(destination):
            if (value := pins.recall(*pin)) is None:
                raise self._nobody_to_ask(f"{what} of {self._label(destination)} is not in {LOCK_FILE}")
            return value

        def fetch() -> Any:
            if not (reader := self.reader(destination)):
                raise self._nobody_to_ask(f"{self._label(destination)} cannot be read")
            return ask(reader)

        return pins.resolve(*pin, fetch)

    def reader(self, destination: Destination) -> Reader | None:
        clusters = self.context.services.clusters
        if files := clusters.files(destination, self.context):
            return files
        if not self._may_ask(destination):
            return None
        if clusters.reader_for_app:
            return clusters.reader_for_app(self.application, self.context)
        return clusters.live(destination, self.context)

    def _may_ask(self, destination: Destination) -> bool:
        clusters = self.context.services.clusters
        if clusters.files(destination, self.context):
            return True
        if clusters.reader_for_app:
            return destination is self._destination and bool(self.project and self.project.spec.allow_live_parameters)
        return self.context.services.options.live

    def _nobody_to_ask(self, message: str, *, pinnable: bool = True) -> MissingInputError:
        ways = "pass --live to read the cluster, or --resources PATH with files that stand for it"
        if self.context.services.clusters.reader_for_app:
            ways = f"set allowLiveParameters in AppProject {self.application.project!r}"
        return MissingInputError(message, hint=f"pin it with `undry lock --live`; or {ways}" if pinnable else ways)

    def _pin(self, resource: ResourceId, path: str) -> PinId:
        group, kind, namespace, name = resource
        words = [self.context.cluster_label(self._destination), f"{kind}.{group}" if group else kind]
        return PinId(VALUES, " ".join([*words, f"{namespace}/{name}" if namespace else name, path]).rstrip())

    @property
    def _cluster(self) -> str:
        return self._label(self._destination)

    def _label(self, destination: Destination) -> str:
        return f"cluster {self.context.cluster_label(destination)!r}"


class DryRunLookups(Lookups):
    """Checks each reference, and reads nothing."""

    def _look_up(self, ref: ResourceRef, default: Any) -> Found:
        _require_well_formed(ref)
        return Found(0)


def _is_secret(resource: ResourceRef | ResourceId) -> bool:
    return (resource.group, resource.kind) == ("", "Secret")


def _require_well_formed(ref: ResourceRef) -> None:
    """The words of a pin's key must not run into one another."""
    if not (ref.kind.isascii() and ref.kind.isalnum() and ref.kind[0].isupper()):
        raise InputError(f"{ref.kind!r} is not a kind", hint="write it like ConfigMap, and give its group in `group`")
    if "/" in ref.group or ref.group in ("v1", "core"):
        raise InputError(f"{ref.group!r} is not a group", hint='leave the version out; the core group is ""')
    for text in (ref.group or "-", ref.namespace or "-", ref.name):
        if "/" in text or text.split() != [text]:
            raise InputError(f"{text!r} cannot be a name in Kubernetes", hint="correct the resourceRef")
    try:
        parse(ref.path or ".")
    except JsonPathError as error:
        raise _bad_path(ref.path, error) from None


def _ask(reader: Reader, resource: ResourceId, path: str) -> Object:
    obj = reader.get(resource)
    if not path:
        return {"value": obj is not None}
    if obj is None:
        return {"absent": "resource"}
    try:
        value = select(path, decoded_secret(obj) if _is_secret(resource) else obj)
    except JsonPathError as error:
        raise _bad_path(path, error) from None
    return {"absent": "field"} if value is None else {"value": value}


def _bad_path(path: str, error: JsonPathError) -> InputError:
    return InputError(f"path {path!r}: {error}", hint=r"use kubectl's JSONPath, such as .data.host or .data.ca\.crt")
