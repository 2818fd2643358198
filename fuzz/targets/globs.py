"""A pattern on the first line, and a path on the second."""

from contextlib import suppress

from undry.golang import glob as globs

ERRORS = (globs.GlobError,)
SEEDS = [b"a/**/{b*,c?,{d,}}[!a-c]\\*.yaml\na/x/bz*.yaml", b":(glob,icase)**/[[:alpha:]^]*\na/b", b"*a*{x*y,x?y}\naxzy"]
FOLDERS = {"": [("a", True), ("b.yaml", False)], "a": [("b", True)], "a/b": [("c", False)]}


def run(data):
    pattern, _, path = data.decode(errors="surrogateescape").partition("\n")
    for match in (globs.gobwas_match, globs.path_match, globs.doublestar_match, globs.pathspec_match):
        with suppress(*ERRORS):
            match(pattern, path)
    with suppress(*ERRORS):
        globs.gobwas_match(pattern, path, "/")
    assert set(globs.doublestar_glob(pattern, FOLDERS.get)) <= {".", "a", "b.yaml", "a/b", "a/b/c"}
