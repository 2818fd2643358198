import pytest

from tests.support.charts import run_registry, tar_of
from tests.support.labs import unique
from tests.support.repos import write_files
from undry.model.problems import InputError, MissingInputError, TemporaryError
from undry.sources.charts.oci import artifact_snapshot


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
    registry.push_artifact(name, "flux", tar_of({"a": "a"}), media_type="application/vnd.cncf.flux.content.v1.tar+gzip")
    for tag, complaint in ("two", "2 content layers"), ("flux", "which Argo CD refuses"), ("none", "cannot find"):
        with pytest.raises(InputError, match=complaint):
            artifact_snapshot(new_run(), f"oci://{registry.host}/{name}", tag)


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
