"""The commit message, and the README where Argo CD's settings have a template for it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from undry.hydrate.branch.metadata import DryCommit, describe, readme
from undry.model.problems import InputError
from undry.model.settings.argocd_cm import Settings


def commit_message(commit: DryCommit, settings: Settings) -> str:
    metadata = describe(commit)
    if template := settings.commit_message_template:
        text = _fill("sourceHydrator.commitMessageTemplate", template, {"metadata": metadata})
    else:
        text = _default_message(metadata)
    if not (message := _tidy(text)):
        hint = "correct sourceHydrator.commitMessageTemplate in argocd-cm"
        raise InputError("the commit message template gives an empty message", hint=hint)
    return message


def path_readme(commit: DryCommit, script: Sequence[str], settings: Settings) -> bytes:
    if not settings.readme_template:
        return readme(commit, script)
    # Argo CD fills in only these three fields of the struct.
    data: dict[str, Any] = dict.fromkeys(("Author", "Date", "Subject", "Body"), "") | {"References": []}
    data |= {"RepoURL": commit.repo_url, "DrySHA": commit.sha, "Commands": list(script)}
    return _fill("sourceHydrator.readmeMessageTemplate", settings.readme_template, data).encode()


def _default_message(metadata: Mapping[str, Any]) -> str:
    """What the default template in Argo CD's util/settings/settings.go gives."""
    text = f"{metadata['drySha'][:7]}: {metadata.get('subject', '<no value>')}"
    text += f"\n\n{metadata['body']}\n" if "body" in metadata else "\n"
    authors = [*(reference["commit"]["author"] for reference in metadata.get("references", ())), metadata.get("author")]
    return text + "".join(f"\nCo-authored-by: {author}" for author in authors if author)


def _tidy(text: str) -> str:
    """What `git commit -m` does to a message."""
    lines = "\n".join(line.rstrip(" \t\r") for line in text.replace("\0", "").split("\n"))
    tidy = re.sub(r"\n{3,}", "\n\n", lines).strip("\n")
    return tidy and tidy + "\n"


def _fill(setting: str, template: str, data: Mapping[str, Any]) -> str:
    from undry.golang.sprig import SPRIG
    from undry.golang.template import Budget, TemplateError, parse

    try:
        return parse(template, functions=SPRIG, name=setting).render(data, Budget())
    except TemplateError as error:
        raise InputError(error.message, hint=f"correct {setting} in argocd-cm") from error
