"""Compare what undry renders offline from a checkout with what the real Argo CD renders.

Exits with 1 if any app differs, or fails in only one of the two.
"""

import argparse
import collections
import contextlib
import copy
import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.lab.answers import comparable, without_tracking
from tools.lab.base import Json, LabError
from tools.lab.crds import SHORT_NAMES
from tools.lab.questions import Lab

ASSUMED = "differs, and names its assumption"
AGREED = ("equal", "equal, and names an assumption", ASSUMED, "fails in both")
# The start of undry's warning. Its JSON has no codes.
ASSUMPTION = "the output depends on capabilities that are not known"


def git(folder: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", folder, *args], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def identity(url: str) -> str:
    return re.sub(r"^(\w+://)?([^/@]+@)?|(\.git)?/*$", "", url.lower()).replace(":", "/")


def serve(lab: Lab, checkout: Path, folder: Path) -> str:
    """Serve the checkout's commit as the tip of its default branch, under a URL that no one else has mapped."""
    git(checkout, "clone", "--quiet", "--bare", "--shared", ".", str(folder))
    git(folder, "fetch", "--quiet", str(checkout), "+refs/remotes/origin/*:refs/heads/*", "^refs/remotes/origin/HEAD")
    remote_head = git(checkout, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD")
    default = remote_head or next(iter(git(folder, "branch", "--list", "main", "master").split()[-1:]), "main")
    git(folder, "update-ref", f"refs/heads/{default}", git(checkout, "rev-parse", "HEAD"))
    git(folder, "symbolic-ref", "HEAD", f"refs/heads/{default}")
    url = f"https://git.example.com/compare/{uuid.uuid4().hex}.git"
    lab.map(url, folder)
    return url


def capabilities(lab: Lab) -> list[str]:
    """The options that tell undry what Argo CD learns from the lab's cluster."""
    names = set()
    for version in lab.kubectl("api-versions").split():
        resources = lab.kube("GET", f"apis/{version}" if "/" in version else f"api/{version}")["resources"]
        names |= {version, *(f"{version}/{resource['kind']}" for resource in resources)}
    kubernetes = lab.kube("GET", "version")["gitVersion"]
    return [f"--kube-version={kubernetes}", *(f"--api-versions={name}" for name in sorted(names))]


def ask_undry(lab: Lab, checkout: Path, command: str, options: list[str]) -> Json:
    tools = [f"--{name}={lab.state['bin']}/{name}" for name in ("helm", "kustomize")]
    program = Path(sys.executable).with_name("undry")
    argv = [program, command, "--offline", "-o", "json", *tools, *options]
    done = subprocess.run(argv, cwd=checkout, capture_output=True, text=True)
    if not done.stdout:
        raise LabError(f"undry {command} failed: {done.stderr}")
    return dict(json.loads(done.stdout))


def ask_lab(lab: Lab, application: Json, own: set[str], served: str) -> list[Json]:
    app, original = copy.deepcopy(application), served
    spec = app["spec"]
    for source in [spec.get("source"), *(spec.get("sources") or ()), spec.get("sourceHydrator", {}).get("drySource")]:
        if source and identity(source["repoURL"]) in own:
            original, source["repoURL"] = source["repoURL"], served
    text = json.dumps([without_tracking(obj) for obj in lab.manifests(app)])
    return list(json.loads(text.replace(served, original)))


def install_crds(lab: Lab, apps: list[Json]) -> None:
    """As a sync of these apps would, but for Argo CD's own."""
    objects = (obj for app in apps for obj in app["objects"] or ())
    crds = [it for it in objects if it["kind"] == "CustomResourceDefinition"]
    if crds := [it for it in crds if it["spec"]["names"]["kind"] not in SHORT_NAMES]:
        lab.apply(*crds)
        lab.kubectl("wait", "--for=condition=Established", "--timeout=180s", "crd", "--all")


def judge(ours: Json, ask: Callable[[], list[Json]]) -> tuple[str, str]:
    verdict, detail = judge_objects(ours, ask)
    if ASSUMPTION not in (said := json.dumps([ours["warnings"], ours["error"]])):
        return verdict, detail
    question = re.search(f'{ASSUMPTION}: ([^";\\\\]*)', said)
    return ("equal, and names an assumption" if verdict == "equal" else ASSUMED), question[1] if question else ""


def judge_objects(ours: Json, ask: Callable[[], list[Json]]) -> tuple[str, str]:
    def lines_of(objects: list[Json]) -> list[str]:
        return "\n".join(map(comparable, objects)).splitlines()

    theirs: list[Json] | LabError
    try:
        theirs = ask()
    except LabError as failure:
        theirs = failure
    if isinstance(theirs, LabError):
        return ("fails in both", str(ours["error"])) if ours["error"] else ("fails in Argo CD only", str(theirs)[-600:])
    if ours["error"]:
        return "fails in undry only", str(ours["error"])
    before, after = lines_of(theirs), lines_of(ours["objects"])
    if before != after and len(before) == len(after) == len(again := lines_of(ask())):
        # What differs between two of Argo CD's own answers is random.
        after = [own if one == other else one for own, one, other in zip(after, before, again, strict=True)]
    lines = list(difflib.unified_diff(before, after, "Argo CD", "undry", lineterm=""))
    return ("different" if lines else "equal"), "\n".join(lines[:40])


def compare(lab: Lab, checkout: Path, options: list[str], scratch: Path, defaults: bool) -> collections.Counter[str]:
    served = serve(lab, checkout, scratch / "served.git")
    own = {identity(line.split()[1]) for line in git(checkout, "remote", "--verbose").splitlines()}
    options = options if defaults else [*capabilities(lab), *options]
    listing, rendered = (ask_undry(lab, checkout, command, options) for command in ("apps", "render"))
    if defaults:
        install_crds(lab, rendered["apps"])
    counts: collections.Counter[str] = collections.Counter()
    for app, ours in zip(listing["apps"], rendered["apps"], strict=True):
        verdict, detail = judge(ours, partial(ask_lab, lab, app["application"], own, served))
        counts[verdict] += 1
        print(f"{app['name']}: {verdict}", *(f"    {line}" for line in detail.splitlines()), sep="\n", flush=True)
    for error in rendered["errors"]:
        print(f"not compared: {error}")
    return counts


def main() -> int | str:
    parser = argparse.ArgumentParser(prog="compare-with-lab", description=__doc__)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for argocd-cm")
    parser.add_argument("--defaults", action="store_true", help="tell undry nothing, and give the lab the apps' CRDs")
    parser.add_argument("checkout", type=Path, help="a git work tree; Argo CD sees only what is committed")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="paths and options for undry")
    args = parser.parse_args()
    running = None if args.set or args.defaults else os.environ.get("ARGOCD_LAB_DIR")
    try:
        with tempfile.TemporaryDirectory(prefix="compare-") as scratch, contextlib.ExitStack() as stack:
            lab = Lab(Path(running or scratch))
            if not running:
                stack.callback(lab.down)
                lab.up(controller=False, hydrator=False)
                settings = dict(setting.split("=", 1) for setting in args.set)
                lab.kube("PATCH", "api/v1/namespaces/argocd/configmaps/argocd-cm", {"data": settings})
            counts = compare(lab, args.checkout.resolve(), args.options, Path(scratch), args.defaults)
    except (LabError, OSError, subprocess.CalledProcessError) as problem:
        return f"compare-with-lab: {problem}"
    print(f"{counts.total()} apps:", ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 0 if counts and all(verdict in AGREED for verdict in counts) else 1
