"""The report as one page that needs no other file and no network.

The page holds the report as JSON and builds its elements from text nodes, so manifest text is never markup.
"""

import base64
import hashlib
import json
import re
from importlib.resources import files
from string import Template

from undry.diff.formats.page_data import page_data
from undry.diff.outline import Outline
from undry.diff.report import Report

_STYLES = ("base", "layout", "topics", "changes", "print")
_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def format_html(report: Report, *, full: bool = False) -> str:
    """With `full`, the page opens unfolded."""
    style = "".join(_source(f"styles/{name}.css") for name in _STYLES)
    script = "".join(_with_imports("main", {}).values())
    data = json.dumps(page_data(Outline(report, full=full)), separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src '{_source_hash(style)}'; script-src '{_source_hash(script)}'"
    return Template(_source("page.html")).substitute(policy=policy, style=style, script=script, data=data)


def _with_imports(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module after those that it imports. They become one script, so their top-level names must all differ."""
    if name not in found:
        source = _source(f"scripts/{name}.js")
        for imported in _IMPORT.findall(source):
            _with_imports(imported, found)
        found[name] = re.sub(r"(?m)^export ", "", _IMPORT.sub("", source))
    return found


def _source(path: str) -> str:
    return files(__package__).joinpath(f"page/{path}").read_text(encoding="utf-8")


def _source_hash(source: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
