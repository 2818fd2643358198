"""Proposing hydration rules: a branch for each environment, as far as the apps tell theirs."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from undry.fleet.app import App

_LABELS = ("env", "environment", "stage")
_BRANCH_WORD = re.compile(r"[A-Za-z0-9][\w-]*", re.ASCII)


def propose_rules(apps: Sequence[App]) -> str:
    """The `hydrate` section of undry.yaml. An app that has a `sourceHydrator` needs no rule."""
    apps = [app for app in apps if not app.application.spec.source_hydrator and not app.definition_problem]
    folder = "{{ .name }}"
    if _repeats([app.id[::2] for app in apps]):
        folder = "{{ .namespace }}/" + folder
    if len({app.id.instance for app in apps}) > 1:
        folder = "{{ .instance }}/" + folder
    rules = []
    for label in _LABELS:
        values = [app.application.metadata.labels.get(label) for app in apps]
        if any(values) and all(_BRANCH_WORD.fullmatch(it) for it in values if it is not None):
            rules.append([f"selector: {{labels: {label}}}", f'branch: "env/{{{{ .labels.{label} }}}}"'])
            apps = [app for app, value in zip(apps, values, strict=True) if not value]
    clusters = {_cluster_name(app) for app in apps}
    if len(clusters) > 1 and all(map(_BRANCH_WORD.fullmatch, clusters)):
        rules.append(['branch: "env/{{ .destination.name }}"'])
    elif apps or not rules:
        rules.append(["branch: hydrated"])
    lines = ["# Where apps are hydrated to. The first rule that selects an app applies.", "hydrate:", "  rules:"]
    for first, *rest in rules:
        lines += [f"    - {first}", *(f"      {line}" for line in (*rest, f"path: {json.dumps(folder)}"))]
    return "\n".join([*lines, "      # To promote by pull request, add a stagingBranch.", ""])


def _repeats(names: Sequence[object]) -> bool:
    return any(count > 1 for count in Counter(names).values())


def _cluster_name(app: App) -> str:
    destination = app.application.spec.destination
    cluster = app.context.catalog.cluster_for(destination)
    return destination.name or (cluster.name if cluster else "")
