"""What the SCM provider and pull request generators share."""

from collections.abc import Callable
from typing import Any

from undry.appset.generators.call import Call, ValuedSettings
from undry.model.objects import Object
from undry.model.problems import MissingInputError
from undry.model.resources.source import Fields
from undry.sources.forge.finder import FORGES
from undry.sources.forge.interface import Forge
from undry.sources.forge.repositories import REPOSITORIES


class Provider(Fields, frozen=True):
    """The fields of the GitHub, GitLab and Gitea blocks. Secrets that they name are never read."""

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
    app_secret_name: str = ""
    ca_ref: Any = None
    insecure: bool = False


class ForgeSettings(ValuedSettings, frozen=True):
    github: Provider | None = None
    gitlab: Provider | None = None
    gitea: Provider | None = None
    bitbucket: Any = None
    bitbucket_server: Any = None


def connect(call: Call, others: tuple[str, ...]) -> tuple[Forge, Object]:
    """The client for the generator's provider, and that provider's block."""
    services = call.run.context.services
    for kind in REPOSITORIES:
        if (block := call.body.get(kind)) is not None:
            forge = FORGES[kind](services.http, services.credentials, block.get("api") or "")
            if not forge.has_token:
                services.require_allowed(forge.api)
            return forge, block
    named = next(kind for kind in others if call.body.get(kind) is not None)
    raise MissingInputError(f"undry calls GitHub, GitLab and Gitea, but not {named}")


def require_provider(call: Call, others: tuple[str, ...]) -> None:
    if all(call.body.get(kind) is None for kind in (*REPOSITORIES, *others)):
        raise call.error("no provider is configured", hint=f"add one of {', '.join((*REPOSITORIES, *others))}")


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
    return bool(block.get("tokenRef") or block.get("appSecretName")) and not forge.has_token
