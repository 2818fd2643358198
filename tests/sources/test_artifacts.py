import json

import pytest

from tests.support.charts import run_registry, tar_of
from tests.support.documents import application, config_map
from tests.support.labs import unique
from tests.support.repos import make_repo, write_files
from undry.model.problems import InputError, MissingInputError, TemporaryError
from undry.model.settings.argocd_cm import Settings
from undry.sources.charts import oci

FLUX = "application/vnd.cncf.flux.content.v1.tar+gzip"
KEY, VARIABLE = "reposerver.oci.layer.media.types", {"name": "ARGOCD_REPO_SERVER_OCI_LAYER_MEDIA_TYPES", "value": FLUX}
PARAMETERS = config_map("argocd-cmd-params-cm", **{KEY: f"other, {FLUX}"})


def artifact_snapshot(view, url, revision):
    return oci.artifact_snapshot(view, url, revision, Settings().oci_layer_types)


@pytest.fixture
def name():
    return f"team/{unique()}"


def test_a_tag_a_range_and_a_digest_name_one_artifact(new_run, registry, name):
    registry.push_artifact(name, "1.0.0", tar_of({"prod/app.yaml": "old"}))
    digest = registry.push_artifact(name, "1.1.0", tar_of({"./prod/app.yaml": "new"}))
    registry.push_artifact(name, "2.0.0", tar_of({"prod/app.yaml": "next"}))
    for revision in "1.1.0", "1.x", digest:
        snapshot = artifact_snapshot(new_run(), f"oci://{registry.host}/{name}", revision)
        assert (snapshot.revision, snapshot.tree.read("prod/app.yaml")) == (digest, b"new")


def test_a_moved_tag_is_followed_and_changes_the_tree_id(new_run, registry, name):
    trees = []
    for text in "one", "two":
        registry.push_artifact(name, "latest", tar_of({"app.yaml": text}))
        trees.append(artifact_snapshot(new_run(), f"oci://{registry.host}/{name}", "latest").tree)
    assert [tree.read("app.yaml") for tree in trees] == [b"one", b"two"]
    assert trees[0].id != trees[1].id


def test_a_chart_loses_its_top_folder(new_run, registry):
    assert artifact_snapshot(new_run(), f"oci://{registry.host}/charts/web", "1.0.0").tree.read("Chart.yaml")


def test_refuses_the_layers_that_argo_cd_refuses(new_run, registry, name):
    registry.push_artifact(name, "two", tar_of({"a": "a"}), tar_of({"b": "b"}))
    registry.push_artifact(name, "flux", tar_of({"a": "a"}), media_type=FLUX)
    for tag, complaint in ("two", "2 content layers"), ("flux", "which Argo CD refuses"), ("none", "cannot find"):
        with pytest.raises(InputError, match=complaint):
            artifact_snapshot(new_run(), f"oci://{registry.host}/{name}", tag)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"parameters.yaml": PARAMETERS},
        {"argocd/values.yaml": {"configs": {"params": {KEY: FLUX}}}},
        {"argocd/values.yaml": {"repoServer": {"env": [VARIABLE]}}},
        {"argocd/kustomization.yaml": {"patches": [{"patch": json.dumps(PARAMETERS)}]}},
        {"argocd.yaml": {"apiVersion": "argoproj.io/v1beta1", "kind": "ArgoCD", "spec": {"repo": {"env": [VARIABLE]}}}},
    ],
    ids=["config-map", "chart-parameter", "chart-variable", "patch", "operator"],
)
def test_argo_cds_setting_replaces_the_allowed_layer_types(undry, registry, tmp_path, name, settings):
    layer, apps = tar_of({"map.json": json.dumps(config_map("from-the-layer"))}), []
    for tag, options in ("flux", {"media_type": FLUX}), ("plain", {}):
        registry.push_artifact(name, tag, layer, **options)
        apps.append(application(tag, ".", url=f"oci://{registry.host}/{name}", source={"targetRevision": tag}))
    result = undry("render", cwd=make_repo(tmp_path, settings | {"apps.yaml": apps}))
    assert result.stdout.count("name: from-the-layer") == 1
    assert "layer of type application/vnd.oci.image.layer" in result.stderr and KEY in result.stderr


def test_a_layer_that_rotted_in_the_registry_is_refused(new_run, registry, name):
    layer = tar_of({"app.yaml": name})
    registry.push_artifact(name, "v1", layer)
    registry.blob_file(layer).write_bytes(bytes(len(layer)))
    with pytest.raises(TemporaryError, match="has the digest"):
        artifact_snapshot(new_run(), f"oci://{registry.host}/{name}", "v1")


def test_an_outage_leaves_the_cache_for_offline(new_run, tmp_path, name):
    with run_registry(tmp_path / "registry") as registry:
        url = f"oci://{registry.host}/{name}"
        registry.push_artifact(name, "1.0.0", tar_of({"app.yaml": "kept"}))
        artifact_snapshot(new_run(), url, "1.x")
    with pytest.raises(TemporaryError, match="cannot reach"):
        artifact_snapshot(new_run(), url, "1.x")
    assert artifact_snapshot(new_run(offline=True), url, "1.x").tree.read("app.yaml") == b"kept"
    with pytest.raises(MissingInputError, match=f"{name}:other is not in the cache"):
        artifact_snapshot(new_run(offline=True), url, "other")


def test_a_mapped_folder_stands_in(new_run, tmp_path):
    url, ids = "oci://registry.example.com/team/app", set()
    for text in "one", "two":
        write_files(tmp_path / "artifact", {"app.yaml": text})
        tree = artifact_snapshot(new_run(offline=True, repo_map={url: tmp_path / "artifact"}), url, "v1").tree
        assert tree.read("app.yaml") == text.encode()
        ids.add(tree.id)
    assert len(ids) == 2
