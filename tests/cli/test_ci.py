import pytest

from undry.cli.ci import job_url

ACTIONS = {"GITHUB_SERVER_URL": "https://git.example.com", "GITHUB_REPOSITORY": "a/b", "GITHUB_RUN_ID": "7"}


@pytest.mark.parametrize(
    ("environ", "url"),
    [
        (ACTIONS, "https://git.example.com/a/b/actions/runs/7"),
        (ACTIONS | {"GITEA_ACTIONS": "true"}, "https://git.example.com/a/b/actions"),
        ({"CI_JOB_URL": "https://ci.example.com/1", "CI_PIPELINE_URL": "other"}, "https://ci.example.com/1"),
        (ACTIONS | {"GITHUB_RUN_ID": ""}, ""),
    ],
)
def test_job_url(environ, url):
    assert job_url(environ) == url
