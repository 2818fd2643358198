"""An App is data: only the Engine does work."""

import dataclasses
import subprocess

import pytest

from tests.support.charts import chart_files
from tests.support.documents import application
from tests.support.repos import make_repo
from undry.fleet.execution.engine import Engine
from undry.fleet.load import load_fleet
from undry.model.options import Options
from undry.sources.repo_view import RepoView
from undry.sources.services import Services


def test_reading_an_app_starts_no_process(tmp_path, monkeypatch):
    files = chart_files("web", folder="web") | {"apps.yaml": [application("web", "web"), application("lost", "lost")]}
    repo = make_repo(tmp_path / "repo", files)
    options = Options(directory=repo.path, cache_dir=tmp_path / "cache", offline=True, recurse=False)
    with Services(options) as services:
        fleet = load_fleet(Engine(services), RepoView.preview(services), ["apps.yaml"])
        with monkeypatch.context() as patch:
            patch.setenv("PATH", "")
            patch.setattr(subprocess, "Popen", lambda *args, **options: pytest.fail(f"started {args}"))
            read = [{name: getattr(app, name) for name in dir(app) if name[0] != "_"} for app in fleet.apps]
    assert [it["id"].name for it in read] == ["web", "lost"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        fleet.apps[0].walked = True
