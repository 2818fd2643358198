"""Helm's `lookup`, answered from a table. Helm itself never reaches a cluster.

Each call in a copy of the chart is rewritten to read the table, and to fail with its question if that has no answer.
"""

import base64
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from undry.model.problems import InputError
from undry.render.helm.chart_files import UnusualChartError, read_chart
from undry.render.helm.probes import Edit, calls_of, edit_actions
from undry.render.plan import Lookup, Question
from undry.render.sandbox.run import ToolError
from undry.sources.workspace import Workspace

Answers = dict[Question, Any]
_MOST_QUESTIONS = 200
_MARK = "undry-asks:"
_HELPER = """\
{{- define "undry.lookup" -}}
{{- if ne (len .) 4 }}{{ fail "lookup takes an apiVersion, a kind, a namespace and a name" }}{{ end -}}
{{- $key := printf "%%s\\n%%s\\n%%s\\n%%s" (index . 0) (index . 1) (index . 2) (index . 3) | b64enc -}}
{{- if not (has $key (list %s)) }}{{ fail (printf "%s%%s." $key) }}{{ end -}}
{{- $key -}}
{{- end -}}
"""


def answered(
    chart: Path, workspace: Workspace, render: Callable[[Path], object], lookup: Lookup
) -> tuple[Path, Answers]:
    """Renders until the chart asks nothing new, since one answer may lead to the next question."""
    answers: Answers = {}
    while len(answers) <= _MOST_QUESTIONS:
        copy = _with_answers(chart, answers, workspace)
        try:
            render(copy)
        except ToolError as error:
            asked = re.search(rf"{_MARK}([\w+/=]+)\.", str(error))
            words = base64.b64decode(asked[1]).decode(errors="replace").split("\n") if asked else []
            if len(words) == len(Question._fields):
                answers[Question(*words)] = lookup(Question(*words))
                continue
        # Any other failure shows when the app is rendered.
        return copy, answers
    raise InputError(f"the chart looks up more than {_MOST_QUESTIONS} resources", hint="pass their values in instead")


def _with_answers(chart: Path, answers: Answers, workspace: Workspace) -> Path:
    try:
        files = read_chart(chart, workspace.limits)
    except UnusualChartError:
        message = "the chart has links or archives that keep its `lookup` calls from being answered"
        raise InputError(message, hint="unpack its dependencies") from None
    table = {base64.b64encode("\n".join(question).encode()).decode(): it for question, it in answers.items()}
    reading = f' | include "undry.lookup" | get {_literal(table)}'.encode()

    def edits(action: bytes) -> Iterator[Edit]:
        for start, end in calls_of(b"lookup", action):
            yield start, start + len(b"lookup"), b"list"
            yield end, end, reading

    edit_actions(files, edits)
    files.files["templates/_undry-lookup.tpl"] = (_HELPER % (" ".join(map(_literal, table)), _MARK)).encode()
    copy = Path(tempfile.mkdtemp(prefix="copy-", dir=workspace.scratch))
    files.write(copy)
    return copy


def _literal(value: Any) -> str:
    """Not JSON, from which Helm would read every integer as a float."""
    if isinstance(value, dict):
        return f"(dict {' '.join(f'{_literal(key)} {_literal(item)}' for key, item in value.items())})"
    if isinstance(value, list):
        return f"(list {' '.join(map(_literal, value))})"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"(int64 {value})"
    return "nil" if value is None else json.dumps(value, ensure_ascii=False)
