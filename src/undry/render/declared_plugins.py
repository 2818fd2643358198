"""A source whose plugin undry.yaml declares, as the plain source that it amounts to. Its placeholders stay."""

import argparse
import re
from collections.abc import Iterable

from msgspec.structs import replace

from undry.golang.glob import gobwas_match
from undry.model.config.plugins import DeclaredPlugin
from undry.model.resources.source import Directory, Helm, HelmParameter, Kustomize, PluginEnv, Source
from undry.render.plan import Request

_HINT = "name it under helmArgs, helmValues or fillEnv for this plugin in undry.yaml"


def declaration_of(source: Source, declared: Iterable[DeclaredPlugin]) -> DeclaredPlugin | None:
    return next((it for it in declared if source.plugin and it.name == source.plugin.name), None)


def is_for_filling(entry: PluginEnv, plugin: DeclaredPlugin) -> bool:
    return any(gobwas_match(pattern, entry.name) for pattern in plugin.fill_env)


def without_declared_plugin(request: Request) -> Source:
    """What the declaration does not account for is refused, since it could change the output."""
    source = request.source
    if not (source.plugin and (plugin := declaration_of(source, request.context.view.config.plugins))):
        return source
    if source.plugin.parameters:
        raise request.error(f"the declared plugin {plugin.name!r} takes no parameters", "plugin", "parameters")
    given = {}
    for index, entry in enumerate(source.plugin.env):
        if plugin.renders == "helm" and entry.name in (plugin.helm_args, plugin.helm_values):
            given[entry.name] = request.substitute(entry.value)
        elif not is_for_filling(entry, plugin):
            message = f"undry.yaml does not say what the plugin {plugin.name!r} does with {entry.name}"
            raise request.error(message, "plugin", "env", index, hint=_HINT)
    if plugin.renders == "helm":
        helm = _helm(request, plugin, given.get(plugin.helm_args, ""), given.get(plugin.helm_values, ""))
        return replace(source, plugin=None, helm=helm)
    if plugin.renders == "kustomize":
        return replace(source, plugin=None, kustomize=Kustomize())
    return replace(source, plugin=None, directory=Directory(recurse=True))


def _helm(request: Request, plugin: DeclaredPlugin, arguments: str, values: str) -> Helm:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for names in ("--values", "-f"), ("--set",), ("--set-string",):
        parser.add_argument(*names, action="append", default=[])
    parser.add_argument("--include-crds", action="store_true", default=plugin.include_crds)
    try:
        # A shell splits a variable at spaces, and heeds no quotes in it.
        found, others = parser.parse_known_args(arguments.split())
    except argparse.ArgumentError as error:
        others = [error.argument_name or arguments]
    if others:
        hint = "a declared plugin takes -f, --values, --set, --set-string and --include-crds"
        raise request.error(f"undry cannot follow the helm argument {others[0]!r}", "plugin", "env", hint=hint)
    # What is left of a `$` must not be taken for a variable again.
    parameters = tuple(
        HelmParameter(name=name, value=value.replace("$", "$$"), force_string=is_string)
        for is_string, texts in ((False, found.set), (True, found.set_string))
        for text in texts
        for name, _, value in (it.partition("=") for it in re.findall(r"(?:\\.|\{[^}]*\}|[^,])+", text))
    )
    files = tuple(file for text in found.values for file in text.split(","))
    return Helm(value_files=files, parameters=parameters, values=values, skip_crds=not found.include_crds)
