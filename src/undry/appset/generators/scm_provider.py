"""The SCM provider generator (applicationset/generators/scm_provider.go, services/scm_provider/utils.go)."""

from collections.abc import Callable
from typing import Any

from msgspec import field

from undry.appset.generators.call import Call
from undry.appset.generators.forges import (
    ForgeSettings,
    connect,
    labels_of,
    lacks_token,
    matcher,
    require_provider,
    text_of,
)
from undry.appset.generators.outside import answers, from_file
from undry.appset.parameters import Parameters, flatten
from undry.golang.sprig import normalize
from undry.golang.template import with_floats
from undry.model.objects import Object
from undry.model.problems import MissingInputError
from undry.model.resources.source import Fields
from undry.sources.forge.repositories import REPOSITORIES, Repository

_OTHER_PROVIDERS = ("bitbucket", "bitbucketServer", "azureDevOps", "awsCodeCommit")
_TEXT_FIELDS = ("organization", "repository", "url", "branch", "sha")
_SINCE_3_5 = {"excludeArchivedRepos", "includeArchivedRepos"}
HasPath = Callable[[Repository, str], bool]


class Filter(Fields, frozen=True):
    repository_match: str | None = None
    label_match: str | None = None
    branch_match: str | None = None
    paths_exist: tuple[str, ...] | None = None
    paths_do_not_exist: tuple[str, ...] | None = None


class ScmSettings(ForgeSettings, frozen=True):
    azure_devops: Any = field(default=None, name="azureDevOps")
    aws_code_commit: Any = None
    filters: tuple[Filter, ...] = ()
    clone_protocol: str = ""


class _Filters:
    """Filters on branches are a second round: a result needs one match from each round that has any."""

    def __init__(self, call: Call, filters: tuple[Filter, ...]) -> None:
        self.on_repositories: list[Callable[[Repository, HasPath | None], bool]] = []
        self.on_branches: list[Callable[[Repository, HasPath | None], bool]] = []
        for index, one in enumerate(filters):
            if (one.branch_match, one.paths_exist, one.paths_do_not_exist) != (None, None, None):
                self.on_branches.append(_compile(call, index, one))
            elif one != Filter():
                self.on_repositories.append(_compile(call, index, one))

    def admit_repository(self, repository: Repository) -> bool:
        return not self.on_repositories or any(test(repository, None) for test in self.on_repositories)

    def admit_branch(self, repository: Repository, has_path: HasPath | None) -> bool:
        return not self.on_branches or any(test(repository, has_path) for test in self.on_branches)


def generate(call: Call) -> list[Parameters]:
    settings = call.read(ScmSettings)
    require_provider(call, (*REPOSITORIES, *_OTHER_PROVIDERS))
    if settings.clone_protocol not in ("", "ssh", "https") and not settings.aws_code_commit:
        raise call.error(f"unknown protocol {settings.clone_protocol!r}", "cloneProtocol", hint="use ssh or https")
    filters = _Filters(call, settings.filters)
    if (results := from_file(call)) is None:
        results = answers(call, lambda: _fetch(call, settings, filters))
    else:
        # A file cannot say which paths exist, so those conditions count as met.
        pairs = ((result, _as_repository(result)) for result in results)
        results = [result for result, it in pairs if filters.admit_repository(it) and filters.admit_branch(it, None)]
    return [call.with_values(_parameters(call, result), settings.values) for result in results]


def _fetch(call: Call, settings: ScmSettings, filters: _Filters) -> list[Object]:
    forge, block = connect(call, {kind: kind for kind in REPOSITORIES}, _OTHER_PROVIDERS)
    if lacks_token(forge, block):
        message = "Argo CD lists these repositories with credentials; without any, private ones would be missing"
        raise MissingInputError(message, hint=forge.token_hint())
    if not call.run.context.rules.filters_archived_repositories:
        for key in block.keys() & _SINCE_3_5:
            call.run.warn("Argo CD ignores this field before 3.5", (*call.path, forge.kind, key), "set argocdVersion")
        block = {key: value for key, value in block.items() if key not in _SINCE_3_5}
    provider = REPOSITORIES[forge.kind](forge, block)
    return [
        {
            "organization": branch.organization,
            "repository": branch.name,
            "repository_id": branch.id,
            "url": branch.https_url if settings.clone_protocol == "https" else branch.ssh_url,
            "branch": branch.branch,
            "sha": branch.sha,
            "labels": branch.labels,
        }
        for repository in filter(filters.admit_repository, provider.all())
        for branch in provider.branches(repository)
        if filters.admit_branch(branch, provider.has_path)
    ]


def _compile(call: Call, index: int, one: Filter) -> Callable[[Repository, HasPath | None], bool]:
    name = matcher(call, one.repository_match, index, "repositoryMatch")
    branch = matcher(call, one.branch_match, index, "branchMatch")
    label = matcher(call, one.label_match, index, "labelMatch")
    paths = [(path, True) for path in one.paths_exist or ()] + [(path, False) for path in one.paths_do_not_exist or ()]

    def matches(repository: Repository, has_path: HasPath | None) -> bool:
        if not name(repository.name) or not branch(repository.branch):
            return False
        if one.label_match is not None and not any(map(label, repository.labels)):
            return False
        return not has_path or all(has_path(repository, path.rstrip("/")) == wanted for path, wanted in paths)

    return matches


def _as_repository(result: Object) -> Repository:
    return Repository("", text_of(result, "repository"), 0, "", "", labels_of(result), text_of(result, "branch"))


def _parameters(call: Call, result: Object) -> Parameters:
    text = {key: text_of(result, key) for key in _TEXT_FIELDS}
    derived = {
        "short_sha": text["sha"][:8],
        "short_sha_7": text["sha"][:7],
        "branchNormalized": normalize(text["branch"]),
    }
    given = {key: text_of(result, key) if key in derived else value for key, value in result.items()}
    # The id stays a number, so Argo CD's `{{repository_id}}` is filled in only inside a matrix.
    identifier = {"repository_id": result.get("repository_id", "")}
    tree = derived | with_floats(given) | text | identifier | {"labels": ",".join(labels_of(result))}
    return call.parameters(tree, flatten(tree) | identifier)
