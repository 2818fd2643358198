"""Argo CD fetches what a Git LFS pointer stands for. We have only the pointer, which must never pass for the file."""

from collections.abc import Sequence

from undry.model.problems import InputError
from undry.render.plan import Request
from undry.render.sandbox.closure import Closure
from undry.sources.git.lfs import is_pointer
from undry.sources.tree import read_all

_READ_BY_HELM = (".yaml", ".yml", ".json", ".tpl", ".tgz", ".lock")


def refuse_pointers(request: Request, kind: str, inputs: Sequence[Closure]) -> None:
    files = [file for closure in inputs for file in closure.files()]
    texts = {entry.id: text for entry, text in read_all(entry for _, entry in files)}
    pointers = [path for path, entry in files if is_pointer(texts[entry.id])]
    # A chart's folder may hold a logo, say, which only a template that uses `.Files` can read.
    if kind == "helm" and not any(b"Files" in texts[entry.id] for path, entry in files if "templates/" in path):
        pointers = [path for path in pointers if not path or path.endswith(_READ_BY_HELM) or "templates/" in path]
    if pointers:
        message = f"{pointers[0] or 'a values file'} is in Git LFS, and undry has only its pointer"
        hint = "keep the file in git itself: remove it from .gitattributes, and run `git add --renormalize .`"
        raise InputError(message, at=request.origin(pointers[0]) if pointers[0] else None, hint=hint)
