"""Each kind of forge, as it is really addressed."""

from functools import partial
from typing import NamedTuple

from tests.support.forges.azure_devops import AzureDevOps
from tests.support.forges.bitbucket_cloud import BitbucketCloud
from tests.support.forges.bitbucket_server import BitbucketServer
from tests.support.forges.github import GitHub
from tests.support.forges.gitlab import GitLab


class Place(NamedTuple):
    mock: object
    host: str
    page: str
    """Of pull request 7."""
    clone_urls: list[str]


PLACES = {
    "github": Place(
        GitHub,
        "github.com",
        "https://github.com/acme/gitops/pull/7",
        [
            "https://github.com/acme/gitops.git",
            "git@github.com:acme/gitops",
            "ssh://git@ssh.github.com:443/acme/gitops",
        ],
    ),
    "github-data-residency": Place(
        GitHub,
        "corp.ghe.com",
        "https://corp.ghe.com/acme/gitops/pull/7",
        ["https://corp.ghe.com/acme/gitops", "corp@corp.ghe.com:acme/gitops.git"],
    ),
    "github-server": Place(
        GitHub,
        "hub.example.com",
        "https://hub.example.com/acme/gitops/pull/7",
        ["https://hub.example.com/acme/gitops.git", "git@hub.example.com:acme/gitops.git"],
    ),
    "gitlab": Place(
        GitLab,
        "gitlab.com",
        "https://gitlab.com/acme/team/gitops/-/merge_requests/7",
        [
            "https://gitlab-ci-token:x@gitlab.com/acme/team/gitops.git",
            "ssh://git@altssh.gitlab.com:443/acme/team/gitops",
        ],
    ),
    "gitlab-at-the-root": Place(
        GitLab,
        "lab.example.com",
        "https://lab.example.com/acme/team/gitops/-/merge_requests/7",
        ["https://lab.example.com/acme/team/gitops.git", "git@lab.example.com:acme/team/gitops.git"],
    ),
    "gitlab-under-a-path": Place(
        partial(GitLab, prefix="/gitlab"),
        "example.com",
        "https://example.com/gitlab/acme/team/gitops/-/merge_requests/7",
        ["https://example.com/gitlab/acme/team/gitops.git"],
    ),
    "bitbucket": Place(
        BitbucketCloud,
        "bitbucket.org",
        "https://bitbucket.org/acme/gitops/pull-requests/7",
        [
            "https://me@bitbucket.org/acme/gitops.git",
            "git@bitbucket.org:acme/gitops",
            "http://bitbucket.org/acme/gitops",
        ],
    ),
    "bitbucket-server": Place(
        BitbucketServer,
        "stash.example.com",
        "https://stash.example.com/projects/ACME/repos/gitops/pull-requests/7",
        ["https://stash.example.com/scm/acme/gitops.git", "ssh://git@stash.example.com:7999/acme/gitops.git"],
    ),
    "bitbucket-server-under-a-path": Place(
        partial(BitbucketServer, prefix="/bitbucket"),
        "example.com",
        "https://example.com/bitbucket/projects/ACME/repos/gitops/pull-requests/7",
        ["https://example.com/bitbucket/scm/acme/gitops.git"],
    ),
    "azure": Place(
        AzureDevOps,
        "dev.azure.com",
        "https://dev.azure.com/acme/Our%20Shop/_git/gitops/pullrequest/7",
        ["https://acme@dev.azure.com/acme/Our%20Shop/_git/gitops", "git@ssh.dev.azure.com:v3/acme/Our%20Shop/gitops"],
    ),
    "azure-with-no-project": Place(
        AzureDevOps,
        "dev.azure.com",
        "https://dev.azure.com/acme/gitops/_git/gitops/pullrequest/7",
        ["https://dev.azure.com/acme/_git/gitops"],
    ),
    "azure-old-host": Place(
        partial(AzureDevOps, prefix=""),
        "acme.visualstudio.com",
        "https://acme.visualstudio.com/Our%20Shop/_git/gitops/pullrequest/7",
        [
            "https://acme.visualstudio.com/Our%20Shop/_git/gitops",
            "acme@vs-ssh.visualstudio.com:v3/acme/Our%20Shop/gitops",
        ],
    ),
    "azure-server": Place(
        partial(AzureDevOps, prefix="/tfs/Main"),
        "tfs.example.com",
        "https://tfs.example.com/tfs/Main/Our%20Shop/_git/gitops/pullrequest/7",
        [
            f"{start}/tfs/Main/Our%20Shop/_git/gitops"
            for start in ("https://tfs.example.com", "ssh://tfs.example.com:22")
        ],
    ),
}
KINDS = ("github", "gitlab", "bitbucket", "bitbucket-server", "azure")
