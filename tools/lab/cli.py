"""Run a real Argo CD on loopback, without containers, as the reference for undry's output."""

import argparse
import json
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

import yaml

from tools.conda import CACHE
from tools.lab import gateway
from tools.lab.base import Json, LabError
from tools.lab.builds import BUILDS, DEFAULT_VERSION
from tools.lab.confine import confine
from tools.lab.questions import Lab

DEFAULT_DIR = CACHE / "argocd-lab"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="argocd-lab", description=__doc__)
    parser.add_argument("--dir", type=Path, default=DEFAULT_DIR, help="state directory (default: %(default)s)")
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    starter = add("up", help="start with an empty cluster")
    starter.add_argument("--version", choices=BUILDS, default=DEFAULT_VERSION, help="default: %(default)s")
    starter.add_argument("--no-controller", action="store_true", help="where user namespaces are forbidden")
    starter.add_argument("--no-hydrator", action="store_true", help="Argo CD's default: it syncs, but never pushes")
    starter.add_argument("--crds", type=Path, help="a folder with Argo CD's CRDs (or set ARGOCD_LAB_CRDS)")
    add("down", help="stop the lab")
    add("restart-api-server", help="restart Kubernetes, keeping its objects")
    add("env", help="print shell exports for kubectl and argocd")
    mapper = add("map", help="answer requests for URL from a local directory")
    mapper.add_argument("url")
    mapper.add_argument("folder", type=Path)
    add("manifests", help="print the manifests of Applications").add_argument("files", type=Path, nargs="+")
    add("generate", help="print the Applications of ApplicationSets").add_argument("files", type=Path, nargs="+")
    add("create", help="the same, from the ApplicationSet controller").add_argument("files", type=Path, nargs="+")
    add("plugin", help="start a plugin server for a plugin.yaml").add_argument("file", type=Path)
    add("hydrate", help="run the source hydrator on Applications").add_argument("files", type=Path, nargs="+")
    add("_gateway")
    add("_confine").add_argument("argv", nargs="+")
    return parser.parse_args()


def show(objects: Iterable[Json]) -> None:
    sys.stdout.writelines(f"{json.dumps(obj)}\n" for obj in objects)


def dispatch(args: argparse.Namespace) -> int:
    lab = Lab(args.dir)
    match args.command:
        case "up":
            lab.up(
                controller=not args.no_controller, hydrator=not args.no_hydrator, crds=args.crds, version=args.version
            )
        case "down":
            lab.down()
        case "restart-api-server":
            lab.require("etcd")
            lab.restart_api_server()
        case "env":
            lab.require("argocd-server")
            for key in ("PATH", "KUBECONFIG", "ARGOCD_SERVER", "ARGOCD_OPTS"):
                print(f"export {key}={shlex.quote(lab.environ[key])}")
        case "map":
            lab.map(args.url, args.folder)
        case "manifests":
            show(obj for app in lab.load(args.files, "Application") for obj in lab.manifests(app))
        case "generate":
            show(app for appset in lab.load(args.files, "ApplicationSet") for app in lab.generate(appset))
        case "create":
            results = [lab.create(appset) for appset in lab.load(args.files, "ApplicationSet")]
            show(app for created in results for app in created.applications)
            if errors := [created.error for created in results if created.error]:
                raise LabError("\n".join(errors))
        case "plugin":
            lab.require("argocd-repo-server")
            lab.start_plugin(yaml.safe_load(args.file.read_bytes()))
        case "hydrate":
            show(lab.hydrate(lab.load(args.files, "Application")))
        case "_gateway":
            gateway.serve(lab)
        case "_confine":
            return confine(args.argv, [lab.state[name] for name in ("kube", "redis", "repo", "commit")])
    return 0


def main() -> int | str:
    try:
        return dispatch(parse_arguments())
    except (LabError, OSError) as problem:
        return f"argocd-lab: {problem}"
