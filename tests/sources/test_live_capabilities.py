"""What `--live` tells a chart of a cluster's APIs, with a real API server."""

import json

import pytest

from tests.support.charts import chart_files
from tests.support.documents import application
from tests.support.labs import unique
from tests.support.repos import make_repo
from tools.lab import wait

pytestmark = pytest.mark.slow

SHOW = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: apis}\ndata: {all: {{ quote .Capabilities.APIVersions }}}"


@pytest.fixture
def live(undry, lab, tmp_path):
    files = chart_files("web", folder="web") | {"web/templates/map.yaml": SHOW, "app.yaml": application("web", "web")}
    repo = make_repo(tmp_path, files)

    def run(*args):
        return undry(*args, "--live", cwd=repo, env={"KUBECONFIG": lab.kubeconfig}).ok()

    run.repo = repo
    return run


@pytest.fixture
def broken_api(lab):
    """An aggregated API whose Service does not exist, so that the server lists it and answers 503 for it."""
    group = f"{unique('down')}.example.com"
    spec = {"group": group, "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1}
    spec |= {"service": {"namespace": "default", "name": "absent"}, "insecureSkipTLSVerify": True}
    path = "apis/apiregistration.k8s.io/v1/apiservices"
    lab.kube("POST", path, {"metadata": {"name": f"v1.{group}"}, "spec": spec})
    wait("the API to be listed", lambda: group in json.dumps(lab.kube("GET", "apis")))
    yield f"{group}/v1"
    lab.kube("DELETE", f"{path}/v1.{group}")


def test_only_kinds_that_can_be_listed_and_watched_are_told(live):
    shown = live("render").stdout
    assert "apps/v1/Deployment" in shown
    assert not any(
        name in shown for name in ("v1/Binding", "v1/ComponentStatus", "authentication.k8s.io/v1/TokenReview")
    )


def test_an_api_that_is_down_is_named_and_keeps_its_pin(live, broken_api):
    result = live("lock")
    assert f"did not answer for {broken_api}" in result.stderr
    lock = live.repo.path / "undry.lock"
    assert "apps/v1/Deployment" in lock.read_text() and broken_api not in lock.read_text()

    lock.write_text(lock.read_text().replace("apps/v1/Deployment", f"{broken_api}/Metric"))
    live("lock", "--update", "capabilities")
    assert "apps/v1/Deployment" in lock.read_text() and f"{broken_api}/Metric" in lock.read_text()
