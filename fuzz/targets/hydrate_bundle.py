"""A bundle, as the job with push credentials gets it from the job that rendered."""

import io

from undry.hydrate.blobs import Blobs
from undry.hydrate.branch.notes import Note
from undry.hydrate.plan import BranchPlan, Commit, DryRef, Edit, Plan
from undry.hydrate.publishing.bundle import read_bundle, write_bundle
from undry.model.problems import InputError

SHA = "0123456789" * 4
ERRORS = (InputError,)


def seed():
    with Blobs() as blobs, io.BytesIO() as stream:
        edits = (Edit("shop/manifest.yaml", blobs.put(b"kind: A\n"), "100755"), Edit("old/README.md"))
        parts = {"commits": (Commit("m\n", edits, Note(SHA)),), "dry_refs": (DryRef("u", "HEAD", SHA),)}
        write_bundle(stream, Plan((BranchPlan("u", "env/dev", "env/dev", "pending", note=Note(SHA), **parts),)), blobs)
        return stream.getvalue()


SEEDS = [seed()]


def run(data):
    with Blobs() as blobs, io.BytesIO() as stream:
        plan = read_bundle(io.BytesIO(data), blobs)
        for edit in (edit for branch in plan.branches for commit in branch.commits for edit in commit.edits):
            *folders, name = edit.path.split("/")
            assert name in ("manifest.yaml", "README.md", "hydrator.metadata", ".gitattributes", "undry.index")
            assert not {"", ".", "..", ".git"} & set(folders) and "\n" not in edit.path
        write_bundle(stream, plan, blobs)
        assert read_bundle(io.BytesIO(stream.getvalue()), blobs) == plan
