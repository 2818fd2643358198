"""Print resources with undry's additions as stock Argo CD resources."""

import json
import sys

import click

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning
from undry.cli.options import option, output_option
from undry.compile.output.terraform import as_terraform
from undry.golang.yaml.writer import dump_all
from undry.model.options import Options
from undry.model.problems import UndryError
from undry.operations.compile import Compilation, Style, compile_resources


@undry_command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("yaml", "json", "terraform")
@click.option("--plugin", "for_plugin", is_flag=True, help="Leave lookups to `undry cmp`, at render time.")
@option("--typed", is_flag=True, help="Use no schemaless field, such as valuesObject. -o terraform implies it.")
@option("--allow-secrets", is_flag=True, help="Print looked-up Secret values.")
def command(
    options: Options, paths: tuple[str, ...], output: str, for_plugin: bool, typed: bool, allow_secrets: bool
) -> int:
    """Print the given resources as stock Argo CD resources.

    A file gives all of its resources. A folder, or no PATH, gives the root Applications and ApplicationSets and the
    AppProjects that no app manages. If one cannot be compiled, none is printed, so that nothing gets pruned.

    \b
    Examples:
      undry compile apps/shop.yaml | kubectl apply -f -
      undry compile apps/shop.yaml --plugin
      undry compile -o terraform > applications.tf
    """
    style = Style(plugin=for_plugin, typed=typed or output == "terraform", allow_secrets=allow_secrets)
    with open_services(options) as services:
        try:
            result = compile_resources(services, paths, style)
        except UndryError as error:
            result = Compilation(errors=[error.problem])
    for warning in result.warnings:
        show_warning(warning)
    for problem in result.errors:
        show_error(problem)
    if output == "json":
        listed = {"apiVersion": "v1", "kind": "List", "items": result.resources}
        document = {"errors": [problem.as_json() for problem in result.errors]} if result.errors else listed
        sys.stdout.write(json.dumps(document, ensure_ascii=False, indent=2) + "\n")
    elif not result.errors:
        sys.stdout.write(as_terraform(result.resources) if output == "terraform" else dump_all(result.resources))
    return 2 if result.errors else 0


# Here `--plugin` is a switch, so the shared option of that name goes by a longer one.
next(parameter for parameter in command.params if parameter.name == "plugins").opts = ["--plugin-definition"]
