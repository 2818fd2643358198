import re

import pytest

import undry as library
from tests.support.repos import make_repo


@pytest.fixture
def options(undry, tmp_path, monkeypatch):
    """Makes a repository, and gives the options that point the Python API at it."""
    for name, value in undry.env.items():
        monkeypatch.setenv(name, value)

    def make(files, **more):
        return library.Options(directory=make_repo(tmp_path / "repo", files).path, **({"offline": True} | more))

    return make


@pytest.fixture
def origins(options):
    """Explains a field, and names each origin by the `#tag` on its line, with `<` before one that is overridden."""

    def explain(files, resource, field, app="web", **more):
        given = options(files, **more)
        report = library.explain_app(app, resource, field, options=given)
        assert not report["errors"]
        found = []
        for origin in report["origins"]:
            name = f"{origin['file']}:{origin['line']}"
            if not origin["external"]:
                line = (given.directory / origin["file"]).read_text(errors="replace").split("\n")[origin["line"] - 1]
                name = tag[1] if (tag := re.search(r"#(\w+)", line)) else name
            found.append("<" * (origin["role"] == "overridden") + name)
        return found

    return explain
