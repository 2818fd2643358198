"""The command line and the Python API call the same operations, and so give the same answer."""

import pytest

import undry as library
from tests.support.documents import application, config_map
from tests.support.repos import make_repo

RULES = {"undry.yaml": {"hydrate": {"rules": [{"branch": "env/prod"}]}}}
HEALTHY = RULES | {"web.yaml": application("web", "web"), "web/config.yaml": config_map("web", colour="red")}
PARENT = RULES | {"root.yaml": application("root", "apps"), "apps/web.yaml": application("web", "web")}
# The files, what a change then does to them, the selection, and the exit status.
SCENES = {
    "an unmatched app": (HEALTHY, {}, ("typo",), 2),
    "an empty repository": ({"README.md": "Nothing yet."}, {}, (), 0),
    "a failed parent": (
        PARENT | {"web/config.yaml": config_map("web")},
        {"apps/kustomization.yaml": "resources: [web.yaml, absent.yaml]"},
        (),
        2,
    ),
}
REPORTS = {"diff": lambda **given: library.diff_apps("HEAD~1", **given), "check": library.check_apps}
REPORTS["hydrate"] = library.hydrate_apps


@pytest.fixture(params=SCENES)
def scene(request, undry, tmp_path, monkeypatch):
    files, change, apps, status = SCENES[request.param]
    repo = make_repo(tmp_path / "repo", files)
    repo.commit(change | {"NOTES.md": "A change."})
    for name, value in undry.env.items():
        monkeypatch.setenv(name, value)
    mapped = dict.fromkeys([repo.git("remote", "get-url", "origin")], repo.path)
    flags = ["--offline", "-o", "json", *(f"--app={it}" for it in apps)]
    flags += [f"--repo-map={url}={path}" for url, path in mapped.items()]
    options = library.Options(directory=repo.path, offline=True, apps=apps, repo_map=mapped)
    return lambda *command: undry(*command, *flags, cwd=repo.path), options, status


@pytest.mark.parametrize(("command", "function"), [("apps", library.list_apps), ("render", library.render_apps)])
def test_listings_agree(scene, command, function):
    run, options, status = scene
    printed, returned = run(command), function(options=options)
    assert (printed.code, returned.ok) == (status, status == 0)
    assert printed.json()["errors"] == [error.as_json() for error in returned.errors]
    errors = [(app.name, app.error and str(app.error)) for app in returned.apps]
    assert [(app["name"], app["error"]) for app in printed.json()["apps"]] == errors


@pytest.mark.parametrize("command", REPORTS)
def test_reports_agree(scene, command):
    run, options, status = scene
    printed = run(command, *(["HEAD~1"] if command == "diff" else []))
    assert (printed.code, printed.json()) == (status, REPORTS[command](options=options))
