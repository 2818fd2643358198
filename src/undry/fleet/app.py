"""One app of a Fleet. It is planned and rendered only when someone asks."""

import hashlib
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from undry.compile.additions import Compiler, compile_application, compile_children, reads_a_secret
from undry.compile.blocks.substitution import substituted
from undry.compile.compiled import Compiled
from undry.compile.hydration import Target, target_of
from undry.fleet.execution.renderer import Renderer
from undry.fleet.lines import locate
from undry.model.lock import PinId
from undry.model.objects import Object, Resource, identify, same_data
from undry.model.problems import InputError, Origin, Problem, UndryError
from undry.model.resources.application import AppId, Application, is_application, is_application_set, parse_application
from undry.model.resources.application_lint import likely_mistakes
from undry.render.application import SourcePlan, plan_application
from undry.render.sandbox import mentions
from undry.sources.context import InstanceContext
from undry.sources.timings import AppTiming

if TYPE_CHECKING:
    from undry.appset import Generated

# Python raises these on text that is no Unicode and on absurd nesting, wherever it meets them.
_BAD_INPUT = (UndryError, UnicodeError, RecursionError)


class SetId(NamedTuple):
    namespace: str
    name: str


@dataclass(slots=True)
class Output:
    """An app's objects, or its failure. A failed app has no objects, which must never be taken for an empty app."""

    objects: list[Object] = field(default_factory=list)
    # For each object, the DRY file that it comes from, where known.
    origins: list[Origin | None] = field(default_factory=list)
    problem: Problem | None = None
    warnings: list[Problem] = field(default_factory=list)
    sources: list[SourcePlan] = field(default_factory=list)
    # Whether a looked-up Secret value may be among the objects: the app's own, or one compiled into a child.
    sensitive: bool = False


