"""The stock cases in stock/*.cases.yaml, and real Argo CD's answers to them.

A case is the `spec` of an ApplicationSet. To record again: python -m tests.appset.cases
"""

import copy
import json
import tempfile
from pathlib import Path

from tests.support.repos import make_repo
from tools.lab import Lab, LabError, wait
from undry.golang.yaml.reader import load, load_all

FOLDER = Path(__file__).parent / "stock"
URL = "https://git.example.com/sets/fleet.git"
DESTINATION = {"server": "https://kubernetes.default.svc"}
PLACEMENT_CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "placements.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Placement", "plural": "placements"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


def application_set(spec, name="fleet"):
    spec = copy.deepcopy(spec)
    spec["template"]["spec"] = {"project": "default", "destination": DESTINATION} | spec["template"].get("spec", {})
    metadata = {"name": name, "namespace": "argocd"}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": metadata, "spec": spec}


def stock_cases():
    return {
        f"{file.name.split('.')[0]}/{name}": application_set(spec)
        for file in sorted(FOLDER.glob("*.cases.yaml"))
        for name, spec in load(file.read_bytes()).items()
    }


def answers():
    return json.loads((FOLDER / "answers.json").read_text())


def make_repository(path, url=URL):
    files = load((FOLDER / "repository.yaml").read_bytes())
    return make_repo(path, {name: text.encode() for name, text in files.items()}, url=url)


def cluster_resources():
    return load_all((FOLDER / "cluster-resources.yaml").read_bytes())


def by_name(applications):
    return sorted(applications, key=lambda application: application["metadata"]["name"])


def ask(lab, document):
    try:
        return {"applications": by_name(lab.generate(document))}
    except LabError as refusal:
        return {"error": str(refusal).split("\n")[0]}


def ask_all(lab, scratch):
    """Needs a lab of its own, because a cluster generator sees every cluster."""
    lab.map(URL, make_repository(scratch / "fleet").path)
    lab.apply(PLACEMENT_CRD)
    wait("the CRD", lambda: "placements" in lab.kubectl("api-resources", "--api-group=example.com", "-oname"))
    resources = cluster_resources()
    # Client-side apply would add an annotation, which the generator would pass on.
    (scratch / "resources.json").write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": resources}))
    lab.kubectl("create", "-f", str(scratch / "resources.json"))
    cases = stock_cases()
    wait("the clusters", lambda: len(ask(lab, cases["clusters/all-flat"]).get("applications", ())) == 4, 60)
    return {name: ask(lab, document) for name, document in cases.items()}


def record():
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(Path(scratch, "lab"))
        lab.up(hydrator=False, controller=False)
        try:
            found = ask_all(lab, Path(scratch))
        finally:
            lab.down()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(answer, sort_keys=True)}" for name, answer in found.items())
    (FOLDER / "answers.json").write_text("{\n" + lines + "\n}\n")


if __name__ == "__main__":
    record()
