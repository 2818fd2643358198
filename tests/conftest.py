import pytest

pytest.register_assert_rewrite("tests.support", "tests.system.parity.harness")

from tests.support import labs  # noqa: E402
from tests.support.cli import Undry  # noqa: E402
from tests.support.gitea import run_gitea  # noqa: E402

pytest_plugins = ["tests.support.remotes"]

LAB_FIXTURES = {"lab", "lab_without_hydrator", "private_lab"}


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        labs.begin_run()
        config.add_cleanup(labs.end_run)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LAB_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.lab)
        # A controller watches all projects and Secrets, so it would react to those of a test beside it.
        if "lab_without_hydrator" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("stock-lab"))


@pytest.fixture
def undry(tmp_path_factory):
    """Runs the command line, with an empty home and cache, and the pinned helm and kustomize on PATH."""
    return Undry(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def lab():
    """Argo CD with its hydrator on. Other tests use it at the same time: keep to unique names and URLs."""
    return labs.shared_lab("ARGOCD_LAB_DIR", hydrator=True)


@pytest.fixture(scope="session")
def lab_without_hydrator():
    """Argo CD as a stock install has it; shared like `lab`."""
    return labs.shared_lab("ARGOCD_LAB_DIR_WITHOUT_HYDRATOR", hydrator=False)


@pytest.fixture(scope="module")
def private_lab():
    """A lab without the hydrator for one module alone, which may change its settings and restart its parts."""
    lab = labs.start_lab(labs.unique(), hydrator=False)
    yield lab
    lab.down()


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    with run_gitea(tmp_path_factory.mktemp("gitea")) as server:
        yield server