class App:
    def __init__(self, resource: Resource, context: InstanceContext) -> None:
        """`resource` is the Application as written, with its namespace filled in."""
        self.context, self.written, self.origin = context, resource.value, resource.origin
        self.id = AppId(context.instance.name, *identify(resource.value)[2:])
        self.parent: AppId | None = None
        self.application_set: SetId | None = None
        self.generated: Generated | None = None
        # Whether discovery has looked into its output.
        self.walked = False
        self.compiled = Compiled(resource.value, resource.value)
        self.application = Application()
        self.hydration: Target | None = None
        self._failure: Exception | None = None
        self._defined = False
        self._sources: list[SourcePlan] | None = None
        self._plan_warnings: list[Problem] = []
        self._pins: set[PinId] = set()
        self._key: str | None = None
        try:
            self.compiled = compile_application(resource, context)
            self.application = parse_application(self.compiled.plain)
            self.hydration = target_of(self.written, context, self.application)
            self._defined = True
        except _BAD_INPUT as error:
            self._failure = error

    def __repr__(self) -> str:
        return f"App({self.id})"

    @property
    def document(self) -> Object:
        """The stock Application."""
        return self.compiled.document

    @property
    def sources(self) -> list[SourcePlan]:
        """The plan of each source that renders something. Empty if the app cannot be planned."""
        if self._sources is None:
            try:
                with self.context.view.pins.watching(self._pins):
                    self._sources = (
                        [] if self._failure else plan_application(self.application, self.context, self._plan_warnings)
                    )
            except _BAD_INPUT as error:
                self._sources, self._failure = [], error
        return self._sources

    @property
    def definition_problem(self) -> Problem | None:
        """What is wrong with the Application itself. Asking reads no source."""
        return self._problem(self._failure) if self._failure and not self._defined else None

    @property
    def problem(self) -> Problem | None:
        """Why it fails, as far as planning and discovery have shown. A render may still fail."""
        return self._problem(self._failure) if self.sources is not None and self._failure else None

    @property
    def warnings(self) -> list[Problem]:
        mistakes = [] if not self._defined else likely_mistakes(self.compiled.plain, self.application)
        located = [locate(mistake, self.origin, self.context) for mistake in mistakes]
        others = (*self.compiled.warnings, *self._plan_warnings, *self._unenforced_pins())
        return located + [warning.located(self.origin) for warning in others]

    def _unenforced_pins(self) -> list[Problem]:
        if self.hydration or not self._sources or not self.context.view.pins.lock:
            return []
        from undry.compile.binding import source_pins, unenforced

        reads_capabilities = any(source.mentions & mentions.CAPABILITIES for source in self._sources)
        used = {pin for pin in self._pins if pin.section != "capabilities" or reads_capabilities}
        own = source_pins(self.application, self.context)
        return list(unenforced(used - own if self.compiled.is_bound else used | own, self.context))

    @property
    def tools(self) -> dict[str, str]:
        return {name: version for source in self.sources for name, version in source.plan.tools.items()}

    @property
    def may_vary(self) -> bool:
        """Whether two renders could differ, judging by what its inputs mention."""
        return any(source.may_vary for source in self.sources) or bool(self.generated and self.generated.impure)

    @property
    def may_have_children(self) -> bool:
        """Whether its output could hold something that discovery needs. A failure may hide anything."""
        return any(source.mentions & mentions.DISCOVERY for source in self.sources) or self._failure is not None

    @property
    def key(self) -> str | None:
        """Equal keys mean equal output, unless it `may_vary`. None if it is known to fail."""
        if self._key is None and self.problem is None:
            parts: list[object] = [source.key for source in self.sources]
            parts += self.compiled.substitutions.items()
            if self.may_have_children:
                # What we compile into its children depends on more than its own inputs.
                raw = self.render_as_written("its children are needed")
                compiled = self._finished(raw)
                if compiled.problem:
                    self.fail(compiled.problem)
                elif not same_data(raw.objects, compiled.objects):
                    untouched = set(map(id, raw.objects))
                    parts.append([obj for obj in compiled.objects if id(obj) not in untouched])
            self._key = hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()
        return None if self._failure else self._key

    def fail(self, problem: Problem, *, in_definition: bool = False) -> None:
        self._failure, self._defined = _Reported(problem), self._defined and not in_definition

    def render(self, *, fresh: bool = False, reason: str = "asked for") -> Output:
        """`fresh` trusts no cache and no earlier render. `reason` shows in `--timings`."""
        output = self.render_as_written(reason, fresh=fresh)
        if any(is_application(obj) or is_application_set(obj) for obj in output.objects):
            options = self.context.session.options
            if options.recurse and not self.walked and not self.may_have_children:
                message = "it makes Applications that none of its inputs mention, so discovery passed them over"
                return Output(problem=Problem(message, self.origin, "run with --no-skip"))
        return self._finished(output)

    def render_as_written(self, reason: str, *, fresh: bool = False) -> Output:
        """With child resources not yet compiled."""
        if problem := self.problem:
            return Output(problem=problem, warnings=self.warnings)
        session, start = self.context.session, time.monotonic()
        output, all_reused = Output(warnings=self.warnings, sources=self.sources), True
        keep, sensitive = self.walked or self.may_have_children, self.compiled.sensitive
        try:
            for source in self.sources:
                rendered, reused = session.service(Renderer).render(source, fresh=fresh, keep=keep, sensitive=sensitive)
                texts = self.compiled.substitutions.get(source.request.place)
                output.objects += substituted(rendered.objects, texts) if texts else rendered.objects
                output.origins += rendered.origins
                output.warnings += [warning.located(self.origin) for warning in rendered.warnings]
                all_reused &= reused
        except _BAD_INPUT as error:
            output, all_reused = Output(problem=self._problem(error), warnings=self.warnings), False
        session.timings.apps.append(AppTiming(str(self.id), time.monotonic() - start, reason, all_reused))
        return output

    def _finished(self, output: Output) -> Output:
        namespace = self.application.spec.destination.namespace
        compiler = Compiler(self.context, namespace, delivered=self.hydration is not None)
        if self.compiled.runs_in_plugin:
            compiler.delivered, compiler.defers = True, reads_a_secret
        try:
            kept = compile_children(output.objects, output.origins, self.origin, compiler)
        except _BAD_INPUT as error:
            return Output(problem=self._problem(error), warnings=output.warnings)
        objects, origins = [obj for obj, _ in kept], [origin for _, origin in kept]
        if not compiler.delivered and not same_data(objects, output.objects):
            message = "it renders resources with undry's additions, which Argo CD cannot compile"
            hint = "hydrate this app, or give its source `plugin: {name: undry}`"
            compiler.warnings.append(Problem(message, self.origin, hint))
        sensitive = self.compiled.sensitive or compiler.sensitive
        return Output(objects, origins, output.problem, output.warnings + compiler.warnings, output.sources, sensitive)

    def _problem(self, error: Exception) -> Problem:
        if not isinstance(error, UndryError):
            what = "is nested too deeply" if isinstance(error, RecursionError) else "has a name that is not Unicode"
            error = InputError(f"an input {what}", hint="correct it")
        problem = locate(error, self.origin, self.context)
        return msgspec.structs.replace(problem, message=self.context.session.secrets.scrub(problem.message))


class _Reported(UndryError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem
