"""What the rules of one check work with, and where they report."""

import copy
import tempfile
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec

from undry.check.affected import Selection, select
from undry.check.checked_app import CheckedApp, CheckedObject, Entry
from undry.check.files import JudgingFiles, Location
from undry.check.findings import Claim, Finding, Rule, Severity, Switches
from undry.check.novelty import identity_of
from undry.check.objects import Definitions, app_objects, definition_objects, loose_definitions
from undry.check.places import Places
from undry.check.report import Failure
from undry.check.schemas.builtin import BuiltInSchemas
from undry.check.schemas.library import Library, minor_of
from undry.check.schemas.supplied import Supplied
from undry.fleet.app import App
from undry.fleet.outputs import Outputs, cluster_key
from undry.model.config.check import CheckConfig
from undry.model.objects import same_data
from undry.model.problems import InputError, Origin, Problem, UndryError
from undry.model.resources.application import AppId
from undry.model.secrets import masker_for
from undry.model.typed import FieldPath

DEFAULT_KUBE_VERSION = "1.34"


class CheckRequest(msgspec.Struct, frozen=True, kw_only=True):
    """What the caller asks for besides the shared options."""

    schemas: tuple[Path, ...] = ()
    conftest: tuple[Path, ...] = ()
    kyverno: tuple[Path, ...] = ()
    scanners: tuple[tuple[str, ...], ...] = ()
    server_dry_run: bool = False
    # The kubeconfig context of the dry run.
    context: str | None = None


