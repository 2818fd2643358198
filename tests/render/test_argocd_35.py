"""What changes with Argo CD 3.5. The lab runs 3.4, so these follow 3.5.1's source."""

import pytest

from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.programs import bin_folder, program
from tests.support.rendering import data, failure
from tests.support.repos import URL, make_repo

NEW = ("--offline", "--argocd-version", "3.5")
TELLING = (
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {helm: {{ .Capabilities.HelmVersion.Version }} }}"
)


@pytest.fixture(autouse=True)
def both_helms(undry):
    undry.env["PATH"] += f":{bin_folder(program('helm', 'kubernetes-helm=4.2.0'))}"


@pytest.mark.parametrize("version", ["v3", "v4"])
def test_helm_4_renders_everything(undry, tmp_path, version):
    app = application("web", "web", source={"helm": {"version": version}})
    repo = make_repo(
        tmp_path, chart_files("web", folder="web") | {"web/templates/map.yaml": f"\n{TELLING}", "app.yaml": app}
    )
    assert data(undry, repo, *NEW)["web"]["helm"].startswith("v4.")
    if version == "v4":
        assert "'v4' is not supported" in failure(undry, repo)
    else:
        assert data(undry, repo)["web"]["helm"].startswith("v3.")


def test_helm_4_builds_local_and_remote_dependencies(undry, tmp_path, published):
    url = "https://charts.example.com"
    dependencies = [
        {"name": "web", "version": "1.x", "repository": url},
        {"name": "lib", "version": "*", "repository": "file://../lib"},
    ]
    files = chart_files("shop", folder="shop", dependencies=dependencies) | chart_files("lib", folder="lib")
    repo = make_repo(tmp_path, files | {"app.yaml": application("shop", "shop"), "undry.yaml": "argocdVersion: '3.5'"})
    assert set(data(undry, repo, "--offline", "--repo-map", f"{url}={published}")) == {"shop", "web", "lib"}


@pytest.mark.parametrize("revision", ["1.x", "1.2.0"])
def test_tag_prefix(undry, tmp_path, revision):
    app = application("web", "web", source={"targetRevision": revision, "tagPrefix": "web/"})
    repo = make_repo(tmp_path, {"app.yaml": app, "web/map.yaml": config_map("prefixed")})
    repo.tag("web/1.2.0")
    repo.commit({"web/map.yaml": config_map("plain")})
    repo.tag("1.2.0")
    assert (list(data(undry, repo)), list(data(undry, repo, *NEW))) == (["plain"], ["prefixed"])


def test_a_lone_source_can_define_a_ref(undry, tmp_path):
    source = {"repoURL": URL, "path": "web", "ref": "self", "helm": {"valueFiles": ["$self/red.yaml"]}}
    files = {"app.yaml": application("web", sources=[source]), "red.yaml": "colour: red"}
    repo = make_repo(tmp_path, chart_files("web", folder="web") | files)
    assert "no source has that ref" in failure(undry, repo)
    assert data(undry, repo, *NEW)["web"]["colour"] == "red"
