"""What people and forges do to a sync branch, done straight on the bare server."""

import tempfile
from pathlib import Path

LIVE, STAGING = "env/prod", "env/prod-next"


def commit(server, tree, message, *other_parents):
    parents = [word for parent in (LIVE, *other_parents) for word in ("-p", parent)]
    server.git("update-ref", f"refs/heads/{LIVE}", server.git("commit-tree", tree, *parents, "-m", message))


def merged_tree(server, source=STAGING):
    """Fails on a conflict."""
    return server.git("merge-tree", "--write-tree", LIVE, source)


def merge(server, source=STAGING):
    commit(server, merged_tree(server, source), "Merge", source)


def squash(server, source=STAGING):
    commit(server, merged_tree(server, source), "Squash")


def revert(server):
    commit(server, f"{LIVE}~^{{tree}}", "Revert")


def edit(server, path, text):
    blob = server.git("hash-object", "-w", "--stdin", stdin=text.encode())
    _change(server, f"100644 blob {blob}\t{path}")


def copy_folder(server, path):
    _change(server, server.git("ls-tree", "-r", STAGING, "--", path))


def _change(server, entries):
    with tempfile.TemporaryDirectory() as folder:
        env = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        server.git("read-tree", LIVE, env=env)
        server.git("update-index", "--index-info", stdin=f"{entries}\n".encode(), env=env)
        commit(server, server.git("write-tree", env=env), "Edit by hand")