class CheckContext:
    def __init__(self, head: Outputs, base: Outputs | None, request: CheckRequest, rules: dict[str, Rule]) -> None:
        """With `base`, only what differs from it is checked, and by its rules."""
        self.base, self.request, self.services = base, request, head.fleet.services
        self.is_base = False
        judge = (base or head).fleet.view
        self.notes: set[str] = set()
        try:
            self.config = judge.config.check
            self._switches = Switches(self.config, rules)
        except InputError as error:
            if base is None:
                raise
            # Otherwise the change that repairs the file could never pass.
            self.notes.add(f"the base's undry.yaml is not usable ({error.problem.message}), so the defaults applied")
            self.config = CheckConfig()
            self._switches = Switches(self.config, rules)
        if base:
            # A mistake in the new switches shows now, rather than after the merge.
            Switches(head.fleet.view.config.check, rules)
        self.files = JudgingFiles(judge, is_base=base is not None)
        locations: list[Location] = [*self.config.schemas, *request.schemas]
        self._supplied = Supplied(file for path in locations for file in self.files.read(path))
        self._releases = BuiltInSchemas(self.services)
        definitions, known = loose_definitions(head.fleet), loose_definitions(base.fleet) if base else {}
        for key in known.keys() & definitions.keys():
            if same_data(known[key][0].value, definitions[key][0].value):
                del definitions[key]
        self._begin(head, select(head, base), definitions)

    def of_base(self) -> "CheckContext":
        """The same apps in the base revision, to be judged by the same rules."""
        assert self.base
        by_id, known = self.base.fleet.by_id, loose_definitions(self.base.fleet)
        apps = [by_id[app.id] for app in self._selection.apps if app.id in by_id]
        elsewhere = {by_id[app.id] for app in self._selection.elsewhere if app.id in by_id}
        context = copy.copy(self)
        context.base, context.notes, context.is_base = None, set(), True
        definitions = {key: known[key] for key in self._definitions if key in known}
        context._begin(self.base, Selection(apps, elsewhere, {}), definitions)
        return context

    def _begin(self, outputs: Outputs, selection: Selection, definitions: Definitions) -> None:
        self.outputs, self.fleet, self._selection, self._definitions = outputs, outputs.fleet, selection, definitions
        self.places = Places(self.fleet.view, self.fleet.engine)
        self.library = Library(self._releases, self._supplied, outputs.find_crd)
        self._objects: list[CheckedObject] | None = None
        self._earlier: dict[AppId, CheckedApp] | None = None
        self.old_failures = selection.old_failures
        # Those that failed to render have no entries.
        self.checked_apps = self._checked_apps(outputs, selection.apps, "it is checked")
        # Each with what identifies it across revisions.
        self.findings: dict[Finding, Hashable] = {}
        # Finding a line is slow and most claims have no rival, so their findings are made only when needed.
        self._claims: list[tuple[Claim, Callable[[], tuple[Finding, bool]] | None]] = []
        # Warnings of the renderer that a rule has taken over.
        self.covered_warnings: set[str] = set()
        self.errors: list[Failure] = []
        self.without_schema: Counter[str] = Counter()
        self.unchecked_rules: Counter[str] = Counter()
        self.ignored: set[Finding] = set()

    @property
    def objects(self) -> list[CheckedObject]:
        if self._objects is None:
            covered = {app.id for app in (*self._selection.apps, *self._selection.elsewhere)}
            self._objects = [
                *(obj for it in self.checked_apps for obj in app_objects(it, self.kube_minor(it), covered)),
                *definition_objects(self._definitions, minor_of(DEFAULT_KUBE_VERSION)),
            ]
        return self._objects

    def is_on(self, rule: Rule) -> bool:
        return self._switches.is_on(rule)

    def add(
        self,
        rule: Rule,
        checked: CheckedApp | None,
        message: str,
        entry: Entry | None = None,
        path: FieldPath = (),
        hint: str = "",
        *,
        at: Origin | None = None,
        severity: Severity | None = None,
    ) -> bool:
        """Report a finding, unless a switch hides it. `path` is a field of the object, or else of the Application."""
        if not self.is_on(rule):
            return False
        finding, is_ignored = self._finding(rule, checked, message, entry, path, hint, at, severity)
        if is_ignored:
            self.ignored.add(finding)
        else:
            self.findings[finding] = identity_of(finding, message, entry, path)
        return not is_ignored

    def add_on(
        self,
        rule: Rule,
        obj: CheckedObject,
        message: str,
        path: FieldPath = (),
        hint: str = "",
        severity: Severity | None = None,
    ) -> None:
        """As `add`, for a field of an object."""
        at = None
        if obj.is_definition and obj.entry.origin:
            at = self.places.of_definition(obj.entry.origin, ("spec", "template", *path) if obj.is_generated else path)
        self.add(rule, obj.checked, message, obj.entry, path, hint, at=at, severity=severity)

    def claim(self, what: str, rule: Rule, checked: CheckedApp, message: str, entry: Entry, hint: str) -> None:
        """Report a finding if another app, perhaps in another shard, claims the same. Its name ends the message."""
        finding = partial(self._finding, rule, checked, message, entry, (), hint)
        self._claims.append((Claim(what, str(checked.app.id)), finding))

    def witness(self, what: str, checked: CheckedApp) -> None:
        """A claim that counts against others, but is not itself reported."""
        self._claims.append((Claim(what, str(checked.app.id)), None))

    def claims(self) -> list[Claim]:
        """Those that have a rival; in a shard, all."""
        counts = Counter(claim.what for claim, _ in self._claims)
        return [
            Claim(claim.what, claim.app, *finding()) if finding else claim
            for claim, finding in self._claims
            if counts[claim.what] > 1 or self.services.options.shard
        ]

    def add_error(self, problem: Problem) -> None:
        scrubbed = msgspec.structs.replace(problem, message=self.services.secrets.scrub(problem.message))
        self.errors.append(Failure.of(scrubbed))

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """One part that cannot run does not cost the findings of the others."""
        try:
            yield
        except UndryError as error:
            self.add_error(error.problem)

    def before(self, checked: CheckedApp) -> CheckedApp | None:
        """The same app in the base revision, when checking a change."""
        if self._earlier is None and self.base:
            by_id = self.base.fleet.by_id
            apps = [by_id[app.id] for app in self._selection.apps if app.id in by_id]
            self._earlier = {it.app.id: it for it in self._checked_apps(self.base, apps, "to tell what is new")}
        return (self._earlier or {}).get(checked.app.id)

    def neighbours(self, clusters: set[str]) -> list[CheckedApp]:
        """The apps on these clusters that no shard checks."""
        covered = self._selection.elsewhere.union(self._selection.apps)
        others = [app for app in self.fleet.apps if app not in covered and cluster_key(app) in clusters]
        neighbours = self._checked_apps(self.outputs, others, "it may claim the same resource")
        for failed in (neighbour.app.id for neighbour in neighbours if neighbour.output.problem):
            self.notes.add(f"{failed} cannot be rendered, so the resources that it claims are unknown")
        return neighbours

    def kube_minor(self, checked: CheckedApp) -> int:
        sources = (source.request.source for source in checked.plans)
        own = (block.kube_version for source in sources for block in (source.helm, source.kustomize) if block)
        known = (self.services.options.kube_version, checked.cluster.kube_version if checked.cluster else "", *own)
        return minor_of(next(filter(None, known), self.library.saved_version or DEFAULT_KUBE_VERSION))

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.services.scratch))

    def scrub(self, text: str) -> str:
        """For text that could be about any app."""
        objects = (obj for checked in self.checked_apps for obj in checked.output.objects)
        return masker_for(objects, self.services.secrets).scrub(text)

    def _checked_apps(self, outputs: Outputs, apps: list[App], reason: str) -> list[CheckedApp]:
        return [
            CheckedApp(app, output, self.fleet.engine.plan(app).sources, self.library.is_cluster_scoped)
            for app, output in outputs.of(apps, reason)
        ]

    def _finding(
        self,
        rule: Rule,
        checked: CheckedApp | None,
        message: str,
        entry: Entry | None,
        path: FieldPath,
        hint: str,
        at: Origin | None = None,
        severity: Severity | None = None,
    ) -> tuple[Finding, bool]:
        app, scrub = (checked.app, checked.masker.scrub) if checked else (None, self.scrub)
        if app and not at:
            at = self.places.of_object(app, entry, path) if entry else self.places.of_app(app, path)
        finding = Finding(
            rule.name,
            self._switches.severity(rule, severity),
            str(app.id) if app else None,
            scrub(str(entry.id)) if entry else None,
            scrub(message),
            at.file if at else None,
            at.line or None if at else None,
            scrub(hint) or None,
        )
        return finding, self._switches.ignores(rule, app.id if app else None, entry.id if entry else None, message)
