"""Risks that come from where Argo CD puts an object, which its manifest need not say."""

import pytest

from tests.check.fleets import app, thing
from tests.support.documents import IN_CLUSTER, config_map
from tests.support.repos import make_repo

PRUNING = {"automated": {"prune": True}}


@pytest.fixture
def risks(undry, tmp_path):
    def of(before, after):
        repo = make_repo(tmp_path, before)
        repo.write(after)
        apps = undry("diff", "--offline", "-o", "json", cwd=repo).json()["apps"]
        return {(risk["rule"], risk["resource"]): risk["message"] for it in apps for risk in it["risks"]}

    return of


def test_the_namespace_of_a_cluster_scoped_object_means_nothing(risks):
    before, after = (app("web", thing("v1", "PersistentVolume", "disk", namespace)) for namespace in ("tools", None))
    assert risks(before, after) == {}


@pytest.mark.parametrize(("scope", "expected"), [("Cluster", []), ("Namespaced", [("resource-removed", "Box a/box")])])
def test_the_scope_comes_from_the_crd_of_any_app(risks, scope, expected):
    spec = {"group": "example.com", "scope": scope, "names": {"kind": "Box", "plural": "boxes"}}
    crd = app("crds", thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", "boxes.example.com", spec=spec))
    before, after = (app("web", thing("example.com/v1", "Box", "box", namespace)) for namespace in "ab")
    assert list(risks(crd | before, after)) == expected


def test_a_new_destination_namespace_leaves_the_data_of_claims_behind(risks):
    def side(namespace, pinned):
        claims = [thing("v1", "PersistentVolumeClaim", *it) for it in (["moves"], ["own", "vault"], ["pinned", pinned])]
        return app("web", claims, syncPolicy=PRUNING, destination={"server": IN_CLUSTER, "namespace": namespace})

    found = risks(side("shop", None), side("store", "shop"))
    assert list(found) == [("destination-changed", ""), ("data-loss", "PersistentVolumeClaim moves")]
    assert "the one in shop will be pruned automatically" in found["data-loss", "PersistentVolumeClaim moves"]


def test_an_emptied_app_is_not_pruned_automatically(risks):
    found = risks(app("web", config_map("last"), syncPolicy=PRUNING), {"apps/web/all.yaml": "# Nothing.\n"})
    assert "refuses" in found["empty-app", ""]
    assert "only by a manual sync" in found["resource-removed", "ConfigMap last"]
