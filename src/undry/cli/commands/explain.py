"""Show how an app comes to be, or which line sets one of its fields."""

import json
import sys
from collections.abc import Iterator

import click

from undry.cli.command import undry_command
from undry.cli.completion import complete_app
from undry.cli.console import open_services, show_error, show_warning
from undry.cli.fleets import json_on_failure, write_json
from undry.cli.options import output_option
from undry.model.objects import Object
from undry.model.options import Options
from undry.model.text import printable
from undry.operations.explain import ExplainRequest, explain

_HEADINGS = {
    "sets": "set by",
    "sets-together": "set by all of",
    "affects": "computed from",
    "computes": "computed at",
    "overridden": "  overrides",
}
_LONGEST_TEXT = 60


@undry_command()
@click.argument("app", shell_complete=complete_app)
@click.argument("resource", required=False, metavar="[KIND/NAME")
@click.argument("field", required=False, metavar="FIELD]")
@output_option("text", "json")
def command(options: Options, app: str, resource: str | None, field: str | None, output: str) -> int:
    """Show how APP comes to be: its root, parents, generator, sources, value files, pins and hydrated branch.

    With KIND/NAME and FIELD, show the line to edit to change that field, and the lines that it overrides. Each line is
    proven by editing it in memory and rendering again. Write FIELD as a preview prints it.

    \b
    Examples:
      undry explain shop-prod
      undry explain shop-prod Deployment/shop spec.replicas
      undry explain shop-prod Deployment/shop 'spec.template.spec.containers[name=web].image'
    """
    empty: Object = {"app": app, "chain": [], "sources": []} | ({"value": None, "origins": []} if field else {})
    with open_services(options) as services:
        with json_on_failure(output == "json", empty):
            result = explain(services, ExplainRequest(app, resource, field))
        for warning in result.warnings:
            show_warning(warning)
        if output == "json":
            write_json(result.report)
        else:
            lines = _field(result.report) if "resource" in result.report else _app(result.report)
            sys.stdout.writelines(f"{printable(line)}\n" for line in lines)
        for error in result.errors:
            show_error(error)
    return result.exit_status


def _field(report: Object) -> Iterator[str]:
    yield f"{report['resource']}: {report['field']}"
    yield f"  is {json.dumps(report['value'], ensure_ascii=False)}"
    yield ""
    rows = [(_HEADINGS[it["role"]], _place(it), it["key"], it) for it in report["origins"]]
    widths = [max(len(row[column]) for row in rows) for column in range(3)] if rows else []
    for *cells, origin in rows:
        text = origin["text"] or ""
        text = json.dumps(text[:_LONGEST_TEXT], ensure_ascii=False) + "…" * (len(text) > _LONGEST_TEXT) if text else ""
        where = f"(in {origin['external']})" if origin["external"] else ""
        yield "  ".join([*map(str.ljust, cells, widths), *filter(None, (text, where))]).rstrip()
    if report["unknown"]:
        yield f"The origin is unknown: {report['unknown']}."


def _app(report: Object) -> Iterator[str]:
    yield "Defined by"
    for depth, link in enumerate(report["chain"]):
        indent = "  " + "    " * max(depth - 1, 0) + "└── " * bool(depth)
        yield f"{indent}{link['kind']} {link['name']}  {_place(link)}"
        if "generator" in link:
            parameters = json.dumps(link["parameters"], ensure_ascii=False, sort_keys=True, default=str)
            yield f"{' ' * len(indent)}from {link['generator']}: {parameters}"
    for source in report["sources"]:
        yield from _source(source)
    if report["pins"]:
        yield from ("", "Pinned in undry.lock")
    for pin in report["pins"]:
        yield f"  {pin['section']}: {pin['key']} = {json.dumps(pin['value'], ensure_ascii=False)}"
    yield ""
    if target := report["hydration"]:
        staged = f", staged on {target['stagingBranch']}" if target["stagingBranch"] else ""
        yield f"Hydrated by {'a rule in undry.yaml' if target['by'] == 'rule' else 'its sourceHydrator'}"
        yield f"  to {target['path']} on {target['branch']} of {target['repoURL']}{staged}"
    else:
        yield "Not hydrated: Argo CD renders it"


def _source(source: Object) -> Iterator[str]:
    tools = ", ".join(f"{name} {version}" for name, version in source["tools"].items()) or source["type"]
    yield from ("", "Source" + (f" ({tools})" if tools else ""))
    yield f"  repository  {source['repoURL']}"
    yield from (f"  {key:<10}  {source[key]}" for key in ("path", "chart", "ref") if source[key])
    wanted, found = source["targetRevision"] or "HEAD", source["revision"]
    yield f"  revision    {wanted}" + (f" → {found}" if found and found != wanted else "")
    yield from (f"  dependency  {name}" for name in source["dependencies"])
    yield from (f"  overrides   {path}" for path in source["overrideFiles"])
    if source["values"]:
        yield "  values, of which the later wins:"
    for number, layer in enumerate(source["values"], 1):
        kind = {"defaults": "", "valueFile": ""}.get(layer["kind"], layer["kind"])
        words = (kind, layer["name"], layer["file"], layer["external"] and f"(in {layer['external']})")
        yield f"    {number}. {' '.join(filter(None, words))}"


def _place(entry: Object) -> str:
    return f"{entry['file']}:{entry['line']}" if entry["line"] else str(entry["file"])
