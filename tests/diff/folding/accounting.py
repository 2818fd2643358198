"""Holds a Markdown preview against the objects, knowing nothing of what is folded or why."""

import re

from undry.diff.hunks import diff_objects
from undry.diff.pairing import pair_objects
from undry.model.fields import ABSENT, changed_fields, format_path
from undry.model.secrets import conceal


def counted(markdown):
    """The number of fields that the preview says it folds."""
    sentence = re.search(r"^- Folded in [\d,]+ resources?: (.*?)\. ", markdown, re.MULTILINE)
    return sum(int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", sentence[1])) if sentence else 0


def fields_by_visibility(before, after, markdown, namespace=""):
    """The changed fields of one app that the preview shows, and those that it does not."""
    shown, unseen = [], []
    blocks = re.findall(r"^# (.*)\n((?:[-+!@ ].*\n)*)", markdown, re.MULTILINE)
    for pair in pair_objects(conceal(before), conceal(after), namespace):
        body = "".join(body for heading, body in blocks if re.search(rf"{re.escape(pair.label)}( \(|,|$)", heading))
        for path, old, new in changed_fields(*(ABSENT if side is None else side for side in (pair.old, pair.new))):
            (shown if _shows(body, path, old, new) else unseen).append(f"{pair.label} {format_path(path)}")
    return shown, unseen


def _shows(body, path, old, new):
    # A container that is named after its app is the same place in each.
    name = re.sub(r"\\\[name=[^]]*\\\]", r"\\[name=[^]]*\\]", re.escape(format_path(path)))
    if path and re.search(rf"^[-+!] {name}: (?![\d,]+ lines?\b)", body, re.MULTILINE):
        return True
    if path:
        key = path[-1]
        sides = ({} if it is ABSENT else {key: it} if isinstance(key, str) else {"": [it]} for it in (old, new))
    else:
        sides = (None if it is ABSENT else it for it in (old, new))
    return _changed_lines(diff_objects(*sides, context=0)) <= _changed_lines(body)


def _changed_lines(text):
    lines = {(line[0], line[1:].lstrip(" -")) for line in text.split("\n") if line.startswith(("+", "-"))}
    return {line for line in lines if line[1] != '"":'}
