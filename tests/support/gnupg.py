"""Real signing keys, in a keyring that undry does not see."""

import subprocess
import tempfile
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.programs import debian_program


class Key(NamedTuple):
    id: str
    public: str
    home: str

    def git(self, repo, *args):
        """Runs a git command that signs."""
        settings = ["-c", f"user.signingKey={self.id}", "-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["env", f"GNUPGHOME={self.home}", "git", *settings, *args], cwd=repo.path, check=True)


@contextmanager
def signing_key():
    # The path of the agent's socket must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:

        def gpg(*args):
            command = [debian_program("gpg"), "--batch", "--homedir", home, *args]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        try:
            gpg("--passphrase", "", "--quick-generate-key", "A <a@example.com>", "ed25519", "sign", "never")
            listed = (line.split(":") for line in gpg("--with-colons", "--list-keys").splitlines())
            yield Key(next(it[4] for it in listed if it[0] == "pub"), gpg("--armor", "--export"), home)
        finally:
            subprocess.run(["gpgconf", "--homedir", home, "--kill", "all"], check=False)
