"""Rewriting a chart's templates to learn whether its output can vary.

A guarded chart fails as soon as a varying function runs, and is otherwise the same chart. So a render of it that
succeeds is the real one, and is proved repeatable. A later chart reads a clock that differs in every field.
"""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from undry.golang.clock import later
from undry.render.helm.chart_files import ChartFiles, UnusualChartError, read_chart
from undry.render.plan import Way
from undry.render.sandbox.actions import ACTION, DATES, QUOTED, VARYING, VARYING_CALL
from undry.sources.workspace import Workspace

# Where a piece of an action starts and ends, and what takes its place.
Edit = tuple[int, int, bytes]

_HELPERS = "templates/_undry-probes.tpl"
_TOKEN = re.compile(rf"""{QUOTED}|[|()]|:?=|[^\s|()"`':=]+""".encode())
_BEFORE_A_COMMAND = {b"(", b"|", b"=", b":=", b"if", b"range", b"with"}
# These return a string, so a named template can stand in for them, and look at the arguments first.
_WRAPPED = {name.encode() for name in (*DATES, "tpl")}
_VARYING = {name.encode() for name in VARYING}
_IGNORE_ORDER = (b"sortAlpha", b"len")
# These are for Go's regexp, which reads the text of a `tpl` as it runs.
_INSIDE = rf"""(?:{QUOTED}|[^}}"`'/])"""
_COMMENT = r"(?:-\s)?/\*(?:[^*]|\*+[^*/])*\*+/(?:\s-)?"
_TEXT_OR_ACTION = rf"(?:[^{{]|\{{[^{{]|\{{\{{(?:{_COMMENT}|{_INSIDE}*)\}}\}})"
# From the very start, so that the word cannot be one in a string or a comment.
_UP_TO_A_WORD = rf"""^{_TEXT_OR_ACTION}*?\{{\{{(?:{_INSIDE}*?(?:{QUOTED}|[^\w.$}}"`'/]))?"""
_OPERAND = r"""(?:[.$][\w.$]*|\([^()"`'{}]*\))"""
_INNER_TPL = rf"({_UP_TO_A_WORD})tpl\s+({_OPERAND}\s+{_OPERAND})(\s*[|)]|\s+-\}}\}}|\s*\}}\}})"
_IS_TIME = 'typeIs "time.Time" $time'
# Sprig takes anything else for the present.
_MEANS_NOW = 'not (has (typeOf $time) (list "time.Time" "*time.Time" "int" "int32" "int64"))'


def guard(chart: ChartFiles) -> bool:
    """Whether it changed anything."""
    call = json.dumps(rf"{_UP_TO_A_WORD}(?:{'|'.join(VARYING)})\b")
    trip = '{{ fail "it may vary" }}'
    checks = {
        "text": _if(f"regexMatch {call} $text", trip),
        "date": _if(_MEANS_NOW, trip),
        "ago": trip,
        "rounding": _if(_IS_TIME, trip),
    }
    return _rewrite(chart, _helpers(**checks), lambda name: b"fail")


def move_clock(chart: ChartFiles) -> bool:
    """Whether it changed anything."""
    now = datetime.now().astimezone()
    then = later(now)
    time = f'(toDate "2006-01-02T15:04:05.999999Z07:00" "{then.isoformat()}").Local'
    seconds = int((then - now).total_seconds())
    earlier = _if(_IS_TIME, _action(f'$time = dateModify "-{seconds}s" $time'))
    changes = {
        "text": _if('contains "now" $text', _replacing(rf"({_UP_TO_A_WORD})now\b", f"${{1}}{time}")),
        "date": _if(_MEANS_NOW, _action(f"$time = {time}")),
        "ago": earlier + _if('has (typeOf $time) (list "int" "int64")', _action(f"$time = sub $time {seconds}")),
        "rounding": earlier,
    }
    return _rewrite(chart, _helpers(**changes), lambda name: time.encode() if name == b"now" else name)


def rewritten(chart: Path, way: Way, workspace: Workspace) -> Path | None:
    """A guarded or a later copy, or the chart itself if that is all the same. None if no copy can be trusted."""
    try:
        files = read_chart(chart, workspace.limits)
    except UnusualChartError:
        return None
    if not (guard(files) if way is Way.GUARDED else move_clock(files)):
        return chart
    copy = Path(tempfile.mkdtemp(prefix="copy-", dir=workspace.scratch))
    files.write(copy)
    return copy


def rewrite_in_place(chart: Path, way: Way, workspace: Workspace) -> bool:
    """For a chart in a sandbox. Whether it could be done."""
    copy = rewritten(chart, way, workspace)
    if copy and copy != chart:
        shutil.rmtree(chart)
        copy.rename(chart)
    return copy is not None


