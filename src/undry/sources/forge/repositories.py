"""An organization's repositories, as Argo CD's SCM providers list them (applicationset/services/scm_provider)."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from undry.model.objects import Object, text_at
from undry.sources.forge.client import NotFoundError, segment
from undry.sources.forge.interface import Forge


class Repository(NamedTuple):
    """A repository at one branch. `sha` is empty until `branches` has filled it in."""

    organization: str
    name: str
    id: int
    ssh_url: str
    https_url: str
    labels: list[str]
    branch: str
    sha: str = ""


class Repositories:
    """`settings` is the provider's block in the generator."""

    sha_key: ClassVar[str] = "id"

    def __init__(self, forge: Forge, settings: Object) -> None:
        self.forge, self.settings = forge, settings

    def all(self) -> Iterator[Repository]:
        """Each at its default branch."""
        raise NotImplementedError

    def branches(self, repository: Repository) -> list[Repository]:
        path = self.branches_path(repository)
        if self.settings.get("allBranches"):
            found = list(self.forge.pages(path))
        else:
            found = self.default_branch(path, repository.branch)
        named = ((text_at(branch, "name"), text_at(branch, "commit", self.sha_key)) for branch in found)
        return [repository._replace(branch=name, sha=sha) for name, sha in named]

    def has_path(self, repository: Repository, path: str) -> bool:
        steps = "/".join(segment(step) for step in path.split("/") if step)
        return self.exists(f"{self.path(repository)}/contents/{steps}", {"ref": repository.branch})

    def listed(self, path: str) -> Iterator[Object]:
        skip_archived = self.settings.get("excludeArchivedRepos")
        return (item for item in self.forge.pages(path) if not (skip_archived and item.get("archived")))

    def path(self, repository: Repository) -> str:
        return f"repos/{segment(repository.organization)}/{segment(repository.name)}"

    def branches_path(self, repository: Repository) -> str:
        return f"{self.path(repository)}/branches"

    def default_branch(self, path: str, name: str) -> list[Object]:
        try:
            return [self.forge.get(f"{path}/{segment(name)}")] if name else []
        except NotFoundError:
            # The repository is empty.
            return []

    def exists(self, path: str, query: dict[str, str]) -> bool:
        response = self.forge.request("GET", path, query=query)
        return response.status != 404 and self.forge.require(response).ok


class GitHubRepositories(Repositories):
    sha_key = "sha"

    def all(self) -> Iterator[Repository]:
        for item in self.listed(f"orgs/{segment(text_at(self.settings, 'organization'))}/repos"):
            owner, urls = text_at(item, "owner", "login"), (text_at(item, "ssh_url"), text_at(item, "clone_url"))
            topics = _strings(item, "topics")
            yield Repository(owner, text_at(item, "name"), _id(item), *urls, topics, text_at(item, "default_branch"))


class GitLabRepositories(Repositories):
    def all(self) -> Iterator[Repository]:
        query = {
            "include_subgroups": "true" if self.settings.get("includeSubgroups") else "false",
            "with_shared": "false" if self.settings.get("includeSharedProjects") is False else "true",
        }
        if self.settings.get("includeArchivedRepos"):
            query["archived"] = "true"
        if topic := text_at(self.settings, "topic"):
            query["topic"] = topic
        for item in self.forge.pages(f"groups/{segment(text_at(self.settings, 'group'))}/projects", query):
            group = text_at(item, "namespace", "full_path")
            urls = text_at(item, "ssh_url_to_repo"), text_at(item, "http_url_to_repo")
            topics = _strings(item, "topics") or _strings(item, "tag_list")
            yield Repository(group, text_at(item, "path"), _id(item), *urls, topics, text_at(item, "default_branch"))

    def branches(self, repository: Repository) -> list[Repository]:
        try:
            return super().branches(repository)
        except NotFoundError:
            # The project has its repository turned off.
            return []

    def has_path(self, repository: Repository, path: str) -> bool:
        base, ref = f"{self.path(repository)}/repository", {"ref": repository.branch}
        return self.exists(f"{base}/files/{segment(path)}", ref) or self.exists(f"{base}/tree", {**ref, "path": path})

    def path(self, repository: Repository) -> str:
        return f"projects/{repository.id}"

    def branches_path(self, repository: Repository) -> str:
        return f"{self.path(repository)}/repository/branches"


class GiteaRepositories(Repositories):
    def all(self) -> Iterator[Repository]:
        owner = text_at(self.settings, "owner")
        for item in self.listed(f"orgs/{segment(owner)}/repos"):
            # Argo CD takes the page's address for the HTTPS URL, and issue labels for topics.
            urls, branch = (text_at(item, "ssh_url"), text_at(item, "html_url")), text_at(item, "default_branch")
            repository = Repository(owner, text_at(item, "name"), _id(item), *urls, [], branch)
            labels = self.forge.pages(f"{self.path(repository)}/labels")
            yield repository._replace(labels=[text_at(label, "name") for label in labels])

    def default_branch(self, path: str, name: str) -> list[Object]:
        if found := super().default_branch(path, name):
            return found
        hint = "Argo CD fails on an empty Gitea repository too: push to it, or leave it out with repositoryMatch"
        raise NotFoundError(f"{path.split('/')[2]} lacks its default branch {name!r}", hint=hint)


REPOSITORIES: dict[str, type[Repositories]] = {
    "github": GitHubRepositories,
    "gitlab": GitLabRepositories,
    "gitea": GiteaRepositories,
}


def _id(item: Object) -> int:
    number = item.get("id")
    return number if isinstance(number, int) else 0


def _strings(item: Object, key: str) -> list[str]:
    found = item.get(key)
    return [text for text in found if isinstance(text, str)] if isinstance(found, list) else []
