"""Helm's `lookup`, for apps that opt in. The expected output is that of Helm itself, with a real API server."""

import subprocess

import pytest

from tests.hydrate.world import World
from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.labs import unique
from tests.support.programs import program
from undry.golang.yaml.reader import load_all
from undry.golang.yaml.writer import dump_all

TEMPLATE = """\
{{- $pointer := lookup "v1" "ConfigMap" .Release.Namespace "pointer" }}
{{- $service := $pointer.data.service | lookup "v1" "Service" .Release.Namespace }}
apiVersion: v1
kind: ConfigMap
metadata: {name: found}
data:
  port: "{{ (index $service.spec.ports 0).port }} {{ eq (index $service.spec.ports 0).port 8080 }}"
  text: {{ (lookup "v1" "ConfigMap" .Release.Namespace "pointer").data.text | quote }}
  absent: "{{ if lookup "v1" "ConfigMap" .Release.Namespace "absent" }}yes{{ else }}no{{ end }}"
  listed: "{{ range (lookup "v1" "Service" .Release.Namespace "").items }}{{ .metadata.name }}{{ end }}"
"""
SERVICE = {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "db"}, "spec": {"ports": [{"port": 8080}]}}
OBJECTS = [config_map("pointer", service="db", text='"{{ é }}"\n`\\'), SERVICE]


def fleet(
    namespace="shop", template=TEMPLATE, kinds=("ConfigMap", "Service", "Secret"), rules=({"branch": "env/dev"},)
):
    app = application(namespace, "shop")
    app["metadata"]["annotations"] = {"undry.dev/helm-lookup": "true"}
    allowed = {"namespaceReadOnlyAllowlist": [{"group": "", "kind": kind} for kind in kinds]}
    files = {name: it for name, it in chart_files("shop", folder="shop").items() if "templates" not in name}
    files |= {"app.yaml": app, "project.yaml": application("default") | {"kind": "AppProject", "spec": allowed}}
    return files | {"shop/templates/found.yaml": template, "undry.yaml": {"hydrate": {"rules": list(rules)}}}


@pytest.fixture
def resources(tmp_path):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": "hunter2-hunter2"}}
    (tmp_path / "cluster.yaml").write_text(dump_all([*OBJECTS, secret]))
    return "--resources", tmp_path / "cluster.yaml"


def test_the_lock_gives_what_helm_finds_on_the_cluster(lab, undry, tmp_path):
    namespace = unique()
    lab.ensure("Namespace", namespace)
    lab.apply(*(it | {"metadata": it["metadata"] | {"namespace": namespace}} for it in OBJECTS))
    world = World(undry, tmp_path, fleet(namespace))
    helm = [program("helm"), "template", world.work.path / "shop", "-n", namespace, "--dry-run=server"]
    expected = load_all(subprocess.run([*helm, "--kubeconfig", lab.kubeconfig], capture_output=True, check=True).stdout)

    assert "undry lock --live" in world.run("render").stderr
    world.run("lock", "--live", env={"KUBECONFIG": lab.kubeconfig}).ok()
    world.merge({})
    world.push("--locked")
    assert load_all(world.manifest(namespace)) == expected
    assert expected[0]["data"]["port"] == "8080 true"
    world.run("verify", "env/dev").ok()


def test_a_new_answer_shows_in_the_preview(undry, tmp_path, resources):
    world = World(undry, tmp_path, fleet())
    world.run("lock", *resources).ok()
    world.merge({})
    resources[1].write_text(resources[1].read_text().replace("8080", "9090"))
    assert world.run("diff").code == 0
    world.run("lock", "--update", *resources).ok()
    assert "9090 false" in world.run("diff").stdout


def test_a_secret_is_never_found(undry, tmp_path, resources):
    template = dump_all([config_map("found", a="{{ lookup `v1` `Secret` `shop` `db` | toJson }}")])
    world = World(undry, tmp_path, fleet(template=template))
    world.run("lock", *resources).ok()
    assert "hunter2" not in (world.work.path / "undry.lock").read_text()
    assert load_all(world.run("render", *resources).ok().stdout)[0]["data"] == {"a": "{}"}


@pytest.mark.parametrize(
    ("files", "complaint"),
    [(fleet(kinds=["ConfigMap"]), "does not allow reading"), (fleet(rules=()), "Argo CD renders this app itself")],
)
def test_what_may_not_be_read_is_refused(undry, tmp_path, resources, files, complaint):
    result = World(undry, tmp_path, files).run("render", *resources)
    assert result.code == 2 and complaint in result.stderr
