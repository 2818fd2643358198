"""A slice of tools/compare-with-api-server: the API server decides which mutations of valid manifests are invalid."""

import shutil
from contextlib import closing

import pytest

from tests.support.labs import unique
from tools.differential import campaign
from tools.differential.mutations import read_seeds
from tools.differential.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture
def server(lab, schema_cache, tmp_path, monkeypatch):
    shutil.copytree(schema_cache, tmp_path / "cache/schemas")
    monkeypatch.setenv("UNDRY_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("UNDRY_OFFLINE", "1")
    with closing(Server(lab, unique())) as server:
        yield server


def assert_agreement(trials, at_least):
    refused = [trial for trial in trials if trial.refusal]
    missed = [str(trial) for trial in refused if not trial.errors]
    assert [str(trial) for trial in trials if trial.errors and not trial.refusal] == []
    assert len(refused) >= at_least
    assert len(missed) <= 0.05 * len(refused), "\n".join(missed)
    assert all(error["file"] and error["line"] for trial in refused for error in trial.errors)


def test_new_objects(server, tmp_path):
    trials = campaign.creations(server, tmp_path / "fleet", 900, random_seed=11)
    assert [str(trial) for trial in trials[: len(read_seeds())] if trial.refusal] == []
    assert_agreement(trials, at_least=500)


def test_edits(server, tmp_path):
    trials = campaign.updates(server, tmp_path / "fleet", 300, random_seed=12)
    assert_agreement(trials, at_least=150)
    assert sum({error["rule"] for error in trial.errors} == {"immutable-field"} for trial in trials) >= 10
