import shutil

import pytest

from tests.support.charts import publish
from tests.support.documents import application, config_map
from tests.support.rendering import data, failure, kustomize_build, objects
from tests.support.repos import Executable, make_repo, write_files
from undry.golang.yaml.reader import load_all
from undry.render.kustomize.urls import RemoteBase, parse_remote_base

COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component", "nameSuffix": "-extra"}


def overlay(tmp_path, kustomization, options="", files=None, **source):
    settings = config_map("argocd-cm", **{"kustomize.buildOptions": options})
    own = {"app.yaml": application("shop", "shop", source=source), "shop/kustomization.yaml": kustomization}
    return make_repo(tmp_path / "repo", own | {"argocd-cm.yaml": settings} | (files or {}))


@pytest.fixture(scope="module")
def library(gitea, tmp_path_factory):
    """A repository on a git server. Its branch `1.x` reads as a range that would choose the tag 1.5.0."""
    files = {
        "common/kustomization.yaml": {"resources": ["map.yaml"], "configMapGenerator": [{"name": "made"}]},
        "common/map.yaml": config_map("base", at="tag"),
        "deploy/kustomization.yaml": {"resources": ["../common"]},
        "extra/kustomization.yaml": COMPONENT,
    }
    repo = make_repo(tmp_path_factory.mktemp("library"), files)
    repo.tag("1.5.0")
    repo.commit({"common/map.yaml": config_map("base", at="main")})
    repo.branch("1.x")
    repo.commit({"common/map.yaml": config_map("base", at="branch")})
    return gitea.create_repo(push=repo)


@pytest.mark.parametrize("suffix", [".git//deploy?ref=1.5.0", "/deploy?ref=1.x", ".git/deploy"])
def test_a_remote_base_equals_kustomizes_own_clone(undry, tmp_path, library, suffix):
    base = library.removesuffix(".git") + suffix
    kustomization = {"resources": [base], "components": [f"{library}//extra"], "commonAnnotations": {"from": base}}
    repo = overlay(tmp_path, kustomization | {"buildMetadata": ["originAnnotations"]})
    expected = load_all(kustomize_build(repo / "shop"))
    assert "is not in the cache" in failure(undry, repo, "--offline")
    assert objects(undry, repo) == expected
    assert objects(undry, repo, "--offline", "--no-cache") == expected


def test_an_application_can_add_a_remote_component(undry, tmp_path, library):
    kustomization = {"configMapGenerator": [{"name": "own", "options": {"disableNameSuffixHash": True}}]}
    repo = overlay(tmp_path, kustomization, kustomize={"components": [f"{library}//extra"]})
    assert list(data(undry, repo)) == ["own-extra"]


def test_remote_files_equal_kustomizes_own_downloads(undry, tmp_path, site):
    remote = {"v1/install": config_map("a", n="1"), "patch.yaml": config_map("a", patched="yes"), "app.conf": "x=1"}
    write_files(site.folder, remote)
    kustomization = {
        "resources": [f"{site.url}/v1/install"],
        "patches": [{"path": f"{site.url}/patch.yaml"}],
        "configMapGenerator": [{"name": "b", "files": [f"{site.url}/app.conf", f"other={site.url}/app.conf"]}],
    }
    repo = overlay(tmp_path, kustomization)
    assert objects(undry, repo) == load_all(kustomize_build(repo / "shop"))
    write_files(site.folder, {"v1/install": config_map("a", n="2")})
    assert data(undry, repo)["a"] == {"n": "2", "patched": "yes"}
    site.requests.clear()
    assert data(undry, repo, "--offline", "--no-cache")["a"]["n"] == "2"
    assert site.requests == []


def test_remote_bases_that_include_each_other_fail(undry, tmp_path):
    url = "https://git.example.com/acme/loop.git"
    loop = make_repo(tmp_path / "loop", {"kustomization.yaml": {"resources": [url]}}, url=url)
    repo = overlay(tmp_path, {"resources": [url]})
    assert "includes itself" in failure(undry, repo, "--offline", "--repo-map", f"{url}={loop}")


@pytest.mark.parametrize("version", ["1.0.0", "1.x", None])
def test_helm_charts_equal_kustomizes_own_pull(undry, tmp_path, site, version):
    chart = {"name": "web", "repo": site.url, "releaseName": "web", "version": version, "valuesFile": "values.yaml"}
    repo = overlay(tmp_path, {"helmCharts": [chart]}, "--enable-helm", {"shop/values.yaml": "colour: red"})
    expected = load_all(kustomize_build(shutil.copytree(repo / "shop", tmp_path / "copy"), "--enable-helm"))
    assert objects(undry, repo) == expected
    assert not (repo / "shop/charts").exists()


def test_a_new_release_of_a_helm_chart_changes_the_key(undry, tmp_path, site):
    chart = {"name": "web", "repo": site.url, "releaseName": "web", "version": "1.x"}
    repo = overlay(tmp_path, {"helmCharts": [chart]}, "--enable-helm")
    assert data(undry, repo)["web"]["version"] == "1.2.5"
    publish(site.folder, "web-1.3.0")
    assert data(undry, repo)["web"]["version"] == "1.3.0"


def test_helm_charts_need_the_build_option(undry, tmp_path, site):
    repo = overlay(tmp_path, {"helmCharts": [{"name": "web", "repo": site.url}]})
    assert "--enable-helm in kustomize.buildOptions" in failure(undry, repo)
    assert site.requests == []


def test_a_release_name_is_never_an_option(undry, tmp_path, site):
    repo = overlay(
        tmp_path, {"helmCharts": [{"name": "web", "repo": site.url, "releaseName": "--debug"}]}, "--enable-helm"
    )
    assert "use a plain name" in failure(undry, repo)


def test_an_exec_plugin_runs_only_when_allowed(undry, tmp_path):
    function = {"config.kubernetes.io/function": "exec: {path: ./make.sh}"}
    script = f"""
        #!/bin/sh
        touch {tmp_path}/ran
        echo "kind: ResourceList"
        echo "apiVersion: config.kubernetes.io/v1"
        echo "items: [{{apiVersion: v1, kind: ConfigMap, metadata: {{name: $ARGOCD_APP_NAME}}}}]"
    """
    files = {
        "shop/make.yaml": {
            "apiVersion": "example.com/v1",
            "kind": "Make",
            "metadata": {"name": "m", "annotations": function},
        },
        "shop/make.sh": Executable(script),
    }
    repo = overlay(tmp_path, {"generators": ["make.yaml"]}, "--enable-alpha-plugins --enable-exec", files)
    assert "--allow-exec" in failure(undry, repo)
    assert not (tmp_path / "ran").exists()
    assert list(data(undry, repo, "--allow-exec")) == ["shop"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("../base", None),
        ("example.com/org/repo", None),
        ("github.com/org/repo/a/b?ref=v1", RemoteBase("https://github.com/org/repo", "a/b", "v1")),
        ("git@github.com:org/repo.git/a?version=v1", RemoteBase("git@github.com:org/repo.git", "a", "v1")),
        ("ssh://git@example.com:2222/a/b/c//d", RemoteBase("ssh://git@example.com:2222/a/b/c", "d")),
        ("git::https://example.com/org/_git/repo/a", RemoteBase("https://example.com/org/_git/repo", "a")),
        ("https://example.com/org/repo//../up", None),
    ],
)
def test_parse_remote_base(entry, expected):
    assert parse_remote_base(entry) == expected
