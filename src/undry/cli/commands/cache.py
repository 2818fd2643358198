"""Show, prune or clear the cache."""

import contextlib
import json
import shutil
from pathlib import Path

import click

from undry.cli.command import undry_command
from undry.cli.console import open_services
from undry.cli.options import output_option
from undry.fleet.execution.cache import RENDERS, prune
from undry.model.options import Options

# Only these are ever removed, whatever else --cache-dir holds.
_PARTS = ("renders", "downloads", "git", "schemas", "tools")


@undry_command(uses=("Cache", "Running"))
@click.argument("action", type=click.Choice(["info", "prune", "clear"]))
@output_option("text", "json")
def command(options: Options, action: str, output: str) -> None:
    """Show the cache, prune its renders to --cache-size, or clear all of it.

    \b
    Examples:
      undry cache info
      undry cache prune --cache-size 200M
    """
    with open_services(options) as services:
        folder = services.cache_dir
        if action == "prune":
            prune(folder / RENDERS, options.cache_bytes)
        for part in _PARTS if action == "clear" else ():
            with contextlib.suppress(FileNotFoundError):
                shutil.rmtree(folder / part)
        usage = {part: _usage(folder / part) for part in _PARTS}
    if output == "json":
        click.echo(json.dumps({"folder": str(folder), "parts": usage}))
        return
    click.echo(folder)
    for part, used in usage.items():
        click.echo(f"  {part:10} {used['files']:7} files {used['bytes'] / 1024**2:9.1f} MiB")


def _usage(folder: Path) -> dict[str, int]:
    sizes = []
    for path in folder.rglob("*"):
        # A parallel run may be pruning.
        with contextlib.suppress(OSError):
            sizes += [] if path.is_dir() else [path.lstat().st_size]
    return {"files": len(sizes), "bytes": sum(sizes)}
