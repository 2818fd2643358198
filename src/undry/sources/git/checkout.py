"""A `.git` folder like that of Argo CD's own checkout, for programs that ask git about the revision."""

import json
import os
import shutil
from pathlib import Path

from undry.sources.git.repository import Repository
from undry.sources.git.revisions import HEADS, TAGS, served_refs


def write_git_folder(folder: Path, repository: Repository, commit: str, url: str) -> None:
    """With a detached HEAD, the tags, and the branches of `origin`.

    It borrows the repository's objects, and has none of its settings, which may hold credentials.
    """
    paths = repository.git("rev-parse", "--git-path", "objects", "--git-path", "shallow").splitlines()
    objects, shallow = ((repository.work_tree or repository.git_dir) / path for path in paths)
    refs = served_refs(repository, prefer_remote=True)
    lines = [
        f"{sha} refs/remotes/origin/{name.removeprefix(HEADS)}" for name, sha in refs.items() if name.startswith(HEADS)
    ]
    lines += repository.git("for-each-ref", "--format=%(objectname) %(refname)", TAGS).splitlines()
    files = {
        "HEAD": commit,
        "config": f'[remote "origin"]\nurl = {json.dumps(url, ensure_ascii=False)}',
        "packed-refs": "\n".join(lines),
        "objects/info/alternates": str(objects),
    }
    for name in ("objects/info", "refs"):
        (folder / name).mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_bytes(os.fsencode(text and f"{text}\n"))
    if shallow.exists():
        shutil.copy(shallow, folder)
    # A split or sparse index would refer to what only the repository has.
    plain = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false")
    repository.git(*plain, "read-tree", commit, env={"GIT_INDEX_FILE": str(folder / "index")})
