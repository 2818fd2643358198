"""The options that commands share. Each is also the variable `UNDRY_<OPTION>`."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from undry.cli.completion import complete_app
from undry.model.limits import Limits
from undry.model.problems import did_you_mean

F = TypeVar("F", bound=Callable[..., Any])

_PATH = click.Path(path_type=Path)
_FILE = click.Path(path_type=Path, exists=True, dir_okay=False)
_UNITS = {"": 1, "k": 1024, "m": 1024**2, "g": 1024**3}


def option(*names: str, **settings: Any) -> Callable[[F], F]:
    """A click option that is also read from the environment."""
    spellings = (name.lstrip("-") for name in sorted(names, key=len, reverse=True) if name.startswith("-"))
    variables = [f"UNDRY_{spelling.upper().replace('-', '_')}" for spelling in spellings]
    return click.option(*names, envvar=variables, **settings)


def action_option(name: str, help: str) -> Callable[[F], F]:
    """A flag that writes to a remote or deletes. A variable that was left in the environment must never set it."""
    variable = f"UNDRY_{name.lstrip('-').upper()}"

    def mention_variable(ctx: click.Context, _: click.Parameter, given: bool) -> bool:
        if os.environ.get(variable) and not given and not ctx.resilient_parsing:
            click.echo(f"warning: {variable} is ignored: {name} counts only on the command line", err=True)
        return given

    return click.option(name, is_flag=True, callback=mention_variable, help=help)


def output_option(*formats: str) -> Callable[[F], F]:
    """`-o`, whose first format is the default."""
    return option("-o", "--output", type=click.Choice(formats), default=formats[0], help="The format of the result.")


def parse_size(text: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,18})([kmg]?)(?:i?b?)", text.strip().lower())):
        raise click.BadParameter(f"{text!r} is not a number, such as 500 or 64M")
    return int(found[1]) * _UNITS[found[2]]


def _enter(ctx: click.Context, _: click.Parameter, folder: Path | None) -> Path:
    if folder and not ctx.resilient_parsing:
        os.chdir(folder)
    return Path.cwd()


def _repo_map(ctx: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Path]:
    mapped = {}
    for url, equals, folder in (pair.partition("=") for pair in pairs):
        mapped[url] = Path(folder).expanduser().absolute()
        if not (url and equals and mapped[url].is_dir()):
            raise click.BadParameter(f"{folder!r} is not a folder" if equals else "write it as URL=PATH")
    return mapped


def _resources(ctx: click.Context, _: click.Parameter, entries: tuple[str, ...]) -> tuple[tuple[str, Path], ...]:
    pairs = [("", entry) if Path(entry).exists() or "=" not in entry else entry.split("=", 1) for entry in entries]
    for _cluster, path in pairs:
        if not path or not Path(path).expanduser().exists():
            raise click.BadParameter(f"{path!r} does not exist")
    return tuple((cluster, Path(path).expanduser().absolute()) for cluster, path in pairs)


def _kube_contexts(ctx: click.Context, _: click.Parameter, entries: tuple[str, ...]) -> tuple[tuple[str, str], ...]:
    parts = (entry.rpartition("=") for entry in entries)
    return tuple((cluster or "in-cluster", context) for cluster, _equals, context in parts)


def _split_commas(ctx: click.Context, _: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(",") if part.strip())


def _shard(ctx: click.Context, _: click.Parameter, text: str | None) -> tuple[int, int] | None:
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text or "")
    if text and not (found and 1 <= int(found[1]) <= int(found[2])):
        raise click.BadParameter("write it as I/N, where I counts from 1 to N")
    return (int(found[1]), int(found[2])) if found else None


def _limits(ctx: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> Limits:
    known = {name.replace("_", "-"): name for name in Limits.__struct_fields__}
    chosen = {}
    for name, _equals, number in (pair.partition("=") for pair in pairs):
        if name not in known:
            raise click.BadParameter(f"no limit {name!r}; {did_you_mean(name, known) or 'choose ' + ', '.join(known)}")
        chosen[known[name]] = parse_size(number)
    return Limits(**chosen)


def _off(name: str, target: str, text: str) -> Callable[[F], F]:
    return option(name, target, is_flag=True, callback=lambda ctx, _, given: not given, help=text)


_FOLDER = click.Path(path_type=Path, exists=True, file_okay=False)
SHARED: dict[str, list[Callable[[Any], Any]]] = {
    "Selecting apps": [
        option("--rev", metavar="REV", help="Read this revision instead of the working tree."),
        option("--config", type=_FILE, metavar="FILE", help="Try this file in place of undry.yaml."),
        option(
            "--app",
            "apps",
            multiple=True,
            metavar="GLOB",
            shell_complete=complete_app,
            help="Select apps by [[INSTANCE/]NAMESPACE/]NAME.",
        ),
        option("-l", "--selector", default="", metavar="SELECTOR", help="Select apps by label."),
        option("--instance", metavar="NAME", help="Only this Argo CD instance of undry.yaml."),
        _off("--no-recurse", "recurse", "Expand ApplicationSets, but follow no child apps."),
        option("--shard", callback=_shard, metavar="I/N", help="Do only part I of N."),
    ],
    "What is outside git": [
        option("--clusters", multiple=True, type=_FILE, help="Argo CD cluster Secrets."),
        option(
            "--generator-results", multiple=True, metavar="SET[:GENERATOR]=FILE", help="What a generator would fetch."
        ),
        option("--live", is_flag=True, help="Read from the clusters what undry.lock does not pin."),
        option(
            "--resources", multiple=True, callback=_resources, metavar="[CLUSTER=]PATH", help="Files for a cluster."
        ),
        option(
            "--kube-context",
            "kube_contexts",
            multiple=True,
            callback=_kube_contexts,
            metavar="[CLUSTER=]CONTEXT",
            help="How --live reaches a cluster, by default Argo CD's own.",
        ),
        option("--kube-version", default="", metavar="VERSION", help="The Kubernetes version of every destination."),
        option("--api-versions", multiple=True, callback=_split_commas, metavar="LIST", help="Their add-on APIs."),
        option(
            "--argocd-version", default="", metavar="VERSION", help="The Argo CD to match, if not the installed one."
        ),
        option("--locked", is_flag=True, help="Fail on anything that undry.lock does not pin."),
    ],
    "Tools": [
        option("--helm", type=_PATH, help="The helm to run."),
        option("--kustomize", type=_PATH, help="The kustomize to run."),
        option("--allow-exec", is_flag=True, help="Let plugins run code from the repository."),
        option("--plugin", "plugins", multiple=True, type=_FILE, help="A config management plugin's definition."),
        option("--plugin-env", multiple=True, metavar="VARIABLE", help="Pass this variable of yours to plugins."),
    ],
    "Other repositories": [
        option("--repo-map", multiple=True, callback=_repo_map, metavar="URL=PATH", help="Use a local copy of URL."),
        option("--offline", is_flag=True, help="Use only the cache and --repo-map."),
        option(
            "--allow-repo", "allow_repos", multiple=True, metavar="GLOB", help="The only other repositories to read."
        ),
        option("--token", "tokens", multiple=True, metavar="HOST=VARIABLE", help="Send HOST the token in VARIABLE."),
        option("--repo-creds", multiple=True, type=_FILE, help="Argo CD repository Secrets."),
    ],
    "Cache": [
        option("--cache-dir", type=_PATH, metavar="DIR", help="Where renders, downloads and tools are kept."),
        _off("--no-cache", "cache", "Neither read nor store renders."),
        option("--cache-secrets", is_flag=True, help="Also store renders that hold Secret values."),
        option(
            "--cache-size",
            "cache_bytes",
            default="1G",
            callback=lambda ctx, _, text: parse_size(text),
            metavar="SIZE",
            help="The most that stored renders may take.  [default: 1G]",
        ),
        _off("--no-skip", "skip", "Render every app, whatever its input key says."),
        _off("--no-shortcuts", "shortcuts", "Load every app, and run one unmodified helm or kustomize for each."),
    ],
    "Running": [
        option(
            "-C", "--directory", type=_FOLDER, is_eager=True, callback=_enter, metavar="DIR", help="Run as if in DIR."
        ),
        option("--limit", "limits", multiple=True, callback=_limits, metavar="NAME=NUMBER", help="Change a limit."),
        option("-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Renders at once.  [default: the cores]"),
        option("--timings", is_flag=True, help="Show where the time went, and why each app was rendered."),
        option("-v", "--verbose", is_flag=True, help="Show the exact commands."),
    ],
}
