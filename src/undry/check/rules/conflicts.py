"""Two definitions of one thing."""

import hashlib
from collections import Counter

from undry.check.checked_app import CheckedApp, Entry
from undry.check.context import CheckContext
from undry.check.findings import Rule
from undry.model.objects import is_secret
from undry.model.secrets import split_hashed_name

DUPLICATE_APP = Rule("duplicate-app", "error", "Two Applications of one Argo CD have the same name.")
SHARED_RESOURCE = Rule("shared-resource", "error", "Two apps on one cluster claim the same resource.")
DUPLICATE_RESOURCE = Rule("duplicate-resource", "warning", "An app renders the same resource twice.")
RULES = (DUPLICATE_APP, SHARED_RESOURCE, DUPLICATE_RESOURCE)


def check(context: CheckContext) -> None:
    _duplicate_apps(context)
    for checked in context.checked_apps:
        counts = Counter(entry.id for entry in checked.entries if entry.id.name)
        for entry in {entry.id: entry for entry in checked.entries if counts[entry.id] > 1}.values():
            message = f"is rendered {counts[entry.id]} times, and Argo CD keeps only the last"
            context.add(DUPLICATE_RESOURCE, checked, message, entry)
    # The head tells for itself which claims are new.
    if context.is_on(SHARED_RESOURCE) and not context.is_base:
        _claim_resources(context)


def _duplicate_apps(context: CheckContext) -> None:
    for checked in context.checked_apps:
        if places := sorted(context.fleet.duplicates.get(checked.app.id, ())):
            message = f"is defined {len(places)} times: at {', '.join(map(str, places))}"
            context.add(DUPLICATE_APP, checked, message, hint="rename or remove all but one", at=places[-1])


def _claim_resources(context: CheckContext) -> None:
    contested: set[str] = set()
    clusters = set()
    for checked in context.checked_apps:
        # A change is not to blame for a claim that it found, and looking for rivals means rendering other apps.
        before = context.before(checked)
        old = _claims(before) if before else {}
        for what, entry in _claims(checked).items():
            if what in old:
                context.witness(what, checked)
            else:
                hint = "keep it in one app, or each sync will undo the other's"
                context.claim(what, SHARED_RESOURCE, checked, "is also claimed by", entry, hint)
                contested.add(what)
                clusters.add(checked.cluster_key)
    for neighbour in context.neighbours(clusters):
        for what in contested.intersection(_claims(neighbour)):
            context.witness(what, neighbour)


def _claims(checked: CheckedApp) -> dict[str, Entry]:
    """Hooks come and go, and Argo CD does not count them as shared either."""
    lasting = (entry for entry in checked.entries if entry.id.name and not entry.is_hook)
    return {_digest(checked.cluster_key, entry): entry for entry in lasting}


def _digest(cluster: str, entry: Entry) -> str:
    """Claims are printed in shards' reports. Kustomize's name for a Secret would let its values be guessed."""
    name = entry.id.name
    if is_secret(entry.value) and (hashed := split_hashed_name(name)):
        # Two characters tell most contents apart, and fit far too many to confirm a guess.
        name = f"{hashed[0]}-{hashed[1][:2]}"
    return hashlib.sha256(ascii((cluster, *entry.id[:3], name)).encode()).hexdigest()[:24]
