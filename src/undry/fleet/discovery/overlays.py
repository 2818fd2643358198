"""Whether a kustomization passes an Application on as it is, judged without building it."""

import re
from collections.abc import Callable

from undry.model.objects import Object, text_at
from undry.model.resources.application import DEFAULT_NAMESPACE
from undry.render.kustomize.kustomization import Kustomization, is_inline

_NEUTRAL_FIELDS = {"apiversion", "kind", "metadata", "resources", "bases", "configmapgenerator", "secretgenerator"}
_NEUTRAL_FIELDS |= {"generatoroptions", "images", "sortoptions", "helmcharts", "helmglobals"}
_JUDGED_FIELDS = {"namespace", "patches", "patchesjson6902", "patchesstrategicmerge"}


def may_change(kustomization: Kustomization, definition: Object, read: Callable[[str], bytes | None]) -> bool:
    """`read` takes a path from the kustomization's folder. In doubt, the answer is yes."""
    if kustomization.fields.keys() - _NEUTRAL_FIELDS - _JUDGED_FIELDS:
        return True
    own_namespace = text_at(definition, "metadata", "namespace") or DEFAULT_NAMESPACE
    if kustomization.fields.get("namespace") not in (None, "", own_namespace):
        return True

    def names_one(patch: str) -> bool:
        text = patch.encode() if is_inline(patch) else read(patch)
        return text is None or b"Application" in text.replace(b"\0", b"")

    for patch in kustomization.maps("patches", "patchesjson6902"):
        kind = text_at(patch, "target", "kind")
        if not patch.get("target"):
            if names_one(text_at(patch, "patch") or text_at(patch, "path")):
                return True
        # A target's kind is a regular expression.
        elif not re.fullmatch(r"\w+", kind) or kind == definition.get("kind"):
            return True
    return any(map(names_one, kustomization.strings("patchesstrategicmerge")))
