"""Puts the same mutations to the API server, to `undry check` and, if it is given, to kubeconform."""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import yaml

from tools.differential.mutations import Json, Mutation, mutations, read_seeds
from tools.differential.server import GATE_CRD, Server

_URL = "https://git.example.com/acme/mutations.git"
# What a schema alone can tell.
SCHEMA_RULES = {"schema", "unknown-field"}


class Trial(NamedTuple):
    mutation: Mutation
    # Empty if the server accepts it.
    refusal: str
    # Those of `undry check`.
    errors: list[Json]
    warnings: list[Json]

    def __str__(self) -> str:
        ours = "; ".join(f"{it['message']} [{it['rule']}]" for it in self.errors)
        return f"{self.mutation}\n  server: {self.refusal[:400] or 'accepts'}\n  undry: {ours or 'no error'}"


def creations(server: Server, folder: Path, count: int, random_seed: int) -> list[Trial]:
    """Each mutation as a new object, and each seed too."""
    seeds = read_seeds()
    chosen = [*(Mutation(seed, seed, "unchanged") for seed in seeds), *mutations(seeds, count, random_seed)]
    _write_fleet(folder, server.namespace, [it.obj for it in chosen], [])
    return _trials(chosen, [server.create(it.obj) for it in chosen], folder)


def updates(server: Server, folder: Path, count: int, random_seed: int) -> list[Trial]:
    """Each mutation as an edit of its seed, under server-side apply.

    The server drops a map that an edit empties, and so accepts some manifests that it would refuse on a new cluster.
    Those count as refused.
    """
    seeds = read_seeds()
    chosen = mutations(seeds, count, random_seed, keep_name=True)
    # A quota or a webhook would judge the others.
    refusals = {}
    helpers = [seed for seed in seeds if seed["kind"] == "StorageClass"]
    for seed in sorted(seeds, key=lambda seed: seed not in helpers):
        server.store(seed)
        refusals |= {index: server.update(it.obj) for index, it in enumerate(chosen) if it.seed is seed}
        if seed not in helpers:
            server.remove(seed)
    for seed in helpers:
        server.remove(seed)
    answers = [refusals[index] or server.create(it.obj) for index, it in enumerate(chosen)]
    options = ["ServerSideApply=true"]
    _write_fleet(folder, server.namespace, [it.seed for it in chosen], options)
    _write_fleet(folder, server.namespace, [it.obj for it in chosen], options)
    return _trials(chosen, answers, folder, "--changed", "--base", "HEAD~1")


def kubeconform_refuses(program: Path, schemas: str, folder: Path) -> set[int]:
    """The trials that it finds invalid, in its strict mode. `schemas` is its -schema-location."""
    argv = [program, "-strict", "-ignore-missing-schemas", "-output", "json", "-schema-location", schemas, "objects"]
    report = json.loads(subprocess.run(argv, cwd=folder, capture_output=True, text=True).stdout)
    return {int(Path(it["filename"]).parent.name) for it in report["resources"] if it["status"] != "statusSkipped"}


def _write_fleet(folder: Path, namespace: str, objects: Iterable[Json], options: list[str]) -> None:
    """An app for each object, on a cluster of its own so that they know nothing of each other."""
    apps = []
    for index, obj in enumerate(objects):
        (folder / f"objects/{index}").mkdir(parents=True, exist_ok=True)
        (folder / f"objects/{index}/object.json").write_text(json.dumps(obj))
        spec = {
            "project": "default",
            "source": {"repoURL": _URL, "path": f"objects/{index}"},
            "destination": {"server": f"https://cluster-{index}.example.com", "namespace": namespace},
            "syncPolicy": {"syncOptions": [*options, "CreateNamespace=true"]},
        }
        metadata = {"name": f"trial-{index}", "namespace": "argocd"}
        apps.append({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec})
    (folder / "apps.yaml").write_text("\n---\n".join(map(json.dumps, apps)))
    (folder / "undry.yaml").write_text(yaml.safe_dump({"roots": ["apps.yaml"], "urls": [_URL]}))
    identity = ("-c", "user.name=Example", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
    for arguments in (("init", "-qb", "main"), ("add", "-A"), (*identity, "commit", "-qm", "Write the objects")):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def _trials(chosen: list[Mutation], refusals: list[str], folder: Path, *options: str) -> list[Trial]:
    argv = [sys.executable, "-m", "undry", "check", "-o", "json", "--rev", "HEAD", "--schemas", GATE_CRD, *options]
    done = subprocess.run(argv, cwd=folder, capture_output=True, text=True)
    report = json.loads(done.stdout or "{}")
    if not report or report["errors"]:
        raise RuntimeError(f"undry check did not finish: {report.get('errors') or done.stderr}")
    found = defaultdict(list)
    for finding in report["findings"]:
        found[finding["app"], finding["severity"]].append(finding)
    return [
        Trial(mutation, refusal, found[f"trial-{index}", "error"], found[f"trial-{index}", "warning"])
        for index, (mutation, refusal) in enumerate(zip(chosen, refusals, strict=True))
    ]
