import pytest

pytest.register_assert_rewrite("tests.support", "tests.system.parity.harness")

from tests.support import labs  # noqa: E402
from tests.support.cli import Undry  # noqa: E402
from tests.support.gitea import run_gitea  # noqa: E402

pytest_plugins = ["tests.support.remotes"]

LAB_FIXTURES = {"lab", "lab_without_hydrator", "private_lab"}
# `make quick` leaves out what needs a server, a browser or a download, and these suites of many whole commands.
SLOW_FIXTURES = {"browser", "gitea", "registry", "schema_cache"}
SLOW_SUITES = (
    *("tests/system/", "tests/hydrate/test_guide", "tests/hydrate/test_hidden_apps", "tests/hydrate/test_ordering"),
    *(
        "tests/hydrate/test_promoter",
        "tests/hydrate/test_push",
        "tests/hydrate/test_review",
        "tests/compile/test_secrets",
    ),
    *("tests/diff/test_command", "tests/diff/causes/", "tests/sources/test_git", "tests/sources/test_charts"),
    *("tests/render/test_helm_inputs", "tests/render/test_kustomize_inputs", "tests/fleet/test_cache"),
    *("tests/appset/test_forges", "tests/controller/test_endpoints", "tests/hydrate/test_expect_merged"),
)


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        labs.begin_run()
        config.add_cleanup(labs.end_run)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LAB_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.lab)
        if SLOW_FIXTURES.intersection(item.fixturenames) or item.nodeid.startswith(SLOW_SUITES):
            item.add_marker(pytest.mark.slow)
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
