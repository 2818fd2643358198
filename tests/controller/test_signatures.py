"""The controller takes the requirement of signatures, and the public keys, from the cluster."""

from tests.support.gnupg import signing_key


def test_only_a_signed_dry_commit_is_hydrated(stage):
    with signing_key() as key:
        stage.map()
        stage.project("signed", signatureKeys=[{"keyID": key.id}])
        metadata = {"name": "argocd-gpg-keys-cm", "namespace": "argocd"}
        stage.lab.apply({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {key.id: key.public}})
        stage.app("shop", project=stage.name("signed"))
        stage.start()
        stage.operation("shop", "Failed", saying="is not signed")
        assert "refs/heads/env/dev" not in stage.server.refs()

        key.git(stage.work, "commit", "-qS", "--allow-empty", "-m", "Sign")
        stage.work.push(stage.server, "HEAD")
        stage.operation("shop", "Hydrated", stage.work.sha())
