import pytest

from tests.check.conftest import schema_cache  # noqa: F401
from tests.support.web import serve_folder
from tests.system.safety.outside import Outside


@pytest.fixture
def outside(tmp_path):
    with Outside(tmp_path / "outside") as folder:
        yield folder


@pytest.fixture
def site(tmp_path):
    with serve_folder(tmp_path / "site") as server:
        yield server
