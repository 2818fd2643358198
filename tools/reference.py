"""Writes the reference pages from the code: `python -m tools.reference`. A test fails when they are stale."""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

import undry
from undry.cli.command import undry_command
from undry.cli.group import undry as commands

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by `make reference`: edit the code or tools/reference.py instead. -->"

COMMANDS_INTRODUCTION = """\
PATH is a file, a folder or `-`. Without it, roots come from `undry.yaml`, or else from discovery in the current
repository. Results go to standard output, and progress and diagnostics to standard error.

| Exit status | Means |
|---|---|
| 0 | Success |
| 1 | Differences or findings: `diff`, `check`, `verify`, `lock --check` |
| 2 | An error, or a failed app |

`-o json` prints one document, also when some apps failed. Later versions only add keys. Each entry of `errors` has
`message`, `file`, `line` and `hint`, and belongs to no one app.

```text
render  {"apps": [{"instance", "namespace", "name", "status": "ok"|"failed", "error", "warnings", "objects"}], "errors"}
apps    {"apps": [{"instance", "namespace", "name", "parent", "parentNamespace", "applicationSet", "file", "line",
                   "status", "error", "application"}], "errors"}
```

`objects` are what the source renders, in its order, with Secrets unmasked, no tracking annotation and no defaulted
namespace. `render --out DIR` writes them to `DIR/[INSTANCE/][NAMESPACE_]NAME/manifest.yaml`, and removes nothing. The
other reports are described in [JSON output](json-output.md).

## Shared options

Each is also the variable `UNDRY_<OPTION>`, such as `UNDRY_REPO_MAP`; separate repeated values by spaces. `--app` and
`-l` select what is shown: parents are still walked. A command's `--help` lists its own options and the common ones,
and `--help-all` lists all that have a bearing on it.

What writes to a remote or deletes (`--push`, `--prune`, `--pr`, `--comment`) counts only on the command line."""

API_INTRODUCTION = """\
These names of the package `undry` are public and typed. Its modules are not, and may change. For the other commands,
run the [command line](commands.md) with `-o json`.

```python
import undry

result = undry.render_apps(options=undry.Options(apps=("shop-*",)))
assert result.ok
for app in result.apps:
    print(app.name, [obj["kind"] for obj in app.objects])
```

A failed app is part of the result. What stops the whole call, such as a bad `undry.yaml`, raises `UndryError`."""


def command_reference() -> Iterator[str]:
    context = click.Context(commands, info_name="undry")
    shared = undry_command()(lambda options: None)
    shared_names = {parameter.name for parameter in shared.params}
    yield from ("# Commands", NOTICE, COMMANDS_INTRODUCTION)
    for title in dict.fromkeys(shared.groups.values()):
        yield from (f"### {title}", _option_table([it for it in shared.groups if shared.groups[it] == title], context))
    for name in commands.list_commands(context):
        command = commands.get_command(context, name)
        usage = " ".join(piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]")
        text, _, examples = inspect.cleandoc(command.help).partition("\b\nExamples:\n")
        yield from (f"## `{f'undry {name} {usage}'.strip()}`", text.replace("\b\n", "").strip())
        if examples:
            yield "```console\n" + re.sub(r"(?m)^  (?=\S)", "$ ", examples) + "\n```"
        takes_shared = shared_names <= {parameter.name for parameter in command.params}
        yield _option_table([it for it in command.params if not takes_shared or it.name not in shared_names], context)


def _option_table(parameters: list[click.Parameter], context: click.Context) -> str:
    rows = []
    for parameter in parameters:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            text = record[1].replace("  [", " [") + (" Repeatable." if parameter.multiple else "")
            rows.append("| `{}` | {} |".format(*(cell.replace("|", "\\|") for cell in (record[0], text))))
    return "\n".join(["| Option | Does |", "|---|---|", *rows]) if rows else ""


def api_reference() -> Iterator[str]:
    yield from ("# Python API", NOTICE, API_INTRODUCTION)
    public = [getattr(undry, name) for name in undry.__all__ if not name.startswith("_")]
    for thing in sorted(public, key=inspect.isclass):
        if inspect.isfunction(thing):
            code = f"{thing.__name__}{inspect.signature(thing)}"
        elif issubclass(thing, Exception):
            code = "problem: Problem"
        else:
            fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else msgspec.structs.fields(thing)
            code = "\n".join(f"{field.name}: {inspect.formatannotation(field.type)}" for field in fields)
            code += "".join(f"\n{name}: bool" for name, it in vars(thing).items() if isinstance(it, property))
        plain = re.sub(r"\b(?:undry|typing|pathlib|os)(?:\.[a-z_]+)*\.", "", code)
        yield from (f"## `{thing.__name__}`", f"```text\n{plain}\n```", inspect.getdoc(thing))


def pages() -> dict[Path, str]:
    parts = {DOCS / "commands.md": command_reference(), DOCS / "python-api.md": api_reference()}
    return {path: "\n\n".join(filter(None, page)) + "\n" for path, page in parts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
