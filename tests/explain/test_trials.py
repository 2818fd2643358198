import pytest

from tests.explain import trials


@pytest.mark.slow
def test_editing_the_named_line_changes_the_field(undry, tmp_path, monkeypatch):
    for name, value in undry.env.items():
        monkeypatch.setenv(name, value)
    outcomes = trials.run(trials.repositories(tmp_path), 200, seed=0)
    assert len(outcomes) == 200
    assert [question for question, outcome in outcomes.items() if outcome == "wrong"] == []
    assert sum(outcome == "unknown" for outcome in outcomes.values()) <= 10
