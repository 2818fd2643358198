"""Edits to what judges a change: projects, Argo CD's settings, and what a set may do to its apps."""

from collections.abc import Iterator

from undry.diff.pairing import Pair
from undry.diff.report import Risk
from undry.diff.risks.application import spec_edits
from undry.model.fields import changed_fields, format_path
from undry.model.objects import dig

_SETTINGS = {"argocd-cm", "argocd-rbac-cm", "argocd-cmd-params-cm", "argocd-secret"}
_SHOWN_FIELDS = 4


def edited_rules(pair: Pair) -> Iterator[Risk]:
    is_connection = pair.id.kind == "Secret" and any(
        dig(side, "metadata", "labels", "argocd.argoproj.io/secret-type") for side in (pair.old, pair.new)
    )
    if pair.id.kind == "ApplicationSet" and pair.old and pair.new:
        if edits := spec_edits(pair.old, pair.new, "syncPolicy"):
            yield Risk("sync-policy-changed", "medium", f"the sync policy changes: {edits}", pair.label)
        return
    if (pair.id.group, pair.id.kind) == ("argoproj.io", "AppProject"):
        rule, subject = "project-edited", "a project, which limits what its apps may deploy,"
    elif pair.id.kind in ("ConfigMap", "Secret") and pair.id.name in _SETTINGS:
        rule, subject = "settings-edited", "a part of Argo CD's settings"
    elif is_connection:
        rule, subject = "settings-edited", "one of Argo CD's clusters or repositories"
    else:
        return
    if pair.old is None or pair.new is None:
        yield Risk(rule, "medium", f"{subject} is {'added' if pair.new else 'removed'}", pair.label)
        return
    paths = [path for path, _, _ in changed_fields(pair.old, pair.new)]
    # Labels choose the clusters that generators see. On the rest they decide nothing.
    paths = [path for path in paths if path[0] != "metadata" or is_connection]
    if fields := list(dict.fromkeys(format_path(path[:2]) for path in paths)):
        listed = ", ".join(fields[:_SHOWN_FIELDS]) + (" and more" if len(fields) > _SHOWN_FIELDS else "")
        yield Risk(rule, "high", f"{subject} is edited: {listed}", pair.label)
