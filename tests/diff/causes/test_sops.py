"""Files that the real sops encrypted, previewed without a key."""

import json
import subprocess

import pytest

from tests.diff.manifests import resource
from tests.support.documents import application
from tests.support.programs import program
from tests.support.repos import make_repo

pytestmark = pytest.mark.slow

PLAIN = {
    "a.yaml": "db:\n  password: first\n  user: admin\nold: x\n",
    "b.json": '{"db": {"password": "first", "user": "admin"}, "old": "x"}',
    "c.ini": "[db]\npassword = first\nuser = admin\n",
    "d.env": "PASSWORD=first\nUSER=admin\n",
}


@pytest.fixture
def repo(tmp_path):
    """Its app reads the files through ksops, which a preview does not run."""
    generator = resource("ksops", api="viaduct.ai/v1", files=["../secrets/a.yaml"])
    generator["metadata"]["annotations"] = {"config.kubernetes.io/function": "exec:\n  path: ksops\n"}
    files = {"mail.yaml": application("mail", "mail"), "mail/ksops.yaml": generator}
    return make_repo(tmp_path / "repo", files | {"mail/kustomization.yaml": "generators: [ksops.yaml]\n"})


@pytest.fixture
def sops(repo, tmp_path):
    def run(*arguments):
        command = [program("sops", "go-sops"), *arguments]
        env = {"HOME": str(tmp_path), "SOPS_AGE_KEY_FILE": str(tmp_path / "first")}
        subprocess.run(command, cwd=repo / "mail", env=env, check=True, capture_output=True)

    keygen = program("age-keygen", "age")
    for name in ("first", "second"):
        subprocess.run([keygen, "-o", tmp_path / name], check=True, capture_output=True)
        setattr(run, name, subprocess.check_output([keygen, "-y", tmp_path / name], text=True).strip())
    repo.write({f"mail/{name}": text for name, text in PLAIN.items()})
    for name in PLAIN:
        run("encrypt", "--age", run.first, "--in-place", name)
    repo.commit()
    return run


def test_changed_keys_are_named_in_each_format(undry, repo, sops):
    for name in ("a.yaml", "b.json", "c.ini"):
        sops("set", name, '["db"]["password"]', '"second"')
    sops("set", "d.env", '["PASSWORD"]', '"second"')
    sops("set", "a.yaml", '["new_unencrypted"]', '"readable"')
    sops("unset", "a.yaml", '["old"]')
    result = undry("diff", "-o", "json", cwd=repo)
    assert result.code == 2
    assert [(it["file"], it["modified"], it["added"], it["removed"]) for it in result.json()["encrypted"]] == [
        ("mail/a.yaml", ["db.password"], ["new_unencrypted"], ["old"]),
        ("mail/b.json", ["db.password"], [], []),
        ("mail/c.ini", ["db.password"], [], []),
        ("mail/d.env", ["PASSWORD"], [], []),
    ]
    assert "readable" not in json.dumps(result.json())
    assert "MODIFIED  mail/a.yaml: db.password\n" in undry("diff", "--report", "-", stdin=result.stdout).stdout


def test_new_data_key_and_recipient_are_told(undry, repo, sops):
    sops("rotate", "--add-age", sops.second, "--in-place", "a.yaml")
    text = undry("diff", cwd=repo).stdout
    assert "db.password, db.user, old (the file has a new data key, so these may be unchanged)" in text
    assert f"ADDED     mail/a.yaml: recipient {sops.second}" in text


def test_large_file_that_no_app_reads_does_not_fail_the_preview(undry, tmp_path):
    repo = make_repo(tmp_path, {"web.yaml": application("web", "web"), "web/a.yaml": resource("Service")})
    repo.write({"web/a.yaml": resource("Service", "other"), "backup/secrets.bin": "x" * 50_000})
    assert undry("diff", "--limit", "file-bytes=10000", cwd=repo).code == 1
