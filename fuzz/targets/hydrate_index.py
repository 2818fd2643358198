"""The index of a hydrated branch, which anyone who can push to the branch can write."""

from undry.hydrate.branch.index import Basis, Entry, Index, encode_index, parse_index
from undry.hydrate.branch.metadata import read_metadata
from undry.hydrate.branch.notes import parse_note
from undry.hydrate.branch.trailers import read_reference
from undry.model.problems import InputError

SHA = "0123456789" * 4
ENTRY = Entry("default/argocd/shop", SHA, SHA, key="k", tools={"helm": "3.19.4"}, basis=Basis(SHA, {"@HEAD": SHA}))
ERRORS = (InputError,)
SEEDS = [
    b"Argocd-reference-commit-author: =?utf\xc88?q?=C3=A9?= <a@b.c>",
    encode_index(Index(branch="env/dev", basis=Basis(SHA), paths={"apps/shop": ENTRY})),
    b'{"drySha":"%s","undry":{"version":1,"paths":{"%s":["a"]}}}' % (SHA.encode(), SHA.encode()),
    b'Argocd-reference-commit-author: "A \\"B" =?utf-8?q?=C3=A9?= <a@b.c>\nArgocd-reference-commit-body: "x\\n"\n'
    b"Argocd-reference-commit-date: 2026-01-02T03:04:05.5+01:00\nArgocd-reference-commit-repourl: https://a/b%20",
]


def run(data):
    # The branch's other formats have no errors: what cannot be read counts as absent.
    parse_note(data)
    read_metadata(data)
    read_reference(data.decode(errors="replace"))
    index = parse_index(data, "env/dev")
    assert parse_index(encode_index(index), "env/dev") == index
    assert not any(path.startswith("/") or {"", ".", "..", ".git"} & set(path.split("/")) for path in index.paths)
