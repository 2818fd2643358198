"""Rendering one Application from the command line."""

import subprocess

from tests.support.programs import bin_folder, program


def render(undry, repo, *options, **settings):
    """The JSON entry of the Application in app.yaml, with the run's stderr."""
    result = undry("render", "-o", "json", *options, cwd=repo, **settings)
    (app,) = result.json()["apps"]
    assert result.code == (0 if app["status"] == "ok" else 2), result.stderr
    return app | {"stderr": result.stderr}


def objects(undry, repo, *options, **settings):
    app = render(undry, repo, *options, **settings)
    assert app["status"] == "ok", app["stderr"]
    return app["objects"]


def data(undry, repo, *options, **settings):
    return {obj["metadata"]["name"]: obj.get("data") for obj in objects(undry, repo, *options, **settings)}


def failure(undry, repo, *options, **settings):
    app = render(undry, repo, *options, **settings)
    assert app["status"] == "failed", app
    return app["stderr"]


def kustomize_build(folder, *options):
    """The real Kustomize, which does its own downloads."""
    env = {"PATH": f"{bin_folder(program('helm'))}:/usr/bin:/bin", "HOME": str(folder)}
    done = subprocess.run([program("kustomize"), "build", folder, *options], env=env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
