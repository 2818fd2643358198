"""The GitLab CI template. Its scripts really run, as GitLab's shell runs them."""

import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.forges.gitlab import GitLab
from tests.support.forges.hosting import TOKEN, Pull
from tests.support.forges.server import serve
from tests.support.labs import unique
from tests.support.repos import URL, make_repo
from tests.system.adoption.setups import BIN, MISSPELT, colour, gitops, installer_settings, with_undry
from tools.conda import CHECKOUT

TEMPLATE = CHECKOUT / "integrations/gitlab/undry.gitlab-ci.yml"
JOBS = yaml.safe_load(TEMPLATE.read_text())


def extended(name):
    job = JOBS[name]
    base = extended(job["extends"]) if "extends" in job else {"variables": {}}
    return base | job | {"variables": base["variables"] | job.get("variables", {})}


def server(url):
    return {"CI_SERVER_URL": url, "CI_API_V4_URL": f"{url}/api/v4", "CI_PROJECT_ID": "42"}


class Pipeline:
    def __init__(self, folder, env, source, url):
        branches = {"CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
        self.folder, self.env, self.source, self.url = folder, env | branches, source, url

    def run(self, name, cached=None, **variables):
        job, folder = extended(name), self.folder / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if job["variables"].get("GIT_STRATEGY") != "none":
            self.source.clone(folder, url=self.url).git("switch", "--quiet", "--detach")
        for needed in job["needs"]:
            for path in JOBS[needed]["artifacts"]["paths"]:
                (folder / path).parent.mkdir(exist_ok=True)
                shutil.copy(self.folder / needed / path, folder / path)
        if cached:
            shutil.copytree(cached, folder / job["cache"]["paths"][0] / cached.name)
        own = {key: value.replace("$CI_PROJECT_DIR", str(folder)) for key, value in job["variables"].items()}
        script = "\n".join([*job["before_script"], *job["script"]])
        command, env = ["bash", "-eo", "pipefail", "-c", script], self.env | own | variables
        return subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.fixture
def merge_request(undry, tmp_path):
    """From a fork, whose own URL no Application names."""
    repo = make_repo(tmp_path / "repo", gitops())
    place = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": repo.sha(), "CI_MERGE_REQUEST_PROJECT_URL": URL.removesuffix(".git")}
    repo.branch("change")
    repo.commit(colour("teal") | MISSPELT)
    env = with_undry(undry.env) | place | {"UNDRY_OFFLINE": "1"}
    return Pipeline(tmp_path, env, repo, URL.replace("acme", "fork"))


def test_it_follows_gitlabs_schema():
    command = [BIN / "check-jsonschema", "--builtin-schema", "vendor.gitlab-ci", TEMPLATE]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_merge_request_is_previewed_checked_and_commented_on(merge_request, tmp_path, schema_cache):
    diff = merge_request.run("undry-diff")
    assert diff.returncode == 0 and re.search(r"\+ +colour: teal", diff.stdout), diff.stdout
    assert "teal" in (tmp_path / "undry-diff/undry-results/diff.html").read_text()

    check = merge_request.run("undry-check", cached=schema_cache)
    assert check.returncode == 1 and "dta" in check.stdout, check.stdout
    junit = ElementTree.parse(tmp_path / "undry-check" / JOBS["undry-check"]["artifacts"]["reports"]["junit"])
    assert junit.findall(".//failure")

    with serve(GitLab(pull := Pull(7))) as forge:
        comment = merge_request.run("undry-comment", **server(forge.url), CI_MERGE_REQUEST_IID="7", GITLAB_TOKEN=TOKEN)
    assert comment.returncode == 0 and TOKEN not in comment.stdout, comment.stdout
    assert ["colour: teal" in note.text for note in pull.notes] == [True]


@pytest.mark.slow
def test_it_installs_with_pip_from_a_git_url(merge_request, undry, tmp_path, project):
    subprocess.run([sys._base_executable, "-m", "venv", tmp_path / "image"], check=True)
    kept = (folder for folder in undry.env["PATH"].split(":") if not shutil.which("undry", path=folder))
    image = {"PATH": ":".join([str(tmp_path / "image/bin"), *kept])} | installer_settings()
    diff = merge_request.run("undry-diff", INSTALL_UNDRY_FROM=f"git+{project.path.as_uri()}@main", **image)
    assert diff.returncode == 0 and "teal" in diff.stdout, diff.stdout
    assert (tmp_path / "image/bin/undry").exists()


@pytest.mark.xdist_group("gitea")
def test_one_job_renders_and_another_pushes(undry, gitea, tmp_path):
    url = gitea.create_repo(private=True)
    repo = make_repo(tmp_path / "repo", gitops(url))
    repo.push(gitea.with_credentials(url))
    reader = gitea.api("POST", f"users/{gitea.user}/tokens", {"name": unique(), "scopes": ["read:repository"]})
    place = {"CI_SERVER_URL": gitea.url, "CI_JOB_TOKEN": reader["sha1"], "HYDRATED_BRANCHES": "env/*"}
    pipeline = Pipeline(tmp_path, with_undry(undry.env) | place, repo, url)
    for done in pipeline.run("undry-hydrate"), pipeline.run("undry-push", PUSH_TOKEN=gitea.token):
        assert done.returncode == 0 and gitea.token not in done.stdout, done.stdout
    repo.git("fetch", "--quiet", gitea.with_credentials(url), "env/prod")
    assert "colour: grey" in repo.read("FETCH_HEAD", "shop/manifest.yaml")


@pytest.mark.slow
def test_under_a_path_only_what_a_merged_preview_showed_is_hydrated(undry, tmp_path):
    """The git server is a folder, and the API a mock that refuses the job's token."""
    with serve(forge := GitLab(prefix="/gitlab", scope="read_api")) as service:
        url = f"{service.url}/gitlab/acme/team/gitops.git"
        repo = make_repo(tmp_path / "repo", gitops(url))
        bare = repo.bare(tmp_path / "server.git")
        place = {"CI_JOB_TOKEN": "job", "HYDRATED_BRANCHES": "env/*", "UNDRY_REPO_MAP": f"{url}={bare}"}
        pipeline = Pipeline(tmp_path, with_undry(undry.env) | place | server(f"{service.url}/gitlab"), repo, url)

        def hydrate(**variables):
            repo.push(bare, "main")
            done = pipeline.run("undry-hydrate", GITLAB_TOKEN=TOKEN, **variables)
            pipeline.run("undry-push", PUSH_TOKEN="unused")
            return done, bare.read("env/prod", "shop/manifest.yaml")

        assert "colour: grey" in hydrate()[1]
        base = repo.sha()
        repo.commit(colour("teal"))
        pipeline.run("undry-diff", CI_MERGE_REQUEST_DIFF_BASE_SHA=base, CI_MERGE_REQUEST_PROJECT_URL=url)
        saved = {
            path: (tmp_path / "undry-diff" / path).read_bytes() for path in JOBS["undry-diff"]["artifacts"]["paths"]
        }
        forge.pulls.append(Pull(7, state="merged", merged_at="2026-01-01T00:00:00Z", runs=[{"undry-diff": saved}]))
        done, live = hydrate()
        assert done.returncode == 0 and "colour: teal" in live, done.stdout

        repo.commit(colour("red"))
        done, live = hydrate()
        assert "not reviewed" in done.stdout and "colour: teal" in live
        assert "colour: red" in hydrate(UNREVIEWED="true")[1]
