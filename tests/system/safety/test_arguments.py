"""A value is never an option, and git runs no transport command and no hook."""

import pytest

from tests.hydrate.world import hydrated_app
from tests.support.documents import config_map
from tests.support.repos import URL, make_repo, write_files
from tests.system.safety.inputs import app, chart, depends_on, generated, helm, inflated, kustomize

OTHER = "https://git.example.com/acme/other.git"

# Each takes a value that would run or write a file if a program took it for an option, or for a git URL.
FIELDS = {
    "url": lambda it: app(repoURL=it),
    "revision": lambda it: app(targetRevision=it),
    "revision-of-another-repository": lambda it: app(repoURL=OTHER, targetRevision=it),
    "path": lambda it: app(it) | chart(folder=it),
    "chart": lambda it: app("", repoURL=OTHER, chart=it, targetRevision=it),
    "release-name": lambda it: helm(releaseName=it),
    "namespace": lambda it: helm(namespace=it),
    "kube-version": lambda it: helm(kubeVersion=it),
    "api-version": lambda it: helm(apiVersions=[it]),
    "parameter": lambda it: helm(parameters=[{"name": it, "value": it}]),
    "value-file": lambda it: helm({f"src/{it}": "{}"}, valueFiles=[it]),
    "dependency": lambda it: depends_on({"name": "lib", "repository": it}),
    "name-prefix": lambda it: kustomize(options={"namePrefix": it, "nameSuffix": it, "namespace": it}),
    "image": lambda it: kustomize(options={"images": [it]}),
    "component": lambda it: kustomize(options={"components": [it]}),
    "base": lambda it: kustomize(resources=[f"git::{it}"]),
    "reference-of-a-base": lambda it: kustomize(resources=[f"{OTHER}//src?ref={it}"]),
    "inflated-release": lambda it: inflated(releaseName=it, nameTemplate="web"),
    "inflated-namespace": lambda it: inflated(namespace=it, apiVersions=[it]),
    "generator": lambda it: generated({"git": {"repoURL": it, "revision": it, "files": [{"path": "*"}]}}),
}


@pytest.fixture
def permissive(undry):
    """A caller whose git allows every transport."""
    with (undry.home / ".gitconfig").open("a") as config:
        config.write('[protocol]\nallow = always\n[protocol "ext"]\nallow = always\n')
    return undry


def values(outside):
    run = outside.path / "run"
    return [f"--upload-pack={run}", f"--post-renderer={run}", f"--output={outside.path}/written", f"ext::{run}"]


@pytest.mark.parametrize("field", FIELDS)
def test_a_value_stays_a_value(permissive, tmp_path, outside, field):
    other = make_repo(tmp_path / "other", kustomize())
    repo = make_repo(tmp_path / "repo", {})
    for value in values(outside):
        repo.write(FIELDS[field](value))
        # Every URL here is mapped or is no network address, so nothing is asked of any server.
        outside.require_untouched(permissive("render", "--repo-map", f"{OTHER}={other}", cwd=repo))


@pytest.mark.parametrize("field", ["branch", "staging", "at", "target_url", "targetRevision"])
def test_a_value_stays_a_value_in_a_push(permissive, tmp_path, outside, field):
    apps = [hydrated_app(f"web-{n}", **{"branch": f"env/{n}", field: it}) for n, it in enumerate(values(outside))]
    sources = {f"src/web-{n}/map.yaml": config_map("web") for n in range(len(apps))}
    repo = make_repo(tmp_path / "repo", {"apps.yaml": apps} | sources)
    server = repo.bare(tmp_path / "server.git")
    outside.require_untouched(permissive("hydrate", "--push", "--repo-map", f"{URL}={server}", cwd=repo))


@pytest.mark.parametrize("args", ["render --rev", "diff --", "check --base", "verify --", "hydrate --from"])
def test_the_callers_revision_stays_a_value(permissive, tmp_path, outside, args):
    repo = make_repo(tmp_path / "repo", helm(), url=None)
    for value in values(outside):
        command, option = args.split()
        result = permissive(command, "--offline", option, value, cwd=repo)
        outside.require_untouched(result)
        assert result.code == 2


def test_a_submodule_and_a_remote_run_no_transport_command(permissive, tmp_path, outside):
    command = f"ext::{outside.path}/run"
    repo = make_repo(tmp_path / "repo", app("sub", repoURL=command), url=command)
    repo.commit({".gitmodules": f'[submodule "sub"]\npath = sub\nurl = {command}\nupdate = !{outside.path}/run\n'})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{outside.commit},sub")
    repo.git("commit", "--quiet", "--message=Add a submodule")
    for args in ["render", "--rev", "HEAD"], ["hydrate", "--push"]:
        result = permissive(*args, cwd=repo)
        outside.require_untouched(result)
        assert "is not a git URL" in result.stderr


def test_no_hook_runs(undry, tmp_path, outside):
    names = ("pre-commit", "post-commit", "pre-push", "post-checkout", "post-index-change", "reference-transaction")
    files = helm({"undry.yaml": {"hydrate": {"rules": [{"branch": "env/prod"}]}}})
    repo = make_repo(tmp_path / "repo", files | {f"hooks/{name}": outside.script for name in names})
    server = repo.bare(tmp_path / "server.git")
    # As tools such as husky set it up: the hooks are files of the repository.
    repo.git("config", "core.hooksPath", "hooks")
    repo.git("config", "core.fsmonitor", "hooks/pre-commit")
    write_files(undry.home / "template/hooks", dict.fromkeys(names, outside.script))
    undry.env["GIT_TEMPLATE_DIR"] = str(undry.home / "template")
    repo.write({"src/values.yaml": "colour: teal"})
    for args in ["diff", "--exit-zero"], ["hydrate", "--push"], ["verify", "env/prod"]:
        outside.require_untouched(undry(*args, "--repo-map", f"{URL}={server}", cwd=repo).ok())
    repo.git("add", "--all")
    assert (outside.path / "ran").exists()
