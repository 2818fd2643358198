"""One finding that many apps share, such as a typo in their chart, is shown once."""

from collections.abc import Iterable

from msgspec.structs import replace

from undry.check.findings import RENDER_FAILED, Finding
from undry.model.text import plural

_APPS_NAMED = 10


def grouped(findings: Iterable[Finding]) -> list[tuple[Finding, list[str]]]:
    """Each finding with its apps. The first of those that are alike stands for the rest."""
    alike: dict[Finding, list[Finding]] = {}
    for it in findings:
        key = replace(it, app=None, resource=it.resource and it.resource.partition(" ")[0])
        # A failure's place is only where its app is defined.
        alike.setdefault(replace(key, file=None, line=None) if it.rule == RENDER_FAILED.name else key, []).append(it)
    shown: list[tuple[Finding, list[str]]] = []
    for group in alike.values():
        apps = list(dict.fromkeys(it.app for it in group if it.app))
        if len(apps) < 2 or any(it.app is None for it in group):
            shown += [(it, [it.app] if it.app else []) for it in group]
        else:
            others = len({it.resource for it in group}) - 1
            resource = f"{group[0].resource} and {others} like it" if others else group[0].resource
            shown.append((replace(group[0], resource=resource), apps))
    return shown


def named(apps: list[str]) -> str:
    if len(apps) < 2:
        return "".join(apps)
    more = len(apps) - _APPS_NAMED
    return f"{plural(len(apps), 'app')}: {', '.join(apps[:_APPS_NAMED])}" + (f" and {more} more" if more > 0 else "")
