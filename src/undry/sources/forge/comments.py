"""One comment on a pull request, kept up to date."""

import contextlib
import re

from undry.model.problems import InputError, MissingInputError
from undry.sources.forge.finder import Project
from undry.sources.forge.markup import for_forge, hidden_line


class NamedComment:
    """Jobs that use different names keep a comment each."""

    def __init__(self, project: Project, number: int, name: str) -> None:
        if not re.fullmatch(r"[\w.]+(-[\w.]+)*", name):
            raise InputError(f"{name!r} cannot name a comment", hint="use letters, digits, dots and single hyphens")
        self._forge, self._project, self._number = project.forge, project.name, number
        self._forge.require_token("commenting")
        self._marker = hidden_line(self._forge, f"undry diff: {name}")

    @property
    def room(self) -> int:
        """The bytes that a body may have."""
        return self._forge.comment_limit - len(self._marker.encode()) - 2

    def publish(self, body: str) -> str:
        """Returns what was done: `created`, `updated` or `unchanged`."""
        forge, text = self._forge, f"{self._marker}\n\n{for_forge(self._forge, body)}"
        marked = [it for it in forge.comments(self._project, self._number) if it.text.startswith(self._marker)]
        # Anyone can copy the marker, and could rewrite the report afterwards if we put it in their comment.
        if own := marked and forge.own_comments(self._project, marked):
            if own[-1].text.strip() == text.strip():
                return "unchanged"
            # A token that cannot ask who it is may have taken another machine's comment for its own.
            with contextlib.suppress(MissingInputError):
                forge.edit_comment(self._project, self._number, own[-1], text)
                return "updated"
        forge.add_comment(self._project, self._number, text)
        return "created"
