"""A repository's pull requests, as Argo CD lists them (applicationset/services/pull_request)."""

from collections.abc import Callable, Iterator

from undry.model.objects import Object, text_at
from undry.sources.forge.client import segment
from undry.sources.forge.interface import Forge
from undry.sources.forge.kinds.azure_devops import API_VERSION
from undry.sources.git.revisions import HEADS


def _github_or_gitea(forge: Forge, settings: Object) -> Iterator[Object]:
    owner, repository = segment(text_at(settings, "owner")), segment(text_at(settings, "repo"))
    for pull in forge.pages(f"repos/{owner}/{repository}/pulls", {"state": "open"}):
        labels = [text_at(label, "name") for label in pull.get("labels") or ()]
        if all(label in labels for label in settings.get("labels") or ()):
            yield {
                "number": str(pull.get("number")),
                "title": text_at(pull, "title"),
                "author": text_at(pull, "user", "login"),
                "branch": text_at(pull, "head", "ref"),
                "target_branch": text_at(pull, "base", "ref"),
                "head_sha": text_at(pull, "head", "sha"),
                "labels": labels,
            }


def _gitlab(forge: Forge, settings: Object) -> Iterator[Object]:
    # Without pullRequestState, Argo CD takes closed and merged requests too.
    query = {"labels": ",".join(settings.get("labels") or ()), "state": text_at(settings, "pullRequestState")}
    path = f"projects/{segment(text_at(settings, 'project'))}/merge_requests"
    for request in forge.pages(path, {key: value for key, value in query.items() if value}):
        yield {
            "number": str(request.get("iid")),
            "title": text_at(request, "title"),
            "author": text_at(request, "author", "username"),
            "branch": text_at(request, "source_branch"),
            "target_branch": text_at(request, "target_branch"),
            "head_sha": text_at(request, "sha"),
            "labels": [str(label) for label in request.get("labels") or ()],
        }


def _bitbucket_cloud(forge: Forge, settings: Object) -> Iterator[Object]:
    owner, repository = segment(text_at(settings, "owner")), segment(text_at(settings, "repo"))
    for pull in forge.pages(f"repositories/{owner}/{repository}/pullrequests"):
        yield {
            "number": str(pull.get("id")),
            "title": text_at(pull, "title"),
            "author": text_at(pull, "author", "nickname"),
            "branch": text_at(pull, "source", "branch", "name"),
            "target_branch": text_at(pull, "destination", "branch", "name"),
            "head_sha": text_at(pull, "source", "commit", "hash"),
        }


def _bitbucket_server(forge: Forge, settings: Object) -> Iterator[Object]:
    project, repository = segment(text_at(settings, "project")), segment(text_at(settings, "repo"))
    for pull in forge.pages(f"projects/{project}/repos/{repository}/pull-requests"):
        yield {
            "number": str(pull.get("id")),
            "title": text_at(pull, "title"),
            "author": text_at(pull, "author", "user", "name"),
            "branch": text_at(pull, "fromRef", "displayId"),
            "target_branch": text_at(pull, "toRef", "displayId"),
            "head_sha": text_at(pull, "fromRef", "latestCommit"),
        }


def _azure_devops(forge: Forge, settings: Object) -> Iterator[Object]:
    # Argo CD lists the whole project's, so a repository that does not exist simply has none.
    organization, project = segment(text_at(settings, "organization")), segment(text_at(settings, "project"))
    for pull in forge.pages(f"{organization}/{project}/_apis/git/pullrequests", API_VERSION):
        labels = [text_at(label, "name") for label in pull.get("labels") or ()]
        commit = text_at(pull, "lastMergeSourceCommit", "commitId")
        is_labelled = all(label in labels for label in settings.get("labels") or ())
        if commit and is_labelled and text_at(pull, "repository", "name") == text_at(settings, "repo"):
            yield {
                "number": str(pull.get("pullRequestId")),
                "title": text_at(pull, "title"),
                "author": text_at(pull, "createdBy", "uniqueName").partition("@")[0],
                "branch": text_at(pull, "sourceRefName").removeprefix(HEADS),
                "target_branch": text_at(pull, "targetRefName").removeprefix(HEADS),
                "head_sha": commit,
                "labels": labels,
            }


# Each takes the provider's block in the generator, and yields maps with the names of Argo CD's parameters.
PULL_REQUESTS: dict[str, Callable[[Forge, Object], Iterator[Object]]] = {
    "github": _github_or_gitea,
    "gitlab": _gitlab,
    "gitea": _github_or_gitea,
    "bitbucket": _bitbucket_cloud,
    "bitbucket-server": _bitbucket_server,
    "azure-devops": _azure_devops,
}
