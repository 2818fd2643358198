"""Run undry as a user would: in a process of its own, with a home of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support import warm
from tests.support.programs import bin_folder, program

COMMAND = (sys.executable, "-c", "from undry.cli.main import main; import sys; sys.argv[0] = 'undry'; sys.exit(main())")
# What package installs need. Nothing else gets in, so a developer's tokens and settings cannot change a result.
INHERITED = ("SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy", "TMPDIR")
GIT_CONFIG = "[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n"
# No such port exists, so git fails before it looks for the made-up host of the tests' repositories.
GIT_CONFIG += '[http "https://git.example.com"]\nproxy = http://127.0.0.1:65536\n'


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str

    def json(self):
        assert self.stdout.strip(), f"nothing on stdout; exit status {self.code}:\n{self.stderr}"
        return json.loads(self.stdout)

    def ok(self) -> "Result":
        assert self.code == 0, f"exit status {self.code}:\n{self.stderr}\n{self.stdout[:2000]}"
        return self


class Undry:
    """Call it with arguments. Change `env` or `cwd` for all later calls, or pass them for one; None unsets."""

    def __init__(self, home: Path) -> None:
        self.home = self.cwd = home
        self.cache = home / ".cache/undry"
        home.mkdir(parents=True, exist_ok=True)
        (home / ".gitconfig").write_text(GIT_CONFIG)
        self.env = {key: os.environ[key] for key in INHERITED if key in os.environ} | {
            "HOME": str(home),
            "XDG_CACHE_HOME": str(self.cache.parent),
            "PATH": f"{bin_folder(program('helm'), program('kustomize'))}:{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }

    def start(self, *args, cwd=None, env=None, **options) -> subprocess.Popen:
        """Start without waiting; `options` go to Popen."""
        return subprocess.Popen([*COMMAND, *map(str, args)], cwd=cwd or self.cwd, env=self._environ(env), **options)

    def _environ(self, env) -> dict[str, str]:
        return {key: str(value) for key, value in (self.env | (env or {})).items() if value is not None}

    def _run_cold(self, args, cwd, env, stdin: bytes, timeout: float) -> tuple[int, bytes, bytes]:
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with self.start(*args, cwd=cwd, env=env, **pipes) as child:
            try:
                output = child.communicate(stdin, timeout)
            finally:
                child.kill()
        return child.returncode, *output

    def __call__(self, *args, cwd=None, env=None, stdin: str | bytes = b"", timeout: float = 300) -> Result:
        environ = self._environ(env)
        # Python reads these when it starts, and the controller starts workers of its own.
        cold = environ.get("LANG") != "C.UTF-8" or any(name.startswith(("PYTHON", "LC_", "TZ")) for name in environ)
        text = stdin.encode() if isinstance(stdin, str) else stdin
        if cold or "controller" in args:
            code, *output = self._run_cold(args, cwd, env, text, timeout)
        else:
            code, *output = warm.run([*map(str, args)], os.fspath(cwd or self.cwd), environ, text, timeout)
        result = Result(code, *(stream.decode(errors="replace") for stream in output))
        assert "Traceback (most recent call last)" not in result.stderr, result.stderr
        if sys.version_info >= (3, 15) and "needs the package gojsonnet" in result.stdout + result.stderr:
            pytest.skip("gojsonnet has no wheel for this Python")
        return result
