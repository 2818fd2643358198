"""The hooks, installed and run by the real pre-commit during `git commit`."""

import shutil
import subprocess

import pytest

from tests.support.repos import make_repo
from tests.system.adoption.setups import BIN, MISSPELT, colour, gitops, installer_settings


@pytest.mark.slow
def test_a_commit_is_stopped_by_a_finding_or_a_missing_pin(undry, tmp_path, project, schema_cache):
    hooks = {"repo": str(project), "rev": project.sha(), "hooks": [{"id": "undry-check"}, {"id": "undry-lock"}]}
    repo = make_repo(tmp_path / "repo", gitops() | {".pre-commit-config.yaml": {"repos": [hooks]}})
    shutil.copytree(schema_cache, undry.cache / "schemas")
    env = undry.env | installer_settings()
    subprocess.run([BIN / "pre-commit", "install"], cwd=repo, env=env, check=True, capture_output=True)

    def commit(files):
        repo.write(files)
        repo.git("add", "--all")
        command = ["git", "commit", "--all", "--message=Change"]
        return subprocess.run(command, cwd=repo, env=env, capture_output=True, text=True)

    stopped = commit(MISSPELT)
    assert stopped.returncode and "dta" in stopped.stderr and "undry.lock is out of date" in stopped.stderr
    repo.git("reset", "--quiet", "--hard")
    undry("lock", cwd=repo).ok()
    passed = commit(colour("teal"))
    assert passed.returncode == 0 and passed.stderr.count("Passed") == 2, passed.stderr
