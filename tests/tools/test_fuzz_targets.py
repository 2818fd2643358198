"""A short seeded campaign on every fuzz target, without atheris."""

import random

import pytest

from fuzz.run import TARGETS, attempt, load_target


def mutate(rng, seeds):
    data = bytearray(rng.choice(seeds))
    for _ in range(rng.randint(1, 4)):
        at, donor = rng.randrange(len(data) + 1), rng.choice(seeds)
        start = rng.randrange(len(donor) + 1)
        data[at : at + rng.choice([0, 1, 1, 8])] = rng.choice([b"", rng.randbytes(1), donor[start : start + 6]])
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_bad_input_raises_only_the_parsers_own_errors(name):
    target, rng = load_target(name), random.Random(0)
    for data in [*target.SEEDS, *(mutate(rng, target.SEEDS) for _ in range(500))]:
        try:
            attempt(target, data)
        except Exception as error:
            raise AssertionError(f"fault on {data!r}") from error
