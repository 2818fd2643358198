"""The CI job that this process runs in."""

from collections.abc import Mapping

# GitLab, Woodpecker, Jenkins, CircleCI, Buildkite and Drone.
_JOB_URLS = (
    "CI_JOB_URL",
    "CI_PIPELINE_URL",
    "BUILD_URL",
    "CIRCLE_BUILD_URL",
    "BUILDKITE_BUILD_URL",
    "DRONE_BUILD_LINK",
)
_JOB_URL_TEMPLATES = (
    "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}",
    "{SYSTEM_COLLECTIONURI}{SYSTEM_TEAMPROJECT}/_build/results?buildId={BUILD_BUILDID}",
    "https://bitbucket.org/{BITBUCKET_REPO_FULL_NAME}/pipelines/results/{BITBUCKET_BUILD_NUMBER}",
)


def job_url(environ: Mapping[str, str]) -> str:
    """The page with the job's log and artifacts, or nothing."""
    given = {name: value for name, value in environ.items() if value}
    for template in (*_JOB_URL_TEMPLATES, *(f"{{{name}}}" for name in _JOB_URLS)):
        try:
            url = template.format_map(given)
        except KeyError:
            continue
        # These set GitHub's variables too, but a run's address has its id or its number, depending on the version.
        return url.partition("/runs/")[0] if given.keys() & {"GITEA_ACTIONS", "FORGEJO_ACTIONS"} else url
    return ""
