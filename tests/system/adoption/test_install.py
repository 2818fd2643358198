"""Each installer and source, on the oldest and newest Python, then the main job with no helm or kustomize."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.cli import Undry
from tests.support.documents import application, config_map
from tests.support.programs import bin_folder
from tests.support.repos import URL, make_repo
from tests.system.adoption.setups import BIN, colour, gitops, installer_settings
from tools.matrix import NEWEST, OLDEST, PROJECT, lowest_versions, python

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("install")]

JSONNET = {"apps/calc.yaml": application("calc", "calc"), "calc/main.jsonnet": json.dumps(config_map("sum"))}
IMPORT_EVERYTHING = """
import pkgutil, undry
for module in pkgutil.walk_packages(undry.__path__, "undry."):
    module.name.endswith("__main__") or __import__(module.name)
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """An environment with git and no other program. Its tests share a cache, so tools are installed once."""
    programs = bin_folder(*(Path(shutil.which(name)) for name in ("git", "sh", "uname")))
    return Undry(tmp_path_factory.mktemp("home")).env | installer_settings() | {"PATH": str(programs)}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, project, machine):
    """Built from the source distribution, which shows that one to be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run(BIN / "uv", "build", "--python", sys.executable, "--out-dir", folder, project, env=machine)
    return next(folder.glob("*.whl"))


def install(installer, version, source, folder, env):
    """Returns the folder of the commands."""
    # `git submodule`, which installers run, is a shell script that needs the usual programs.
    env = env | {"PATH": os.pathsep.join([env["PATH"], os.defpath])}
    if installer == "pip":
        # Its own pip, since ours may be too old to run there.
        run(python(version), "-m", "venv", folder, env=env)
        run(folder / "bin/pip", "install", source, env=env)
    elif installer == "pipx":
        places = {"PIPX_HOME": str(folder.parent / "pipx"), "PIPX_BIN_DIR": str(folder / "bin")}
        run(BIN / "pipx", "install", "--python", python(version), source, env=env | places)
    else:
        places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
        run(BIN / "uv", "tool", "install", "--python", python(version), source, env=env | places)
    return folder / "bin"


def do_the_main_job(commands, folder, env, *, with_jsonnet=True):
    repo = make_repo(folder / "gitops", gitops() | (JSONNET if with_jsonnet else {}))
    server = repo.bare(folder / "server.git")

    def undry(*args):
        return run(commands / "undry", *args, "--no-cache", "--repo-map", f"{URL}={server}", cwd=repo, env=env)

    repo.write(colour("teal"))
    assert "teal" in undry("diff", "--exit-zero", "-o", "html")
    undry("hydrate", "--push")
    expected = {"shop": "colour: grey", "edge": "name: prod-edge"} | ({"calc": "name: sum"} if with_jsonnet else {})
    for app, text in expected.items():
        assert text in server.read("env/prod", f"{app}/manifest.yaml")
    assert (commands / "argocd-undry").exists()


# The GitLab template's test is pip with a git URL.
@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [
        ("pip", "wheel", NEWEST),
        ("pipx", "wheel", OLDEST),
        ("pipx", "git", OLDEST),
        ("uv", "wheel", OLDEST),
        ("uv", "git", NEWEST),
    ],
)
def test_installs_and_works(tmp_path, machine, project, wheel, installer, source, version):
    source = wheel if source == "wheel" else f"git+{project.path.as_uri()}"
    commands = install(installer, version, source, tmp_path / "installed", machine)
    # gojsonnet has no wheel for the newest Python yet.
    do_the_main_job(commands, tmp_path, machine, with_jsonnet=version != NEWEST)


def test_the_lowest_dependencies_work(tmp_path, machine, wheel, schema_cache):
    folder, env = tmp_path / "installed", machine | {"UNDRY_OFFLINE": "1"}
    run(BIN / "uv", "venv", "--python", python(OLDEST), folder, env=machine)
    run(BIN / "uv", "pip", "install", "--python", folder, wheel, *lowest_versions(), env=machine)
    do_the_main_job(folder / "bin", tmp_path, machine)
    shutil.copytree(schema_cache, Path(machine["XDG_CACHE_HOME"], "undry/schemas"))
    assert "no findings" in run(folder / "bin/undry", "check", cwd=tmp_path / "gitops", env=env)
    run(folder / "bin/python", "-c", IMPORT_EVERYTHING, env=env)


def test_the_wheel_holds_the_package_and_nothing_else(wheel, project):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        assert any(name.endswith("/LICENSE") for name in archive.namelist())
    assert packed == {name.removeprefix("src/") for name in project.files() if name.startswith("src/")}
    assert PROJECT["requires-python"] == f">={OLDEST}"
