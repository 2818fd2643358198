"""The pull request generator (applicationset/generators/pull_request.go)."""

from undry.appset.generators.call import Call
from undry.appset.generators.forges import (
    ForgeSettings,
    Provider,
    connect,
    labels_of,
    lacks_token,
    matcher,
    require_provider,
    text_of,
)
from undry.appset.generators.outside import answers
from undry.appset.parameters import Parameters, flatten
from undry.golang.sprig import make_slug
from undry.golang.template import StringList, with_floats
from undry.golang.template.values import NilStringList
from undry.model.objects import Object
from undry.model.resources.source import Fields
from undry.sources.forge.client import NotFoundError
from undry.sources.forge.open_requests import PULL_REQUESTS

# In the order in which Argo CD looks for them.
_PROVIDERS = {
    "github": "github",
    "gitlab": "gitlab",
    "gitea": "gitea",
    "bitbucketServer": "bitbucket-server",
    "bitbucket": "bitbucket",
    "azuredevops": "azure-devops",
}
_TEXT_FIELDS = ("number", "title", "author", "branch", "target_branch", "head_sha")


class Filter(Fields, frozen=True):
    branch_match: str | None = None
    target_branch_match: str | None = None
    title_match: str | None = None


class PullRequestSettings(ForgeSettings, frozen=True):
    bitbucket: Provider | None = None
    bitbucket_server: Provider | None = None
    azuredevops: Provider | None = None
    filters: tuple[Filter, ...] = ()
    continue_on_repo_not_found_error: bool = False


def generate(call: Call) -> list[Parameters]:
    settings = call.read(PullRequestSettings)
    require_provider(call, _PROVIDERS)
    filters = [
        {
            "branch": matcher(call, one.branch_match, index, "branchMatch"),
            "target_branch": matcher(call, one.target_branch_match, index, "targetBranchMatch"),
            "title": matcher(call, one.title_match, index, "titleMatch"),
        }
        for index, one in enumerate(settings.filters)
    ]

    def is_wanted(pull: Object) -> bool:
        return not filters or any(all(test(text_of(pull, key)) for key, test in one.items()) for one in filters)

    def fetch() -> list[Object]:
        forge, block = connect(call, _PROVIDERS)
        try:
            return list(filter(is_wanted, PULL_REQUESTS[forge.kind](forge, block)))
        except NotFoundError as error:
            # Without a token a private repository looks the same, and its apps would seem to be gone.
            if not settings.continue_on_repo_not_found_error or lacks_token(forge, block):
                raise
            call.run.warn(f"skipped, as continueOnRepoNotFoundError asks: {error.problem.message}", call.path)
            return []

    pulls = filter(is_wanted, answers(call, fetch))
    return [call.with_values(_parameters(call, pull), settings.values) for pull in pulls]


def _parameters(call: Call, pull: Object) -> Parameters:
    text = {key: text_of(pull, key) for key in _TEXT_FIELDS}
    derived = {
        "branch_slug": make_slug(text["branch"].replace("_", "-")),
        "target_branch_slug": make_slug(text["target_branch"].replace("_", "-")),
        "head_short_sha": text["head_sha"][:8],
        "head_short_sha_7": text["head_sha"][:7],
    }
    given = {key: text_of(pull, key) if key in derived else value for key, value in pull.items() if key != "labels"}
    tree = derived | with_floats(given) | text
    labels = labels_of(pull)
    # These give an empty list, where the others leave a nil one.
    no_labels = (
        StringList() if any(map(call.body.get, ("gitlab", "bitbucketServer", "azuredevops"))) else NilStringList()
    )
    return call.parameters(tree | {"labels": StringList(labels) or no_labels}, flatten(tree))
