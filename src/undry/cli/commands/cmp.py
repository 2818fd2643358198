"""Run as a config management plugin of Argo CD."""

import os
import sys
from pathlib import Path

import msgspec

from undry.cli.command import undry_command
from undry.cli.console import open_services, show_error, show_warning
from undry.fleet.sidecar.render import render_as_plugin
from undry.golang.yaml.writer import dump_all
from undry.model.options import Options


@undry_command()
def command(options: Options) -> int:
    """Print the objects of the app that Argo CD's environment describes, with its children compiled.

    This is the `generate` command of the plugin `undry`. With --live, it reads what undry.lock does not pin from the
    app's destination, as far as the AppProjects on Argo CD's cluster allow.

    \b
    Examples:
      undry cmp
      undry cmp --live
    """
    options = msgspec.structs.replace(
        options,
        # Argo CD has a cache of its own, and renders each child itself.
        cache=False,
        recurse=False,
        kube_version=os.environ.get("KUBE_VERSION") or options.kube_version,
        api_versions=tuple(filter(None, os.environ.get("KUBE_API_VERSIONS", "").split(","))) or options.api_versions,
    )
    with open_services(options) as services:
        output = render_as_plugin(services, Path.cwd(), os.environ)
    for warning in output.warnings:
        show_warning(warning)
    if output.problem:
        show_error(output.problem)
        return 2
    sys.stdout.write(dump_all(output.objects))
    return 0
