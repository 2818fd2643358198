"""What the SCM provider and pull request generators share."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from undry.appset.generators.call import Call, ValuedSettings
from undry.model.objects import Object
from undry.model.problems import MissingInputError
from undry.model.resources.source import Fields
from undry.sources.forge.finder import FORGES
from undry.sources.forge.interface import Forge


class Provider(Fields, frozen=True):
    """The fields of the blocks of all providers that we call. Secrets that they name are never read."""

    api: str = ""
    organization: str = ""
    group: str = ""
    owner: str = ""
    repo: str = ""
    project: str = ""
    all_branches: bool = False
    include_subgroups: bool = False
    include_shared_projects: bool = True
    exclude_archived_repos: bool = False
    include_archived_repos: bool = False
    topic: str = ""
    labels: tuple[str, ...] = ()
    pull_request_state: str = ""
    token_ref: Any = None
    basic_auth: Any = None
    bearer_token: Any = None
    app_secret_name: str = ""
    ca_ref: Any = None
    insecure: bool = False


class ForgeSettings(ValuedSettings, frozen=True):
    github: Provider | None = None
    gitlab: Provider | None = None
    gitea: Provider | None = None
    bitbucket: Any = None
    bitbucket_server: Any = None


# By the name of its block, the kind of forge of each provider.
Providers = Mapping[str, str]


def connect(call: Call, providers: Providers, others: tuple[str, ...] = ()) -> tuple[Forge, Object]:
    """The client for the generator's provider, and that provider's block. `others` are those that we cannot call."""
    services = call.run.context.services
    for name, kind in providers.items():
        if (block := call.body.get(name)) is not None:
            forge = FORGES[kind](services.http, services.credentials, block.get("api") or "")
            if not forge.has_token:
                services.require_allowed(forge.api)
            return forge, block
    named = next(name for name in others if call.body.get(name) is not None)
    raise MissingInputError(f"undry lists the repositories of GitHub, GitLab and Gitea, but not of {named}")


def require_provider(call: Call, names: Collection[str]) -> None:
    if all(call.body.get(name) is None for name in names):
        raise call.error("no provider is configured", hint=f"add one of {', '.join(names)}")


def matcher(call: Call, pattern: str | None, index: int, key: str) -> Callable[[str], bool]:
    """A search for the regular expression of a filter's field. An absent one matches everything."""
    import re2

    if pattern is None:
        return lambda text: True
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(pattern, options)
    except re2.error:
        hint = "use Go's syntax, which has no lookaround or backreferences"
        raise call.error(f"{pattern!r} is not a regular expression", "filters", index, key, hint=hint) from None
    return lambda text: compiled.search(text) is not None


def text_of(result: Object, key: str) -> str:
    """A field of a result. A file may leave it out, or write a number without quotes."""
    value = result.get(key)
    return "" if value is None else str(value)


def labels_of(result: Object) -> list[str]:
    labels = result.get("labels") or []
    return [str(label) for label in labels] if isinstance(labels, list) else str(labels).split(",")


def lacks_token(forge: Forge, block: Object) -> bool:
    """Whether Argo CD would call with credentials, and so see more than we do without any."""
    return any(map(block.get, ("tokenRef", "appSecretName", "basicAuth", "bearerToken"))) and not forge.has_token
