import pytest

from tests.promote.sequences import run_sequences


@pytest.mark.slow
def test_every_path_holds_what_the_model_says(tmp_path, home):
    counts = run_sequences(tmp_path, range(10))
    assert counts["roll_back"] and counts["(rival)"] and counts["(killed)"]
