"""Argo CD's custom resource definitions: its own where the caller has them, else schemaless stand-ins."""

import os
from pathlib import Path

from tools.conda import CHECKOUT
from tools.lab.base import Json, LabError

SHORT_NAMES = {"Application": ["app", "apps"], "ApplicationSet": ["appset", "appsets"], "AppProject": ["appprojs"]}


def find_crds(chosen: Path | None = None) -> Path | None:
    if named := chosen or os.environ.get("ARGOCD_LAB_CRDS"):
        if not any(Path(named).glob("*.yaml")):
            raise LabError(f"{named} holds no CRDs; name a copy of Argo CD's manifests/crds/*-crd.yaml")
        return Path(named).resolve()
    beside = CHECKOUT.parent / "shared/lab/crds"
    return beside if beside.is_dir() else None


def find_crds_of(version: str) -> Path | None:
    """Another version's are in a subfolder of its name."""
    default = find_crds()
    return default / version if default and (default / version).is_dir() else None


def schemaless_crd(kind: str) -> Json:
    plural = f"{kind.lower()}s"
    version = {
        "name": "v1alpha1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        # Argo CD writes an Application's status through the main resource.
        "subresources": {"status": {}} if kind == "ApplicationSet" else {},
    }
    names = {"kind": kind, "plural": plural, "shortNames": SHORT_NAMES[kind]}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.argoproj.io"},
        "spec": {"group": "argoproj.io", "scope": "Namespaced", "names": names, "versions": [version]},
    }
