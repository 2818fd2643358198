"""Where a project requires signatures, only a commit with a good one from a named key is hydrated."""

import pytest

from tests.hydrate.world import World, content, plain
from tests.support.documents import application, config_map
from tests.support.gnupg import signing_key


@pytest.fixture(scope="module")
def keys():
    with signing_key() as named, signing_key() as other:
        yield named, other


def world_of(undry, tmp_path, keys, policy, **app):
    project = application("default") | {"kind": "AppProject", "spec": policy}
    public = config_map("argocd-gpg-keys-cm", **{key.id: key.public for key in keys})
    return World(undry, tmp_path, plain("shop", **app) | {"project.yaml": project, "keys.yaml": public})


def sign(world, key, message="Sign"):
    key.git(world.work, "commit", "-qS", "--allow-empty", "-m", message)
    world.work.push(world.server, "HEAD")


def refusal(world):
    result = world.run("hydrate", "--push")
    assert result.code == 2
    return result.stderr


def integrity(key, mode, *repos):
    policy = {"repos": [{"url": it} for it in repos], "gpg": {"mode": mode, "keys": [key.id]}}
    return {"sourceIntegrity": {"git": {"policies": [policy]}}}


def test_only_a_named_key_counts(undry, tmp_path, keys):
    world = world_of(undry, tmp_path, keys, {"signatureKeys": [{"keyID": keys[0].id}]})
    assert "is not signed" in refusal(world)
    sign(world, keys[1])
    assert f"is signed with the key {keys[1].id}" in refusal(world)
    sign(world, keys[0])
    world.push()
    world.merge(content("shop", "unsigned"))
    assert "is not signed" in refusal(world) and "unsigned" not in world.manifest("shop")


def test_a_signature_that_cannot_be_checked_does_not_count(undry, tmp_path, keys):
    world = world_of(undry, tmp_path, keys[1:], integrity(keys[0], "head", "*"))
    sign(world, keys[0])
    assert "public key is not at hand" in refusal(world)
    world.push(env={"GNUPGHOME": keys[0].home})


def test_strict_mode_checks_the_history_back_to_a_seal(undry, tmp_path, keys):
    world = world_of(undry, tmp_path, keys, integrity(keys[0], "strict", "*"))
    sign(world, keys[0])
    assert "is not signed" in refusal(world)
    sign(world, keys[0], "Vouch for the past\n\nArgocd-gpg-seal: reviewed")
    world.push()


def test_a_signed_tag_stands_for_its_commit(undry, tmp_path, keys):
    world = world_of(undry, tmp_path, keys, integrity(keys[0], "head", "*"), targetRevision="v1")
    keys[0].git(world.work, "tag", "-s", "-m", "Release", "v1")
    world.work.push(world.server, "v1")
    world.push()


def test_a_repository_that_the_policy_excludes_needs_none(undry, tmp_path, keys):
    world_of(undry, tmp_path, keys, integrity(keys[0], "head", "*", "!*/acme/*")).push()
