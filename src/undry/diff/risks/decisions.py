"""New decisions about Secrets in undry.yaml."""

from collections.abc import Iterator

from undry.diff.report import Risk
from undry.model.config.file import CONFIG_FILE
from undry.model.config.hydrate import HydrateConfig

_OUTCOMES = {
    "commit": "is committed with its values in plain text",
    "omit": "is left off the branch: something else must provide it, and Argo CD may prune the one that it made",
}


def new_secret_decisions(old: HydrateConfig, new: HydrateConfig) -> Iterator[Risk]:
    # The first matching entry counts, so one that moves ahead of another, or outlasts it, may decide something new.
    for position, decision in enumerate(new.secrets):
        overruling = old.secrets[: old.secrets.index(decision)] if decision in old.secrets else ()
        is_freed = any(it.action == "omit" and it not in new.secrets[:position] for it in overruling)
        if decision not in old.secrets or (
            decision.action == "commit" and is_freed and _is_glob(decision.app + decision.name)
        ):
            message = f"Secret {decision.name} of {decision.app} {_OUTCOMES[decision.action]}"
            yield Risk("secret-decision", "high", message, CONFIG_FILE)
    drops_omission = any(it.action == "omit" and it not in new.secrets for it in old.secrets)
    for app in new.allow_secrets:
        if app not in old.allow_secrets or drops_omission:
            yield Risk(
                "secret-decision",
                "high",
                f"every Secret of {app} {_OUTCOMES['commit']}, unless it is omitted",
                CONFIG_FILE,
            )


def _is_glob(text: str) -> bool:
    return any(sign in text for sign in "*?[{")
