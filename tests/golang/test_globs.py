"""Pathspecs against real git, and patterns built to be slow."""

import random
import subprocess

import pytest

from tests.golang.questions import FILES, list_folder, some_glob, words
from tests.support.repos import make_repo
from undry.golang.glob import GlobError, doublestar_glob, doublestar_match, gobwas_match, path_match, pathspec_match

PATHSPECS = words(
    """. ./ a a/ ./a a/../b a//b ../a /a a.yaml/ *.yaml a/**/*.yaml a/*/ [a] ??/a ?/a [[:alpha:]]b [[:nope:]]
    []a]b [a-]* :(glob)*.yaml :(glob)**/a.yaml :(glob)a/**
    :(glob)a[!x]a.yaml :(literal)* :(icase)A.YAML :!a :^*.yaml :/a :(nope)a :"""
)


def test_pathspecs_select_what_git_lists(tmp_path):
    make_repo(tmp_path / "repo", dict.fromkeys(FILES, "x"))
    rng = random.Random(0)
    for pattern in ["", *PATHSPECS, *(rng.choice(["", "", ":(glob)"]) + some_glob(rng) for _ in range(300))]:
        listed = subprocess.run(["git", "ls-files", "-z", "--", pattern], cwd=tmp_path / "repo", capture_output=True)
        expected = None if listed.returncode else sorted(listed.stdout.decode().split("\0")[:-1])
        try:
            actual = sorted(name for name in FILES if pathspec_match(pattern, name))
        except GlobError:
            actual = None
        assert actual == expected, pattern


@pytest.mark.parametrize("match", [gobwas_match, path_match, doublestar_match, pathspec_match])
def test_many_stars_do_not_backtrack(match):
    assert not match("*a" * 20 + "*b*", "a" * 120)
    assert match("*a" * 20 + "*b*", "a" * 120 + "b")


def test_many_double_stars_list_each_folder_once():
    deep = "a/" * 40 + "x"
    asked = []

    def entries(folder):
        asked.append(folder)
        return list_folder([deep])(folder)

    assert doublestar_glob("**/" * 20 + "x", entries) == [deep]
    assert len(asked) == 41


def test_a_loop_of_links_is_an_error():
    with pytest.raises(GlobError, match="loop"):
        doublestar_glob("**/x", lambda folder: [("again", True)])


def test_alternatives_are_limited():
    with pytest.raises(GlobError, match="at most"):
        doublestar_match("{a,b}" * 40, "a")
