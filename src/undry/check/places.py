"""From a field of an app or of a rendered object back to its DRY file and line."""

import re
from collections.abc import Iterator
from typing import Any

from undry.check.checked_app import Entry
from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.golang.yaml.reader import Document, YamlError, iter_documents, line_of
from undry.model.objects import text_at
from undry.model.problems import Origin, UndryError
from undry.model.typed import FieldPath
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES
from undry.sources.memo import Memo
from undry.sources.repo_view import RepoView
from undry.sources.tree import Entry as File

_ABSENT = object()


class Places:
    def __init__(self, view: RepoView, engine: Engine) -> None:
        self._engine = engine
        self._view = view
        self._texts: Memo[bytes] = Memo()
        self._documents: Memo[list[Document]] = Memo()

    def of_app(self, app: App, path: FieldPath) -> Origin:
        return self._refined(app.origin, ("spec", "template", *path) if app.application_set and path else path)

    def of_definition(self, origin: Origin, path: FieldPath) -> Origin:
        return self._refined(origin, path)

    def of_object(self, app: App, entry: Entry, path: FieldPath) -> Origin:
        """An object from another repository has no file here, so its Application stands for it."""
        origin = entry.origin
        if origin is None:
            return app.origin
        if not origin.line and origin.file.rpartition("/")[2] in KUSTOMIZATION_FILES:
            origin = self._in_kustomization(app, entry, path) or origin
        return self._refined(origin, path)

    def of_text(self, file: str, pattern: bytes, *, first: bool = False) -> Origin:
        """The line where the one match ends, or with `first` where the first of several does."""
        text = self._text(file)
        matches = list(re.finditer(pattern, text, re.MULTILINE))
        is_clear = len(matches) == 1 or (first and matches)
        return Origin(file, text.count(b"\n", 0, matches[0].end()) + 1 if is_clear else 0)

    def _refined(self, origin: Origin, path: FieldPath) -> Origin:
        if not path or not (text := self._text(origin.file)):
            return origin
        if origin.line:
            return Origin(origin.file, line_of(text, path, document_line=origin.line))
        if origin.file.rpartition("/")[2] in ("Chart.yaml", *KUSTOMIZATION_FILES):
            return origin
        # A template is no YAML yet, so we can only look for the key.
        key = next(step for step in reversed(path) if isinstance(step, str))
        return self.of_text(origin.file, rb"^[ -]*[\"']?%b[\"']?:" % re.escape(key.encode(errors="replace")))

    def _in_kustomization(self, app: App, entry: Entry, path: FieldPath) -> Origin | None:
        """The resource or patch that gives the field its value. Names may have gained a prefix or suffix since."""
        candidates = [
            (name, Origin(file, document.line), document.value)
            for file, document in self._kustomize_documents(app)
            if text_at(document.value, "kind") == entry.id.kind
            and (name := text_at(document.value, "metadata", "name"))
            and name in entry.id.name
        ]
        longest = max((len(name) for name, _, _ in candidates), default=0)
        # For a missing field the first will do, which is the resource: patches are read later.
        wanted = _at(entry.value, path) if path else _ABSENT
        matching = (
            origin
            for name, origin, value in candidates
            if len(name) == longest and (wanted is _ABSENT or _at(value, path) == wanted)
        )
        return next(matching, None)

    def _kustomize_documents(self, app: App) -> Iterator[tuple[str, Document]]:
        for closure in (closure for source in self._engine.plan(app).sources for closure in source.plan.inputs):
            for path, file in closure.entries.items() if closure.tree is self._view.tree else ():
                if file.is_file and path.endswith((".yaml", ".yml", ".json")):
                    yield from ((path, document) for document in self._parsed(file))

    def _parsed(self, file: File) -> list[Document]:
        def parse() -> list[Document]:
            try:
                return list(iter_documents(file.read(), self._view.services.yaml_limits))
            except YamlError:
                return []

        return self._documents.get(file.id, parse)

    def _text(self, file: str) -> bytes:
        def read() -> bytes:
            try:
                return self._view.tree.read(file) or b""
            except UndryError:
                return b""

        return self._texts.get(file, read)


def _at(value: Any, path: FieldPath) -> Any:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return _ABSENT
    return value
