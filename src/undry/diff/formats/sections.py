"""The changes of a report in sections, so that what is the same in many apps appears once."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from undry.diff.outline import Outline
from undry.diff.report import AppChange, Report, ResourceChange
from undry.model.text import plural

# Where the hunks of all sections take more lines than this, each changed field gets one line instead.
_HUNK_LINES = 40


@dataclass(eq=False)
class SharedChange:
    """One change, in each app and resource that has it. It is shown as it is in the first."""

    members: list[tuple[str, ResourceChange]]
    body: str = ""

    @property
    def heading(self) -> str:
        first = self.members[0][1]
        return f"{first.label} ({first.change})".replace("\n", " ")

    @property
    def twins(self) -> list[str]:
        """The other resources, where the list of apps does not make clear which are meant."""
        (first_app, first), *others = self.members
        unclear = [(app, change) for app, change in others if _is_news(first_app, first, app, change)]
        return [change.label if app == first_app else f"{change.label} in {app}" for app, change in unclear]


@dataclass(eq=False)
class Section:
    """Changes that all of `apps` share. No apps means shared configuration."""

    apps: list[str]
    changes: list[SharedChange] = field(default_factory=list)

    @property
    def size(self) -> str:
        return plural(sum(app == it.members[0][0] for it in self.changes for app, _ in it.members), "resource")


def sections_of(outline: Outline) -> list[Section]:
    """A resource in which everything is folded is in none."""
    alike: dict[Hashable, SharedChange] = {}
    repeated = repeated_applications(outline.report)
    for name, app in outline.apps.items():
        for change in changes_of(app):
            if not (change is app.application and app.identity in repeated) and _is_shown(change, outline.full):
                alike.setdefault(signature(change, app.name, outline.full), SharedChange([])).members.append(
                    (name, change)
                )
    by_apps: dict[tuple[str, ...], Section] = {}
    # A chart may have dozens of CRDs, and what runs matters more.
    for shared in sorted(alike.values(), key=lambda it: it.members[0][1].kind == "CustomResourceDefinition"):
        apps = tuple(dict.fromkeys(app for app, _ in shared.members))
        by_apps.setdefault(apps, Section(list(apps))).changes.append(shared)
    configuration = [SharedChange([("", it)]) for it in outline.report.configuration if _is_shown(it, outline.full)]
    sections = [Section([], configuration)] if configuration else []
    sections += sorted(by_apps.values(), key=lambda section: -len(section.apps))

    shown = [(shared, shared.members[0][1]) for section in sections for shared in section.changes]
    is_long = (
        sum(change.brief_diff.count("\n") for _, change in shown if change.brief and change.brief.compact) > _HUNK_LINES
    )
    for shared, change in shown:
        shared.body = change.diff if outline.full else _body(change, is_long)
    return sections


def changes_of(app: AppChange) -> Iterator[ResourceChange]:
    if app.application:
        yield app.application
    yield from app.resources


def repeated_applications(report: Report) -> set[tuple[str, str, str]]:
    """The apps whose own Application is among the changed resources of a parent."""
    of_parents = {
        (app.instance, change.name, change.change)
        for app in report.apps
        for change in app.resources
        if (change.group, change.kind) == ("argoproj.io", "Application")
    }
    return {
        app.identity
        for app in report.apps
        if app.application
        and app.ancestors
        and (app.instance, app.application.name, app.application.change) in of_parents
    }


def signature(change: ResourceChange, app: str, full: bool) -> Hashable:
    """What changed and where, without the context, in which apps differ."""
    # Two summaries can read alike although the changes differ.
    diff = change.diff if full or (change.brief and change.brief.summary) else change.brief_diff or change.diff
    lines = [line for line in diff.split("\n") if not line.startswith(" ")]
    # Containers and volumes are often named after the app.
    lines = [line.replace(f"={app}]", "=]") if line.startswith("@@") else line for line in lines]
    return change.group, change.kind, change.change, "\n".join(lines)


def _is_shown(change: ResourceChange, full: bool) -> bool:
    return full or not change.brief or change.change == "removed" or bool(change.brief_diff or change.brief.summary)


def _body(change: ResourceChange, is_long: bool) -> str:
    if not (brief := change.brief):
        return change.diff
    return "".join(f"{line}\n" for line in brief.summary) + (
        brief.compact if is_long and brief.compact else change.brief_diff
    )


def _is_news(first_app: str, first: ResourceChange, app: str, change: ResourceChange) -> bool:
    first_own, own = (name.rpartition("/")[2] for name in (first_app, app))
    return app == first_app or change.name not in (first.name, first.name.replace(first_own, own))
