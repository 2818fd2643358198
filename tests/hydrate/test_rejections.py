"""Reasons for a failed push, in the words of servers that cannot run here. Gitea and hooks are tested for real."""

import pytest

from undry.hydrate.remote.rejections import classify

DECLINED = "\n!\tabc:refs/heads/env/prod\t[remote rejected] (pre-receive hook declined)"


@pytest.mark.parametrize(
    ("output", "reason", "temporary"),
    [
        ("remote: error: GH006: Protected branch update failed for refs/heads/env/prod.", "protected", False),
        ("remote: error: GH013: Repository rule violations found for refs/heads/env/prod.", "protected", False),
        ("remote: GitLab: You are not allowed to push code to protected branches" + DECLINED, "protected", False),
        ("remote: GitLab: Commit message does not follow the pattern" + DECLINED, "hook", False),
        ("remote: Permission to acme/gitops.git denied to bot.", "credentials", False),
        (
            "git@git.example.com: Permission denied (publickey).\nfatal: Could not read from remote",
            "credentials",
            False,
        ),
        ("remote: Permission denied to update branch env/prod." + DECLINED, "protected", False),
        ("! [remote rejected] (TF401027: You need the Git 'GenericContribute' permission)", "credentials", False),
        ("! [remote rejected] (TF401028: The reference has already been updated by another client)", "race", True),
        ("remote: TF401019: The Git repository with name or identifier x does not exist", "missing", False),
        ("remote: Repository not found.", "missing", False),
        ("! [remote rejected] (cannot lock ref 'refs/heads/a': is at 1 but expected 2)", "race", True),
        ("cannot lock ref 'refs/heads/a/b': 'refs/heads/a' exists; cannot create 'refs/heads/a/b'", "name", False),
        ("fatal: the receiving end does not support --atomic push\nfatal: the remote end hung up", "atomic", False),
        ("fatal: unable to access 'https://x/': The requested URL returned error: 503", "network", True),
    ],
)
def test_the_reason_is_told_with_the_servers_words(output, reason, temporary):
    rejection = classify("the push", output)
    assert (rejection.reason, rejection.problem.temporary) == (reason, temporary)
    assert output.splitlines()[0] in rejection.problem.message and rejection.problem.hint
