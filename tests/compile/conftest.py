import pytest

from tests.compile.scenes import ECHO
from tests.support.labs import unique
from tests.support.repos import make_repo, write_files


@pytest.fixture
def repo(tmp_path, undry):
    """The checkout that `undry` runs in."""
    undry.cwd = made = make_repo(tmp_path / "repo", ECHO)
    return made


@pytest.fixture
def cluster(tmp_path):
    """Call it with objects to get the options that make them stand for every cluster."""

    def holding(*objects):
        write_files(tmp_path, {"cluster.yaml": list(objects)})
        return "--resources", tmp_path / "cluster.yaml"

    return holding


@pytest.fixture
def namespace(lab):
    lab.ensure("Namespace", name := unique("values"))
    return name
