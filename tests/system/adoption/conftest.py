import os
import shutil
import subprocess

import pytest

from tests.check.conftest import schema_cache  # noqa: F401
from tests.support.repos import make_repo
from tools import conda


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """A git repository with this project's files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("project")
    listing = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard", ":!tests"], cwd=conda.CHECKOUT)
    for name in os.fsdecode(listing).split("\0")[:-1]:
        if (conda.CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(conda.CHECKOUT / name, folder / name)
    return make_repo(folder, {}, url=None)
