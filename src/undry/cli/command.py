"""A command that takes the shared options, and whose help fits on a screen."""

import functools
from collections.abc import Callable, Collection
from typing import Any

import click

from undry.cli.options import SHARED
from undry.model.options import Options

# Of the shared options that a command uses, `--help` lists these. `--help-all` lists all.
_COMMON = {"directory", "rev", "apps", "selector", "offline", "verbose"}


class Command(click.Command):
    # For each shared option, the title of its group.
    groups: dict[click.Parameter, str]
    # The groups that have a bearing on this command. It accepts the others too.
    uses: Collection[str]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shows_all = ctx.meta.get("help-all", False)
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            group = self.groups.get(parameter)
            is_shown = not group or (group in self.uses and (shows_all or parameter.name in _COMMON))
            if is_shown and isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                title = "Options" if not group else group if shows_all else "Common options"
                sections.setdefault(title, []).append(record)
        for title in sorted(sections, key=lambda title: title != "Options"):
            with formatter.section(title):
                formatter.write_dl(sections[title])


def undry_command(
    uses: Collection[str] = tuple(SHARED), cls: type[Command] = Command
) -> Callable[[Callable[..., Any]], Command]:
    """The function gets the shared options as `options`, and may return its exit status."""

    def make(function: Callable[..., Any]) -> Command:
        @functools.wraps(function)
        def with_options(**given: Any) -> Any:
            shared = {name: given.pop(name) for name in Options.__struct_fields__ if name in given}
            return function(options=Options(**shared), **given)

        command = click.command(cls=cls)(with_options)
        command.uses, command.groups = uses, {}
        for title, additions in SHARED.items():
            for add in additions:
                command.groups[add(command).params[-1]] = title
        text = "Show this message with all options."
        click.option("--help-all", is_flag=True, is_eager=True, expose_value=False, callback=_help_all, help=text)(
            command
        )
        return command

    return make


def _help_all(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        ctx.meta["help-all"] = True
        click.echo(ctx.get_help())
        ctx.exit()
