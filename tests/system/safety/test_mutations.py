"""No input ends in a traceback or an internal error. For a long campaign, set MUTATIONS to a number of rounds."""

import copy
import json
import os
import random
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.charts import chart_files
from tests.support.documents import config_map
from tests.support.repos import URL, make_repo

ROUNDS = int(os.environ.get("MUTATIONS", 3))
FIRST = int(os.environ.get("MUTATIONS_FROM", 0))
SEEDS = yaml.safe_load(Path(__file__).with_name("realistic.yaml").read_text())
OTHER_FILES = chart_files("web", folder="chart") | {
    "chart/prod.yaml": {"colour": "red"},
    "plain/map.yaml": config_map("plain"),
    "overlay/map.yaml": config_map("web", colour="grey"),
    "overlay/settings.env": "a=b\n",
    "clusters/eu/config.json": {"name": "eu", "replicas": 2},
}
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, [], {}, [None], [[]], [{}], {"": None}, {"a": {"b": []}}, ["a", 1]),
    *("", " ", ".", "..", "/", "-", "*", "[", "{", "\\", "a\nb", "\0", "é\u202e😀", "x" * 5000, "$", "$ref/", "%zz"),
    *("{{", "{{ . }}", "{{ .a.b }}", "${{ . }}", "a: [", "a=b,c", "@", "a://", "http://[", "oci://", ">=1 <", "1e999"),
]
COMMANDS = ["render -o json", "diff -o markdown", "check", "compile .", "apps", "lock --check", "render --as-applied"]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def mutated(rng, document):
    """One value replaced, removed, wrapped or moved."""
    document = copy.deepcopy(document)
    every = list(places(document))
    (holder, key), (donor, taken) = rng.choice(every), rng.choice(every)
    match rng.randrange(10):
        case 0:
            del holder[key]
        case 1:
            holder[key] = rng.choice([[holder[key]], {"a": holder[key]}])
        case 2:
            holder[key] = copy.deepcopy(donor[taken])
        case 3 if isinstance(holder[key], str):
            cut = rng.randrange(len(holder[key]) + 1)
            holder[key] = holder[key][:cut] + str(rng.choice(ODD_VALUES)) + holder[key][cut:]
        case _:
            holder[key] = rng.choice(ODD_VALUES)
    return document


def renamed(document, suffix):
    document = copy.deepcopy(document)
    for metadata in document["metadata"], document["spec"].get("template", {}).get("metadata", {"name": ""}):
        metadata["name"] += suffix
    return document


def mutants(rng, file):
    """Files to write. Definitions are independent, so one run tries many of them."""
    if file.startswith("apps/"):
        return {f"apps/mutant-{n}.yaml": mutated(rng, renamed(SEEDS[file], f"-{n}")) for n in range(8)}
    return {file: mutated(rng, SEEDS[file])}


@pytest.fixture
def run(undry, schema_cache):
    shutil.copytree(schema_cache, undry.cache / "schemas")
    undry.env["UNDRY_DEBUG"] = "1"
    return lambda repo, command: undry(*command.split(), "--offline", cwd=repo)


def test_the_seeds_are_valid(run, tmp_path):
    apps = run(make_repo(tmp_path, OTHER_FILES | SEEDS), "render -o json").ok().json()["apps"]
    assert len(apps) == 7 and all(app["objects"] for app in apps)


@pytest.mark.parametrize("file", SEEDS)
def test_a_mutant_is_rendered_or_refused(run, tmp_path, file):
    needed = {name: value for name, value in SEEDS.items() if not name.startswith("apps/")}
    repo = make_repo(tmp_path, OTHER_FILES | needed | {"apps/overlay.yaml": SEEDS["apps/overlay.yaml"]})
    faults = {}
    for number in range(FIRST, FIRST + ROUNDS):
        rng = random.Random(f"{file} {number}")
        files, command = mutants(rng, file), rng.choice([*COMMANDS, "hydrate"])
        repo.write({name: json.dumps(value).encode() for name, value in files.items()})
        if command == "hydrate":
            repo.commit()
            command += f" --repo-map {URL}={repo}"
        result = run(repo, command)
        if "Traceback" in result.stderr or "internal error" in result.stderr + result.stdout:
            faults[result.stderr.partition("Traceback")[2][-700:]] = f"round {number}: {command}"
    assert not faults, "\n".join(f"{where}\n{fault}" for fault, where in faults.items())
