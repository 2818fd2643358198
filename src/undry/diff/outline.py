"""A report arranged for reading: what is the same in many apps appears once."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from undry.diff.report import AppChange, ImageChange, Report, ResourceChange, Risk
from undry.model.resources.application import DEFAULT_INSTANCE
from undry.model.text import plural

_Key = TypeVar("_Key", bound=Hashable)


@dataclass
class Section:
    """Changes that all of `apps` share, shown as they are in the first. No apps means shared configuration."""

    apps: list[str]
    changes: list[ResourceChange] = field(default_factory=list)
    # For each change, the other resources that it stands for, as `app: Kind name`.
    twins: list[list[str]] = field(default_factory=list)


class Outline:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.names = app_names(report.apps)
        self.changes = {self.names[app.identity]: app.change for app in report.apps}

    def headline(self) -> str:
        shard = self.report.shard
        return self._counts() + (f" in shard {shard[0]}/{shard[1]}" if shard else "")

    def _counts(self) -> str:
        report = self.report
        counts = Counter(
            "repaired" if app.change == "failed" and not app.is_broken else app.change for app in report.apps
        )
        words = [f"{counts[w]} {w}" for w in ("added", "removed", "modified", "failed", "repaired") if counts[w]]
        resources = sum(len(app.resources) for app in report.apps)
        if report.apps:
            return f"{plural(len(report.apps), 'app')} ({', '.join(words)}), {plural(resources, 'resource')}"
        if report.errors:
            return "The comparison is incomplete"
        return "No app changes" if report.risks or report.configuration else "No changes"

    def failures(self) -> list[tuple[str, list[str]]]:
        """What is broken after the change, by cause."""
        broken = ((app.error or "", self.names[app.identity]) for app in self.report.apps if app.is_broken)
        return [(str(error), []) for error in self.report.errors] + _gather(broken)

    def repairs(self) -> list[tuple[str, list[str]]]:
        """What was broken on the base alone, by cause."""
        apps = (app for app in self.report.apps if app.failed_on == "base")
        repaired = _gather((app.error or "", self.names[app.identity]) for app in apps)
        return [(str(error), []) for error in self.report.base_errors] + repaired

    def risks(self) -> list[tuple[Risk, list[str]]]:
        of_apps = _gather((risk, self.names[app.identity]) for app in self.report.apps for risk in app.risks)
        return sorted([*((risk, []) for risk in self.report.risks), *of_apps], key=lambda r: r[0].severity != "high")

    def images(self) -> list[tuple[ImageChange, list[str]]]:
        return _gather((image, self.names[app.identity]) for app in self.report.apps for image in app.images)

    def hidden(self) -> str:
        """A sentence on what noise rules hid, or nothing."""
        counts: Counter[str] = Counter()
        for app in (*self.report.apps, *self.report.hidden_apps):
            counts.update(app.hidden)
        if not counts:
            return ""
        rules = "; ".join(f"{rule}: {count}" for rule, count in sorted(counts.items()))
        quiet = sum(bool(app.hidden) for app in self.report.hidden_apps)
        unlisted = f" That leaves {plural(quiet, 'app')} with nothing to show." if quiet else ""
        return f"Noise rules hid {plural(counts.total(), 'changed field')} ({rules}).{unlisted}"

    def sections(self) -> list[Section]:
        shown_by_parents = {
            (app.instance, change.name, change.change)
            for app in self.report.apps
            for change in app.resources
            if (change.group, change.kind) == ("argoproj.io", "Application")
        }
        alike: dict[Hashable, list[tuple[str, ResourceChange]]] = {}
        for app in self.report.apps:
            own = app.application
            is_repeated = own is not None and app.ancestors and (app.instance, own.name, own.change) in shown_by_parents
            for change in ([own] if own and not is_repeated else []) + app.resources:
                alike.setdefault(_signature(change, app.name), []).append((self.names[app.identity], change))
        sections: dict[tuple[str, ...], Section] = {}
        for (first_app, first), *others in alike.values():
            apps = tuple(dict.fromkeys([first_app, *(app for app, _ in others)]))
            section = sections.setdefault(apps, Section(list(apps)))
            section.changes.append(first)
            unclear = [(app, change) for app, change in others if _is_news(first_app, first, app, change)]
            section.twins.append([_twin(app, change, first_app) for app, change in unclear])
        configuration = self.report.configuration
        shared = [Section([], configuration, [[] for _ in configuration])] if configuration else []
        return shared + sorted(sections.values(), key=lambda section: -len(section.apps))


def app_names(apps: Iterable[AppChange]) -> dict[tuple[str, str, str], str]:
    """Names with the instance where it has one, and the namespace where two would otherwise be alike."""
    identities = [app.identity for app in apps]
    uses = Counter((instance, name) for instance, _, name in identities)
    names = {}
    for instance, namespace, name in identities:
        parts = ["" if instance == DEFAULT_INSTANCE else instance, namespace if uses[instance, name] > 1 else "", name]
        names[instance, namespace, name] = "/".join(filter(None, parts))
    return names


def describe_image(image: ImageChange) -> str:
    if image.before and image.after:
        return f"{image.before} → {image.after}"
    return f"{image.after} (new)" if image.after else f"{image.before} (gone)"


def _gather(entries: Iterable[tuple[_Key, str]]) -> list[tuple[_Key, list[str]]]:
    groups: dict[_Key, dict[str, None]] = {}
    for key, name in entries:
        groups.setdefault(key, {})[name] = None
    return [(key, list(names)) for key, names in groups.items()]


def _signature(change: ResourceChange, app: str) -> Hashable:
    """What changed and where, without the context, in which apps differ."""
    lines = [line for line in change.diff.split("\n") if not line.startswith(" ")]
    # Containers and volumes are often named after the app.
    lines = [line.replace(f"={app}]", "=]") if line.startswith("@@") else line for line in lines]
    return change.group, change.kind, change.change, "\n".join(lines)


def _is_news(first_app: str, first: ResourceChange, app: str, change: ResourceChange) -> bool:
    """Whether listing the app leaves it unclear which resource is meant."""
    first_own, own = (name.rpartition("/")[2] for name in (first_app, app))
    return app == first_app or change.name not in (first.name, first.name.replace(first_own, own))


def _twin(app: str, change: ResourceChange, first_app: str) -> str:
    return change.label if app == first_app else f"{change.label} in {app}"
