import os

import pytest

from tests.support.forges.hosting import TOKEN
from tests.support.forges.server import Service
from undry.model.options import Options
from undry.sources.forge.finder import ForgeFinder
from undry.sources.services import Services


@pytest.fixture
def finder_for(home, monkeypatch):
    """A finder whose every request, to whatever host, is answered by a mock in this process."""
    for name in list(os.environ):
        if name.startswith(("BITBUCKET_", "SYSTEM_", "AZURE_")):
            monkeypatch.delenv(name)

    def make(mock, host=None, token=TOKEN, env=()):
        for name, value in {"FORGE_TOKEN": token, **dict(env)}.items():
            monkeypatch.setenv(name, value)
        with Services(Options(tokens=(f"{host}=FORGE_TOKEN",) if host else ())) as services:
            finder = ForgeFinder(service := Service(mock), services.credentials, dict(env))
        finder.service = service
        return finder

    return make
