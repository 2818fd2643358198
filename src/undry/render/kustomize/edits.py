"""An Application's Kustomize options, as the edits that Argo CD makes (`util/kustomize/kustomize.go`)."""

import re
from typing import Any

import msgspec

from undry.model.resources.source import Kustomize
from undry.render.plan import Request
from undry.sources.tree import OutsideError, clean

# Arguments of `kustomize`, or {"patches": [...]} for the one edit that rewrites the file.
Edit = list[str] | dict[str, Any]


def edits(request: Request, options: Kustomize) -> list[Edit]:
    substitute = request.substitute
    labels = [f"{name}:{substitute(value)}" for name, value in options.common_labels.items()]
    annotate = substitute if options.common_annotations_envsubst else str
    annotations = [f"{name}:{annotate(value)}" for name, value in options.common_annotations.items()]
    label_switches = {
        "--force": options.force_common_labels,
        "--without-selector": options.label_without_selector,
        "--include-templates": options.label_include_templates,
    }

    def edit(field: str, words: str, values: list[str], switches: dict[str, bool] | None = None) -> list[Edit]:
        for value in values:
            if value.startswith("-"):
                raise request.error(f"{value!r} would be taken for an option", "kustomize", field, hint="correct it")
        chosen = [switch for switch, wanted in (switches or {}).items() if wanted]
        return [["edit", *words.split(), *chosen, *values]] if values else []

    def setting(name: str, value: str) -> list[Edit]:
        return [["edit", "set", name, "--", value]] if value else []

    return [
        *setting("nameprefix", options.name_prefix),
        *setting("namesuffix", options.name_suffix),
        *edit("images", "set image", [substitute(image) for image in options.images]),
        *edit("replicas", "set replicas", _replicas(request, options)),
        *edit("commonLabels", "add label", labels, label_switches),
        *edit("commonAnnotations", "add annotation", annotations, {"--force": options.force_common_annotations}),
        *setting("namespace", options.namespace),
        *([{"patches": patches(options)}] if options.patches else []),
        *edit("components", "add component", components(request, options)),
    ]


def patches(options: Kustomize) -> list[Any]:
    return [msgspec.to_builtins(patch) for patch in options.patches]


def components(request: Request, options: Kustomize) -> list[str]:
    def exists(component: str) -> bool:
        try:
            return request.snapshot.tree.resolve(clean(component, request.folder))[1] is not None
        except OutsideError:
            return False

    found = [
        component for component in options.components if not options.ignore_missing_components or exists(component)
    ]
    if options.components and not found and not request.context.rules.components_may_all_be_missing:
        message = f"Argo CD {request.context.argocd_version} fails when all components are missing"
        raise request.error(message, "kustomize", "components", hint="add one, or remove the list")
    return found


def _replicas(request: Request, options: Kustomize) -> list[str]:
    for index, replica in enumerate(options.replicas):
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", str(replica.count)):
            message = f"expected integer value for count. Received: {replica.count}"
            raise request.error(message, "kustomize", "replicas", index, hint="use a whole number")
    return [f"{replica.name}={int(replica.count)}" for replica in options.replicas]
