"""The chart and the Containerfile. The chart's RBAC is what every other test here runs with."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml

from tests.controller.stage import CHART, chart_objects
from tests.support.charts import chart_files
from tests.support.documents import application
from tests.support.labs import unique
from tests.support.programs import debian_program
from tests.support.repos import make_repo
from undry.cli.commands.controller import command
from undry.model.argocd_versions import DEFAULT_ARGOCD, rules_of
from undry.version import VERSION

ROOT = CHART.parents[1]
PROGRAMS = {"ca-certificates": "update-ca-certificates", "openssh-client": "ssh"}
EVERYTHING = {
    "applicationNamespaces": ["team-*"],
    "webhook": {"secretName": "hooks"},
    "extraArgs": ["--keep-going"],
    "extraEnv": [{"name": "TZ", "value": "UTC"}],
    "extraVolumes": [{"name": "more", "emptyDir": {}}],
    "extraVolumeMounts": [{"name": "more", "mountPath": "/more"}],
    "nodeSelector": {"pool": "tools"},
    "liveReads": [{"apiGroups": [""], "resources": ["namespaces"], "verbs": ["*"]}],
}


def pod_of(objects):
    return next(obj for obj in objects if obj["kind"] == "Deployment")["spec"]["template"]["spec"]


def grants(objects):
    roles = (obj for obj in objects if obj["kind"].endswith("Role"))
    rules = ((role["metadata"].get("namespace"), rule) for role in roles for rule in role["rules"])
    return {
        (where, resource, verb) for where, rule in rules for resource in rule["resources"] for verb in rule["verbs"]
    }


def test_the_chart_grants_little_and_nothing_cluster_wide():
    granted = grants(chart_objects(applicationNamespaces=["team"]))

    assert {where for where, _, _ in granted} == {"argocd", "team"}
    assert {resource for where, resource, _ in granted if where == "team"} == {
        "applications",
        "applicationvalues",
        "events",
    }
    writes = {
        (resource, verb) for _, resource, verb in granted if verb not in ("list", "watch") and resource != "leases"
    }
    assert writes == {("applications", "patch"), ("events", "create")}


def test_a_glob_opens_no_secret_and_a_live_read_is_only_a_read():
    everywhere = {(resource, verb) for where, resource, verb in grants(chart_objects(**EVERYTHING)) if not where}

    assert {resource for resource, _ in everywhere} == {"applications", "applicationvalues", "events", "namespaces"}
    assert {verb for resource, verb in everywhere if resource == "namespaces"} == {"get"}


def test_the_pod_passes_the_restricted_security_standard(lab_without_hydrator):
    lab, space, objects = lab_without_hydrator, unique(), chart_objects(**EVERYTHING)
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    lab.kube("POST", "api/v1/namespaces", {"metadata": {"name": space, "labels": labels}})
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "namespace": space}, "spec": pod_of(objects)}

    lab.kubectl("create", "--dry-run=server", "-f-", stdin="\n".join(map(json.dumps, [*objects, pod])))

    (container,) = pod["spec"]["containers"]
    assert container["securityContext"]["readOnlyRootFilesystem"] is True
    assert {"cpu", "memory"} <= container["resources"]["limits"].keys()


def test_the_command_takes_the_charts_arguments():
    name, *args = pod_of(chart_objects(**EVERYTHING))["containers"][0]["args"]

    given = command.make_context(name, args).params

    assert (given["listen"], given["application_namespaces"], given["keep_going"]) == (("", 8080), ("team-*",), True)
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == VERSION


def instructions(word):
    text = (ROOT / "Containerfile").read_text().replace("\\\n", "")
    return re.findall(rf"(?m)^{word} (.*)", text)


@pytest.mark.slow
def test_the_images_install_steps_give_a_working_undry(undry, tmp_path):
    """The steps that build the image's one folder, with that folder and the source somewhere else."""
    prefix, source = tmp_path / "prefix", tmp_path / "source"
    variables = dict(it.split("=") for it in instructions("ARG")) | {"PREFIX": str(prefix), "SOURCE": str(source)}
    assert {name: variables[name.upper()] for name in ("helm", "kustomize")} == rules_of(DEFAULT_ARGOCD).tools
    source.mkdir()
    for *names, _ in (line.split() for line in instructions("COPY") if "$SOURCE" in line):
        for name in names:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    for step in (step for step in instructions("RUN") if "$PREFIX" in step):
        done = subprocess.run(step, shell=True, env=os.environ | variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    shutil.rmtree(source)
    files = chart_files("web", folder="web") | {"kustomized/kustomization.yaml": "configMapGenerator: [{name: made}]"}
    repo = make_repo(tmp_path / "repo", files | {"apps.yaml": [application(it, it) for it in ("web", "kustomized")]})

    packages = re.search(r"--no-install-recommends (.*?) +&&", " ".join(instructions("RUN")))[1].split()
    folders = {str(debian_program(PROGRAMS.get(package, package), package).parent) for package in packages}

    def run(*args):
        env = undry.env | {"PATH": ":".join([f"{prefix}/bin", *folders]), "TINI_SUBREAPER": "1"}
        return subprocess.run(
            [*json.loads(instructions("ENTRYPOINT")[0]), *args], cwd=repo, env=env, capture_output=True, text=True
        )

    rendered = run("render", "--offline")
    assert rendered.returncode == 0, rendered.stderr
    assert "colour: grey" in rendered.stdout
    assert "name: made-" in rendered.stdout
    # It gets this far only with the `kube` extra.
    assert "no kubeconfig" in run(*json.loads(instructions("CMD")[0])).stderr
