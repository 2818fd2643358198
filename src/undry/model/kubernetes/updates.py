"""What becomes of a sync that makes an edit which the API server refuses."""

from enum import Enum, auto
from typing import NamedTuple

from undry.model.kubernetes.immutable import RefusedEdit, refused_edits
from undry.model.objects import Object, dig, identify
from undry.model.resources.sync_options import apply_mode, hook_phases, sync_option

_BINDINGS = ("RoleBinding", "ClusterRoleBinding")
# Argo CD replaces these by an update, lest their contents go with them.
_NEVER_REPLACED = ("CustomResourceDefinition", "Namespace")


class Fate(Enum):
    FAILS = auto()
    # With Force=true.
    FORCED = auto()
    # Argo CD runs `kubectl auth reconcile`, which makes a binding anew.
    RECONCILED = auto()


class Update(NamedTuple):
    edits: list[RefusedEdit]
    fate: Fate


def judge_update(old: Object, new: Object, application: Object | None) -> Update:
    """`application` is the app as it will be, where that is known."""
    found, mode = identify(new), apply_mode(new, application, old)
    if _is_made_anew(new):
        return Update([], Fate.FAILS)
    edits = refused_edits(old, new, is_replaced=mode.replace and not mode.force)
    if mode.allows_partial:
        # What a patch leaves out stays as it is.
        edits = [edit for edit in edits if dig(new, *edit.path) is not None]
    if is_recreated(old, new, application):
        return Update(edits, Fate.FORCED)
    if found.kind in _BINDINGS and mode.is_client_side:
        return Update(edits, Fate.RECONCILED)
    doubt = ""
    if found.kind in _BINDINGS and mode.server_side:
        doubt = "this release of Argo CD recreates bindings under server-side apply too"
    elif _keeps_live_fields(new, application):
        doubt = "ignoreDifferences covers it"
    return Update([edit._replace(unless=edit.unless or doubt) for edit in edits], Fate.FAILS)


def is_recreated(old: Object, new: Object, application: Object | None) -> bool:
    """Whether Argo CD deletes the object and creates it again, rather than fail."""
    mode = apply_mode(new, application, old)
    is_forced = mode.force and not mode.server_side and not (mode.replace and new.get("kind") in _NEVER_REPLACED)
    return is_forced or _is_made_anew(new)


def _is_made_anew(obj: Object) -> bool:
    """For each sync."""
    return not identify(obj).name or hook_phases(obj) is not None


def _keeps_live_fields(obj: Object, application: Object | None) -> bool:
    entries, found = dig(application, "spec", "ignoreDifferences"), identify(obj)
    return sync_option("RespectIgnoreDifferences", {}, application) == "true" and any(
        dig(entry, "kind") in (found.kind, "*") and dig(entry, "name") in (None, "", found.name)
        for entry in (entries if isinstance(entries, list) else ())
    )
