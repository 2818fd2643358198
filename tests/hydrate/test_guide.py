"""The walk-through in docs/hydration.md, which checks its own results as it goes."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.repos import Repo
from tools import guide


def test_dev_staging_production_and_a_rollback(undry, tmp_path, pytestconfig):
    script = guide.script(pytestconfig.rootpath / "docs/hydration.md")
    env = undry.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{undry.env['PATH']}"}
    done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert re.search(
        r"shop-prod +shop-prod +\w{7} +\w{7} \(current\) .+Z +\w{7} \(1 behind\) .+Z +awaits promotion", done.stdout
    )
    releases = Repo(tmp_path / "server.git").git(
        "log", "--reverse", "--first-parent", "--patch", "env/prod", "--", "*/manifest.yaml"
    )
    assert re.findall(r'^\+  release: "(.*)"', releases, re.MULTILINE) == ["1.0", "2.0", "1.0"]
