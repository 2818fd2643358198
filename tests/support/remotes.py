import contextlib
import os
import shutil

import pytest

from tests.support.charts import publish, run_registry
from tests.support.repos import make_repo
from tests.support.web import serve_folder
from undry.model.options import Options
from undry.sources.repo_view import RepoView
from undry.sources.services import Services

PUBLISHED = ("web-1.0.0", "web-1.2.0", "web-1.2.5", "web-2.0.0", "web-2.1.0-rc.1", "db-0.3.0+build.7")


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A chart repository's folder, not to be changed."""
    folder = tmp_path_factory.mktemp("published")
    publish(folder, *PUBLISHED)
    return folder


@pytest.fixture
def site(tmp_path, published):
    with serve_folder(shutil.copytree(published, tmp_path / "site")) as server:
        yield server


@pytest.fixture
def other_site(tmp_path, published):
    with serve_folder(shutil.copytree(published, tmp_path / "other-site")) as server:
        yield server


@pytest.fixture(scope="session")
def registry(tmp_path_factory, published):
    with run_registry(tmp_path_factory.mktemp("registry")) as server:
        for chart in ("web-1.0.0", "web-1.2.5", "web-2.0.0", "db-0.3.0+build.7"):
            server.push_chart(published / f"{chart}.tgz")
        yield server


@pytest.fixture(scope="session")
def private_registry(tmp_path_factory, published):
    with run_registry(tmp_path_factory.mktemp("private-registry"), password=True) as server:
        server.push_chart(published / "web-1.0.0.tgz")
        yield server


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home for this process, with none of the developer's credentials."""
    for name in list(os.environ):
        if name.startswith(("HELM_", "DOCKER_", "GIT", "GH_", "XDG_", "CI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def new_run(tmp_path, home):
    """Gives the view of a new run with these options. All runs share one cache."""
    checkout = make_repo(tmp_path / "checkout", {"README.md": "hello"})
    with contextlib.ExitStack() as runs:

        def start(**options) -> RepoView:
            options = {"directory": checkout.path, "cache_dir": tmp_path / "cache"} | options
            return RepoView.preview(runs.enter_context(Services(Options(**options))))

        yield start