def _helpers(text: str, date: str, ago: str, rounding: str) -> bytes:
    """A template for each wrapped function. It takes the list of the arguments, and runs the given text first."""
    # A call in a text that this misses counts as varying.
    inner = _if('contains "tpl" $text', _replacing(_INNER_TPL, '${1}include "undry.probe.tpl" (list ${2})${3}'))
    functions = {
        "tpl": (_if('contains "{{" $text', inner + text), "$text $context"),
        "date": (date, "$layout $time"),
        "dateInZone": (date, "$layout $time $zone"),
        "date_in_zone": (date, "$layout $time $zone"),
        "htmlDate": (date, "$time"),
        "htmlDateInZone": (date, "$time $zone"),
        "ago": (ago, "$time"),
        "durationRound": (rounding, "$time"),
    }
    parts: list[str] = []
    for name, (first, arguments) in functions.items():
        names = arguments.split()
        parts += (_action(f'define "undry.probe.{name}"'), _if(f"ne (len .) {len(names)}", _action('fail "bad call"')))
        parts += (_action(f"{variable} := index . {position}") for position, variable in enumerate(names))
        parts += (first, _action(f"{name} {arguments}"), _action("end"))
    return "".join(parts).encode()


def _replacing(pattern: str, replacement: str) -> str:
    """One match in `$text` after the other."""
    replace = _action(f"$text = regexReplaceAll {json.dumps(pattern)} $text {json.dumps(replacement)}")
    once = _if("ne $before $text", _action("$before = $text") + replace)
    return _action('$before := ""') + _action("range until 40") + once + _action("end")


def _action(text: str) -> str:
    return "{{ " + text + " }}"


def _if(condition: str, body: str) -> str:
    return _action(f"if {condition}") + body + _action("end")


def edit_actions(chart: ChartFiles, edits: Callable[[bytes], Iterable[Edit]]) -> bool:
    """Applies the edits of each action in every template, subcharts too. Whether that changed anything."""

    def action(found: re.Match[bytes]) -> bytes:
        if not (text := found[1]):
            return found[0]
        for start, end, new in sorted(edits(text), reverse=True):
            text = text[:start] + new + text[end:]
        return b"{{" + text

    changed = False
    for part in chart.with_subcharts():
        for path in part.templates:
            old = part.files[path]
            part.files[path] = ACTION.sub(action, old)
            changed |= part.files[path] != old
    return changed


def _rewrite(chart: ChartFiles, helpers: bytes, replace: Callable[[bytes], bytes]) -> bool:
    changed = edit_actions(chart, lambda action: _edits(action, replace) if VARYING_CALL.search(action) else ())
    if changed:
        chart.files[_HELPERS] = helpers
    return changed


def _edits(action: bytes, replace: Callable[[bytes], bytes]) -> Iterator[Edit]:
    # A lone hyphen trims space.
    tokens = [token for token in _TOKEN.finditer(action) if token[0] != b"-"]
    words = [token[0] for token in tokens]
    for index, token in enumerate(tokens):
        name = token[0].partition(b".")[0]
        if name not in _VARYING or (name in (b"keys", b"values") and _order_is_dropped(words, index)):
            continue
        if name not in _WRAPPED:
            yield token.start(), token.start() + len(name), replace(name)
        # Anywhere else it is called without arguments, which fails.
        elif token[0] == name and _starts_a_command(words, index):
            end = tokens[_end_of_command(words, index) - 1].end()
            yield token.start(), token.end(), b"list"
            yield end, end, b' | include "undry.probe.%s"' % name


def calls_of(name: bytes, action: bytes) -> Iterator[tuple[int, int]]:
    """Where each command that calls a function starts and ends."""
    tokens = [token for token in _TOKEN.finditer(action) if token[0] != b"-"] if name in action else []
    words = [token[0] for token in tokens]
    for index, token in enumerate(tokens):
        if token[0] == name and _starts_a_command(words, index):
            yield token.start(), tokens[_end_of_command(words, index) - 1].end()


def _starts_a_command(words: list[bytes], index: int) -> bool:
    return index == 0 or words[index - 1] in _BEFORE_A_COMMAND or (index == 2 and words[0] in (b"template", b"block"))


def _end_of_command(words: list[bytes], start: int) -> int:
    depth = 0
    for index in range(start, len(words)):
        if depth == 0 and words[index] in (b"|", b")"):
            return index
        depth += (words[index] == b"(") - (words[index] == b")")
    return len(words)


def _order_is_dropped(words: list[bytes], start: int) -> bool:
    """Whether the list of the command at `start` goes straight to a function that does not look at its order."""
    if not _starts_a_command(words, start):
        return False
    end = _end_of_command(words, start)
    while words[end : end + 2] == [b"|", b"uniq"]:
        end += 2
    if words[end : end + 1] == [b"|"]:
        return end + 1 < len(words) and words[end + 1] in _IGNORE_ORDER
    if words[start - 1 : start] != [b"("]:
        return False
    is_argument = start >= 2 and words[start - 2] in _IGNORE_ORDER and _starts_a_command(words, start - 2)
    return is_argument or _order_is_dropped(words, start - 1)
