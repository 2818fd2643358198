"""Measure the Markdown preview of each app that a change upgrades, and hold it against full renders of both sides.

    python -m bench.upgrades REPOSITORY BASE [OPTION OF UNDRY ...]

It works offline, and exits with 1 if a changed field is neither shown nor counted, or if 80 lines or more are in view.
Leave out apps whose resources have random names, since no two renders of them agree.
"""

import json
import re
import subprocess
import sys

from msgspec.structs import replace

from tests.diff.folding.accounting import counted, fields_by_visibility
from undry.diff.formats.markdown import format_markdown
from undry.diff.report import read_report

IN_VIEW = 80


def main(repository: str, base: str, *options: str) -> int:
    def undry(*args: str) -> bytes:
        command = [sys.executable, "-m", "undry", *args, "--offline", "-o", "json", *options]
        return subprocess.run(command, cwd=repository, stdout=subprocess.PIPE).stdout

    report = read_report(undry("diff", base))
    before, after = (
        {(app["instance"], app["namespace"], app["name"]): app["objects"] for app in json.loads(render)["apps"]}
        for render in (undry("render", "--rev", report.base), undry("render"))
    )
    print("| Upgrade | CRDs | Lines with `--full` | Lines | In view | Fields shown | Not shown | Counted |")
    print("|---|---|---|---|---|---|---|---|")
    missed = False
    for app in (app for app in report.apps if app.change == "modified"):
        alone = replace(report, apps=[app], risks=[], configuration=[])
        markdown = format_markdown(alone)
        sides = before[app.identity], after[app.identity]
        shown, unseen = fields_by_visibility(*sides, markdown, app.destination.namespace)
        in_view = re.sub(r"(?s)<details>.*?</details>", "", markdown)
        lines = [text.count("\n") for text in (format_markdown(alone, full=True), markdown, in_view)]
        name = next((f"{it.name} {it.before} → {it.after}" for it in app.causes if it.kind == "chart"), app.name)
        crds = sum(change.kind == "CustomResourceDefinition" for change in app.resources)
        print(
            f"| {name} |",
            " | ".join(f"{it:,}" for it in (crds, *lines, len(shown), len(unseen), counted(markdown))),
            "|",
        )
        missed |= len(unseen) > counted(markdown) or lines[2] >= IN_VIEW
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
