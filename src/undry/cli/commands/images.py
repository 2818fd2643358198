"""List every container image, with the apps that have it."""

import sys

import click

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning, with_progress
from undry.cli.fleets import json_on_failure, write_json
from undry.cli.options import output_option
from undry.model.options import Options
from undry.model.text import printable
from undry.operations.images import list_images


@undry_command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(allow_dash=True, readable=False))
@output_option("text", "name", "json")
def command(options: Options, paths: tuple[str, ...], output: str) -> int:
    """List every image in the rendered apps, with the apps that have it. `-o name` prints only the images.

    If an app cannot be rendered, its images are missing and the exit status is 2.

    \b
    Examples:
      undry images
      undry images -l env=prod -o name
    """
    with open_services(options) as services:
        with json_on_failure(output == "json", {"images": []}):
            result = list_images(services, paths, with_progress)
        for warning in result.fleet.warnings:
            show_warning(warning)
        if output == "json":
            write_json(result.as_json())
        width = max(map(len, result.apps_by_image), default=0)
        for image, apps in result.apps_by_image.items() if output != "json" else ():
            line = image if output == "name" else f"{image:<{width}}  {', '.join(apps)}"
            sys.stdout.write(f"{printable(line)}\n")
        for error in result.errors:
            show_error(error)
    return result.exit_status
