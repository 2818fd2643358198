"""What the rules of one check work with, and where they report."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

import msgspec

from undry.check.affected import select
from undry.check.checked_app import CheckedApp, Entry, cluster_key
from undry.check.files import JudgingFiles, Location
from undry.check.findings import Claim, Finding, Rule, Severity, Switches
from undry.check.outputs import Outputs
from undry.check.places import Places
from undry.check.report import Failure
from undry.check.schemas.library import Library, minor_of
from undry.check.schemas.supplied import Supplied
from undry.fleet.app import App
from undry.model.config.check import CheckConfig
from undry.model.problems import InputError, Origin, Problem, UndryError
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
        self.outputs, self._base, self.request = head, base, request
        self.fleet, self.services = head.fleet, head.fleet.services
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
            Switches(self.fleet.view.config.check, rules)
        self.files = JudgingFiles(judge, is_base=base is not None)
        self.places = Places(self.fleet.view, self.fleet.engine)
        locations: list[Location] = [*self.config.schemas, *request.schemas]
        supplied = Supplied(file for path in locations for file in self.files.read(path))
        self.library = Library(self.services, supplied, head.find_crd)
        self._selection = select(head, base)
        # Those that failed to render have no entries.
        self.checked_apps = self._checked_apps(head, self._selection.apps, "it is checked")
        self.findings: list[Finding] = []
        # Finding a line is slow and most claims have no rival, so their findings are made only when needed.
        self._claims: list[tuple[Claim, Callable[[], tuple[Finding, bool]] | None]] = []
        # Warnings of the renderer that a rule has taken over.
        self.covered_warnings: set[str] = set()
        self.errors: list[Failure] = []
        self.without_schema: Counter[str] = Counter()
        self.ignored: set[Finding] = set()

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
            self.findings.append(finding)
        return not is_ignored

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
        return self._earlier.get(str(checked.app.id))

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

    @cached_property
    def _earlier(self) -> dict[str, CheckedApp]:
        if not self._base:
            return {}
        by_id = self._base.fleet.by_id
        apps = [by_id[checked.app.id] for checked in self.checked_apps if checked.app.id in by_id]
        return {str(it.app.id): it for it in self._checked_apps(self._base, apps, "to tell which claims are new")}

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
