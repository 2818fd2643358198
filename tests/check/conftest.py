import shutil

import pytest

from tests.support.programs import unavailable
from tools import conda
from undry.check.schemas.builtin import NEWEST, BuiltInSchemas
from undry.model.options import Options
from undry.model.problems import UndryError
from undry.sources.services import Services


@pytest.fixture(scope="session")
def schema_cache():
    """Fetched once, for every checkout and run."""
    with Services(Options(cache_dir=conda.CACHE / "check")) as services:
        try:
            BuiltInSchemas(services).release(NEWEST)
        except UndryError as error:
            unavailable(str(error))
    return conda.CACHE / "check/schemas"


@pytest.fixture
def check(undry, schema_cache):
    """Runs `undry check` in a repository, offline and with the built-in schemas cached."""
    shutil.copytree(schema_cache, undry.cache / "schemas")

    def run(repo, *args, output="json", **options):
        return undry("check", "--offline", "-o", output, *args, cwd=repo, **options)

    return run
