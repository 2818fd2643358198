import random

import pytest

from undry.model.sequences import compare_sequences


def edited_lines(old, new):
    opcodes = compare_sequences(old, new)
    assert [line for _, start, stop, _, _ in opcodes for line in old[start:stop]] == old
    assert [line for *_, start, stop in opcodes for line in new[start:stop]] == new
    assert all(old[a:b] == new[c:d] for tag, a, b, c, d in opcodes if tag == "equal")
    return sum(b - a + d - c for tag, a, b, c, d in opcodes if tag != "equal")


@pytest.mark.parametrize("kinds", [2, 20, 2000])
def test_opcodes_turn_one_side_into_the_other(kinds):
    chance = random.Random(kinds)
    for _ in range(60):
        old, new = ([str(chance.randrange(kinds)) for _ in range(chance.randrange(300))] for _ in range(2))
        assert edited_lines(old, new) <= len(old) + len(new)


@pytest.mark.parametrize("steady", ["host{}:", "- host:"], ids=["unique", "repeated"])
def test_only_the_changed_lines_of_a_long_text_are_edits(steady):
    old, new = ([line for n in range(3000) for line in (steady.format(n), f"port: {n}{it}x")] for it in "ab")
    assert edited_lines(old, new) == 6000


def test_a_moved_block_is_one_deletion_and_one_insertion():
    lines = [f"line {n}" for n in range(500)]
    assert edited_lines(lines, lines[10:] + lines[:10]) == 20
