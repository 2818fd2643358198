"""`eol=crlf` in `.gitattributes`. Argo CD's tools read a checkout, where git has converted such files."""

import os
import re
from typing import NamedTuple

from undry.golang.glob import GlobError, doublestar_match
from undry.sources.tree import Entry, Tree, file_entry

_SETTINGS = {
    "text": ("text", "on"),
    "text=auto": ("text", "auto"),
    "-text": ("text", "off"),
    "binary": ("text", "off"),
    "!text": ("text", ""),
    "eol=crlf": ("eol", "crlf"),
    "eol=lf": ("eol", ""),
    "-eol": ("eol", ""),
    "!eol": ("eol", ""),
}


class Rule(NamedTuple):
    folder: str
    pattern: str
    attribute: str
    value: str

    def matches(self, path: str) -> bool:
        relative = path[len(self.folder) :].lstrip("/") if "/" in self.pattern else path.rpartition("/")[2]
        try:
            # Braces mean nothing to git.
            return doublestar_match(re.sub(r"[{}]", r"\\\g<0>", self.pattern.removeprefix("/")), relative)
        except GlobError:
            return False


class LineEnds:
    def __init__(self) -> None:
        self._rules: dict[tuple[Tree, str], tuple[Rule, ...]] = {}

    def rules_above(self, tree: Tree, path: str) -> tuple[Rule, ...]:
        """From the folders that hold `path`. Later ones win."""
        if not path:
            return ()
        folder = path.rpartition("/")[0]
        if (tree, folder) not in self._rules:
            file = tree.children(folder).get(".gitattributes")
            own = _parse(folder, file.read()) if file and file.is_file else ()
            self._rules[tree, folder] = self.rules_above(tree, folder) + own
        return self._rules[tree, folder]

    def checked_out(self, tree: Tree, path: str, entry: Entry) -> Entry:
        """The file as a checkout on Linux has it."""
        rules = self.rules_above(tree, path)
        if not entry.is_file or not any(rule.value == "crlf" for rule in rules):
            return entry
        attributes = {rule.attribute: rule.value for rule in rules if rule.matches(path)}
        text = attributes.get("text") or "on"
        if not attributes.get("eol") or text == "off":
            return entry
        converted = file_entry(f"{entry.id}:crlf-{text}", lambda: _with_crlf(entry.read(), guess=text == "auto"))
        return converted._replace(mode=entry.mode)


def _parse(folder: str, text: bytes) -> tuple[Rule, ...]:
    lines = (os.fsdecode(line).split() for line in text.splitlines())
    return tuple(
        Rule(folder, words[0], *_SETTINGS[word])
        for words in lines
        for word in words[1:]
        if word in _SETTINGS and not words[0].startswith(("#", "!", "[attr]"))
    )


def _with_crlf(content: bytes, *, guess: bool) -> bytes:
    if guess and (b"\r" in content or b"\0" in content):
        return content
    return re.sub(rb"(?<!\r)\n", b"\r\n", content)
