"""Print undry's CRD, or Argo CD's without schemaless fields."""

import sys
from pathlib import Path

import click

from undry.cli.console import open_services, show_warning
from undry.compile.output.crds import application_values_crd
from undry.compile.output.schemaless import typed_crd
from undry.fleet.discovery.documents import Documents
from undry.golang.yaml.writer import dump_all
from undry.model.objects import ARGO_GROUP, Object
from undry.model.options import Options
from undry.model.problems import InputError, Problem
from undry.model.resources.kinds import defined_kind

_FILE = click.Path(path_type=Path, exists=True, dir_okay=False, allow_dash=True)


@click.command()
@click.option("--typed", "files", multiple=True, type=_FILE, metavar="FILE", help="Rewrite Argo CD's CRDs in FILE.")
def command(files: tuple[Path, ...]) -> None:
    """Print the CRD of ApplicationValues, or with --typed Argo CD's own CRDs without their schemaless fields.

    FILE may be Argo CD's whole install.yaml, or - for standard input. Only its CRDs are printed.

    \b
    Examples:
      undry crds | kubectl apply -f -
      undry crds --typed application-crd.yaml > typed-crd.yaml
    """
    crds = [_rewritten(crd) for file in files for crd in _argo_crds(file)] if files else [application_values_crd()]
    sys.stdout.write(dump_all(crds))


def _argo_crds(file: Path) -> list[Object]:
    with open_services(Options()) as services:
        resources = Documents(services).of_file(Path("/dev/stdin") if str(file) == "-" else file, str(file))
    crds = [it.value for it in resources if (kind := defined_kind(it.value)) and kind[0] == ARGO_GROUP]
    if not crds:
        raise InputError(f"{file} holds none of Argo CD's CRDs", hint="name a file of Argo CD's manifests/crds")
    return crds


def _rewritten(crd: Object) -> Object:
    typed, dropped = typed_crd(crd)
    if dropped:
        kind = crd["spec"]["names"]["kind"]
        message = f"with this CRD, the API server drops {', '.join(sorted(dropped))} from every existing {kind}"
        show_warning(Problem(message, hint="first replace them all with the output of `undry compile --typed`"))
    return typed
