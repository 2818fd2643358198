"""App names for the shell to complete."""

from pathlib import Path

import click


def complete_app(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
    """Pressing Tab reaches no server and runs no plugin, and whatever goes wrong just completes nothing."""
    from undry.model.options import Options
    from undry.operations.naming import load_whole, short_names
    from undry.sources.services import Services

    given = {name: value for name, value in ctx.params.items() if name in Options.__struct_fields__ and value}
    given |= {
        "directory": ctx.params.get("directory") or Path.cwd(),
        "offline": True,
        "live": False,
        "allow_exec": False,
    }
    try:
        with Services(Options(**given)) as services:
            names = short_names(load_whole(services))
    except Exception:
        return []
    # Either form may be typed, and the shell shows whatever it is given.
    offered = {name if name.startswith(start) or "/" in start else app.name for app, name in names.items()}
    return sorted(name for name in offered if name.startswith(start) and name.isprintable())
