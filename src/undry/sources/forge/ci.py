"""The pull request that a CI job runs for, from the variables that each CI service sets."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from undry.model.objects import dig
from undry.sources.forge.interface import Location

_WOODPECKER_KINDS = {"forgejo": "gitea", "bitbucket_dc": "bitbucket-server"}
_AZURE_KINDS = {"TfsGit": "azure-devops", "GitHub": "github", "GitHubEnterprise": "github", "Bitbucket": "bitbucket"}


class Job(NamedTuple):
    """`repository` is a URL, or a location where the service names both parts. Whatever is unknown is empty."""

    kind: str
    repository: Location | str
    number: str


def current_job(env: Mapping[str, str]) -> Job:
    def first(*names: str) -> str:
        return next(filter(None, map(env.get, names)), "")

    if api := first("CI_API_V4_URL"):
        project = first("CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID")
        return Job("gitlab", Location(api, project), first("CI_MERGE_REQUEST_IID"))
    if kind := first("CI_FORGE_TYPE"):
        location = Location(first("CI_FORGE_URL"), first("CI_REPO"))
        return Job(_WOODPECKER_KINDS.get(kind, kind), location, first("CI_COMMIT_PULL_REQUEST"))
    if project := first("BITBUCKET_REPO_FULL_NAME"):
        return Job("bitbucket", Location("https://bitbucket.org", project), first("BITBUCKET_PR_ID"))
    if provider := first("BUILD_REPOSITORY_PROVIDER"):
        # Azure Pipelines sets the number only where it differs from the id, as on GitHub.
        number = first("SYSTEM_PULLREQUEST_PULLREQUESTNUMBER", "SYSTEM_PULLREQUEST_PULLREQUESTID")
        return Job(_AZURE_KINDS.get(provider, ""), first("BUILD_REPOSITORY_URI"), number)
    # Gitea Actions sets GitHub's variables too.
    server = first("GITHUB_API_URL", "GITHUB_SERVER_URL")
    is_gitea = first("GITEA_ACTIONS", "FORGEJO_ACTIONS") or server.rstrip("/").endswith("/api/v1")
    return Job("gitea" if is_gitea else "github", Location(server, first("GITHUB_REPOSITORY")), _actions_number(env))


def _actions_number(env: Mapping[str, str]) -> str:
    if match := re.fullmatch(r"refs/pull/(\d+)/\w+", env.get("GITHUB_REF", "")):
        return match[1]
    try:
        event = json.loads(Path(env.get("GITHUB_EVENT_PATH", "")).read_bytes())
    except (OSError, ValueError):
        return ""
    of_run = dig(event, "workflow_run", "pull_requests")
    places = [dig(event, "pull_request"), *(of_run if isinstance(of_run, list) else [])]
    if dig(event, "issue", "pull_request"):
        places.append(event["issue"])
    return next((str(dig(place, "number")) for place in places if dig(place, "number")), "")
