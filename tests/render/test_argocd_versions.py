"""Rules of versions that the lab has no build of. The expected values follow Argo CD's source at those releases."""

import pytest

from tests.hydrate.world import World, hydrated_app, plain
from tests.support.charts import chart_files, package
from tests.support.documents import application, config_map
from tests.support.programs import program
from tests.support.rendering import data, failure, objects
from tests.support.repos import URL, Executable, make_repo, write_files
from undry.model.argocd_versions import parse_argocd_version, rules_of

OCI = "oci://registry.example.com/charts/web"


def options(version):
    return "--offline", "--argocd-version", version, "--helm", program("helm"), "--kustomize", program("kustomize")


@pytest.mark.parametrize(
    ("version", "expected"),
    [("3.3", "red <no value>"), ("3.4", "<no value> web"), ("3.4.3", "<no value> web"), ("v3.4.4", "red web")],
)
def test_whose_parameters_a_second_generators_values_see(undry, tmp_path, version, expected):
    git = {"repoURL": URL, "revision": "main", "directories": [{"path": "web"}]}
    git["values"] = {"team": "{{ .team }}", "folder": "{{ .path.basename }}"}
    template = application("web", "web")
    template["metadata"]["annotations"] = {"seen": "{{ .values.team }} {{ .values.folder }}"}
    matrix = {"generators": [{"list": {"elements": [{"team": "red"}]}}, {"git": git}]}
    spec = {"goTemplate": True, "generators": [{"matrix": matrix}]}
    spec["template"] = {key: template[key] for key in ("metadata", "spec")}
    files = {"set.yaml": template | {"kind": "ApplicationSet", "metadata": {"name": "set"}, "spec": spec}}
    repo = make_repo(tmp_path, files | {"web/map.yaml": config_map("web")})
    [app] = undry("apps", "-o", "json", *options(version), cwd=repo).ok().json()["apps"]
    assert app["application"]["metadata"]["annotations"]["seen"] == expected


@pytest.mark.parametrize(
    ("version", "expected"), [("2.13", ""), ("2.14", "{short}"), ("3.0", "default{short}"), ("3.2", "default{short}")]
)
def test_variables_come_with_their_version(undry, tmp_path, version, expected):
    parameter = {"name": "colour", "value": "x$ARGOCD_APP_PROJECT_NAME$ARGOCD_APP_REVISION_SHORT_8"}
    app = application("web", "web", source={"helm": {"parameters": [parameter]}})
    repo = make_repo(tmp_path, chart_files("web", folder="web") | {"app.yaml": app})
    assert data(undry, repo, *options(version))["web"]["colour"] == "x" + expected.format(short=repo.sha()[:8])


@pytest.mark.parametrize(
    ("source", "too_old", "new_enough"),
    [
        ({"targetRevision": "1.x"}, "2.11", "2.12"),
        ({"kustomize": {"patches": [{"patch": "[]", "target": {"kind": "Pod"}}]}}, "2.14.2", "2.14.3"),
        ({"kustomize": {"components": ["gone"], "ignoreMissingComponents": True}}, "3.0.12", "3.0.13"),
    ],
)
def test_what_an_older_version_fails_on(undry, tmp_path, source, too_old, new_enough):
    files = {"web/kustomization.yml": "resources: [map.yaml]", "web/map.yaml": config_map("web")}
    repo = make_repo(tmp_path, files | {"app.yaml": application("web", "web", source=source)})
    repo.tag("1.2.0")
    assert f"Argo CD {too_old}" in failure(undry, repo, *options(too_old))
    assert list(data(undry, repo, *options(new_enough))) == ["web"]


def test_a_backport_does_not_reach_the_start_of_the_next_series():
    versions = ["2.11.11", "2.11.12", "2.12.0", "2.12.7", "2.12", "2.13.0"]
    found = [rules_of(parse_argocd_version(version)).has_installation_id for version in versions]
    assert found == [False, True, False, True, True, True]


def test_a_later_field_is_ignored_with_a_warning_and_is_not_hydrated(undry, tmp_path):
    app = hydrated_app("web", helm={"values": "colour: red"})
    world = World(undry, tmp_path, chart_files("web", folder="src/web") | {"app.yaml": app})
    preview = world.run("render", *options("3.2")).ok()
    assert "colour: grey" in preview.stdout
    assert "Argo CD 3.2 has no field spec.sourceHydrator.drySource.helm" in preview.stderr
    world.push(*options("3.2"), code=2)
    world.push(*options("3.3"))
    assert "colour: red" in world.manifest("web")


@pytest.mark.parametrize(("version", "is_kept"), [("3.1", True), ("3.2", False)])
def test_an_older_hydrator_leaves_tracking_in(undry, tmp_path, version, is_kept):
    """The annotation is the one that a running 3.1.9 wrote."""
    world = World(undry, tmp_path, plain("web"))
    world.push(*options(version))
    assert ("argocd.argoproj.io/tracking-id: web:/ConfigMap:/web" in world.manifest("web")) == is_kept


@pytest.mark.parametrize(
    ("package_file", "expected"), [("kubernetes-helm-3.15.4-h1_0.json", "3.15.4"), ("other", "3.15")]
)
def test_a_helm_that_does_not_tell_its_patch(undry, tmp_path, package_file, expected):
    script = f'#!/bin/sh\n[ "$1" = version ] && exec echo v3.15+unreleased+gd150ad3\nexec {program("helm")} "$@"\n'
    write_files(tmp_path / "env", {"bin/helm": Executable(script), f"conda-meta/{package_file}": "{}"})
    repo = make_repo(tmp_path / "repo", chart_files("web", folder="web") | {"app.yaml": application("web", "web")})
    result = undry("render", "--helm", tmp_path / "env/bin/helm", cwd=repo).ok()
    assert f"using helm {expected}," in result.stderr


class TestMappedArtifact:
    @pytest.fixture
    def repo(self, tmp_path):
        app = application("web", ".", url=OCI, source={"targetRevision": "1.x"})
        return make_repo(tmp_path / "repo", {"app.yaml": app})

    def test_a_chart_is_taken_from_its_archives(self, undry, repo, tmp_path):
        package(tmp_path / "copy", "web-1.0.0", "web-1.1.0", "web-2.0.0")
        mapped = f"--repo-map={OCI}={tmp_path / 'copy'}"
        [made] = objects(undry, repo, "--offline", mapped)
        assert "1.1.0" in made["data"].values()
        assert "has no oci:// sources" in failure(undry, repo, *options("3.0"), mapped)

    @pytest.mark.parametrize(
        ("files", "advice"), [({"layer.tar.gz": b"x"}, "unpack it"), (chart_files("web", folder="web"), "copy/web")]
    )
    def test_a_copy_of_the_wrong_shape_is_not_an_empty_app(self, undry, repo, tmp_path, files, advice):
        write_files(tmp_path / "copy", files)
        assert advice in failure(undry, repo, "--offline", f"--repo-map={OCI}={tmp_path / 'copy'}")
