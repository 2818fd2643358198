"""A few trials of each kind of fault. `python -m tests.hydrate.trials` runs the whole campaign."""

import json
import subprocess
import sys

import pytest

from tests.support.programs import unavailable


@pytest.mark.slow
@pytest.mark.parametrize(("options", "each"), [((), 2), (("--no-atomic",), 1)], ids=["atomic", "in-steps"])
def test_faults_leave_branches_whole_and_the_next_run_converges(pytestconfig, options, each):
    if subprocess.run("unshare --map-root-user --mount true", shell=True, capture_output=True).returncode:
        unavailable("filling a disk needs a mount namespace")
    command = [sys.executable, "-m", "tests.hydrate.trials", "--trials", str(5 * each), *options]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert [sum(counts.values()) for counts in outcomes.values()] == [each] * 5
    assert any("old, exit 2" in counts for counts in outcomes.values()), "no fault had any effect"
