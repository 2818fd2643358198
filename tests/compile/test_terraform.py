"""Typed output, planned and applied by real OpenTofu with the kubernetes provider 2.26."""

import json
import os
import subprocess

import pytest

from tests.compile.scenes import AWKWARD, STRUCTURED, define, helm_app, list_set, project, shared
from tests.support.documents import application
from tests.support.labs import unique
from tests.support.programs import program, unavailable
from tools import conda
from tools.lab.crds import find_crds
from undry.compile.output.terraform import as_terraform
from undry.golang.yaml.reader import load, load_all

# The provider takes half a minute of CPU to read the schema of ApplicationSet, on each plan.
WITH_SETS = bool(os.environ.get("TERRAFORM_WITH_SETS"))
PLURALS = ("applications", "appprojects", *(["applicationsets"] if WITH_SETS else []))
PROVIDER = """
terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}
"""


@pytest.fixture
def tofu(tmp_path):
    """Runs OpenTofu in the folder `tofu.folder`, with no registry to reach."""
    executable = program("tofu", "opentofu=1.11.5")
    folder = tmp_path / "terraform"
    folder.mkdir()
    env = {"HOME": str(tmp_path), "TF_CLI_CONFIG_FILE": str(tmp_path / "tofurc"), "TF_CLI_ARGS": "-no-color"}
    (tmp_path / "tofurc").write_text("")

    def run(*args, check=True):
        done = subprocess.run([executable, *args], cwd=folder, env=env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    run.folder, run.env = folder, env
    return run


@pytest.fixture
def provider(tofu, lab):
    mirror = conda.install("terraform-provider-kubernetes=2.26.0").parent / "plugins"
    (tofu.folder / "provider.tf").write_text(PROVIDER)
    tofu.env["KUBE_CONFIG_PATH"] = str(lab.kubeconfig)
    tofu("init", f"-plugin-dir={mirror}")
    return tofu


@pytest.fixture
def crds():
    return find_crds() or unavailable("Argo CD's CRDs are needed: set ARGOCD_LAB_CRDS")


def planned(tofu):
    """The actions that a saved plan holds, by the resource's kind and name."""
    tofu("plan", "-out=plan")
    changes = json.loads(tofu("show", "-json", "plan").stdout)["resource_changes"]
    return {change["name"].rpartition("_")[2]: change["change"]["actions"] for change in changes}


def test_every_text_reads_back_as_it_was_and_is_formatted(tofu):
    texts = ["${a}", "$${a}", "$$${a}", "%{if}", "%%{x}", "$%{x}", "\\${a}", "a\tb\x01\r\n", "a $", "  a\n  b\n"]
    texts += [f"key: {text}\n  more\n" for text in texts] + ["a\n\nb\n", "a\nEOT\n", "a\n \nb\n", "\n", "$\n{\n"]
    data = {"texts": texts, "keyed": {text: text for text in texts}, "for": {"null": None}, **AWKWARD, **STRUCTURED}
    obj = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "1.a"}, "data": data}
    block = as_terraform([obj | {"status": {}}])
    (tofu.folder / "a.tf").write_text(block)
    assert tofu("fmt", "-check", "-diff", check=False).stdout == ""
    (tofu.folder / "a.tf").write_text('output "o" {\n  value =' + block.partition("manifest =")[2])
    tofu("apply", "-auto-approve")
    assert json.loads(tofu("output", "-json", "o").stdout) == obj


def resources(namespace, values):
    """The second app has two differently shaped sources."""
    several = application("several")
    several["spec"]["sources"] = [
        helm_app("x", valuesRef={"name": "shared"}, valueFiles=["$v/a.yaml"])["spec"]["source"],
        application("x", "overlay", source={"ref": "v", "kustomize": {"namePrefix": "a-"}})["spec"]["source"],
    ]
    template = helm_app("s-{{n}}", valuesObject=values)
    everything = [helm_app("single", valuesObject=values), several]
    everything += [list_set("set", [{"n": "1"}], template)] if WITH_SETS else []
    everything += [project("project", valuesNamespaces=["a"]), shared("shared", **values)]
    return [it | {"metadata": it["metadata"] | {"namespace": namespace}} for it in everything]


@pytest.mark.slow
@pytest.mark.parametrize("schema", ["stock", "typed"])
def test_a_values_change_is_an_update_in_place(undry, repo, lab, namespace, provider, crds, schema):
    group = "argoproj.io"
    if schema == "typed":
        # Under another group, since other tests need the stock CRDs meanwhile.
        group = f"{unique('typed')}.example.com"
        typed = undry("crds", *(f"--typed={file}" for file in sorted(crds.glob("*.yaml")))).ok()
        assert "drops helm.valuesObject from every existing Application" in typed.stderr
        assert "preserve-unknown-fields" not in typed.stdout
        renamed = load_all(typed.stdout.replace("argoproj.io", group))
        define(lab, *(crd for crd in renamed if crd["spec"]["names"]["plural"] in PLURALS))

    def write(values):
        repo.write({"apps.yaml": resources(namespace, values)})
        text = undry("compile", "apps.yaml", "-o", "terraform").ok().stdout
        (provider.folder / "apps.tf").write_text(text.replace('"argoproj.io/v1alpha1', f'"{group}/v1alpha1'))

    updated = ["single", "several", *(["set"] if WITH_SETS else [])]
    try:
        write({"replicas": 1, "note": "${var.x} %{if}"})
        provider("apply", "-auto-approve")
        write(changed := {"replicas": "two", "hosts": ["a", {"b": 1}], "note": "${var.y}"})
        assert planned(provider) == {"project": ["no-op"]} | {name: ["update"] for name in updated}
        provider("apply", "plan")
        assert set(map(tuple, planned(provider).values())) == {("no-op",)}
        stored = json.loads(lab.kubectl("get", f"applications.{group}", "several", "-n", namespace, "-ojson"))
        assert load(stored["spec"]["sources"][0]["helm"]["values"]) == changed
    finally:
        lab.kubectl("delete", ",".join(f"{it}.{group}" for it in PLURALS), "--all", "-n", namespace)
        if schema == "typed":
            lab.kubectl("delete", "--wait=false", *(f"crd/{it}.{group}" for it in PLURALS))


@pytest.mark.slow
def test_the_same_change_in_values_object_is_a_replacement(lab, namespace, provider, crds):
    """The trouble that typed output avoids."""
    for values in {"replicas": 1}, {"replicas": "two", "hosts": ["a"]}:
        (provider.folder / "apps.tf").write_text(as_terraform(resources(namespace, values)[:1]))
        actions = planned(provider)
        provider("apply", "plan")
    lab.delete("Application", "single", namespace)
    assert actions == {"single": ["delete", "create"]}
