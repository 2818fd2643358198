"""The commands that an app's README and metadata show. They give away no secret that the manifest does not hold."""

import shlex
from typing import NamedTuple

import msgspec

from undry.fleet.app import App, Output
from undry.model.objects import Object
from undry.model.secrets import Masker, scalar_texts
from undry.model.secrets.inline import possible_credentials, values_in_secrets
from undry.model.secrets.phrases import Phrases


class ShownCommands(NamedTuple):
    argocd: tuple[str, ...]
    script: str
    is_withheld: bool = False
    """Whether the inputs may hold a secret. A hash of them would then let someone test a guess."""


def shown_commands(app: App, output: Output, committed: list[Object]) -> ShownCommands:
    commands = [source.plan.commands() for source in output.sources]
    argocd = tuple(line for it in commands for line in it.argocd)
    script = "\necho ---\n".join("\n".join(it.script) for it in commands if it.script)
    # With what `.argocd-source.yaml` adds.
    sources = msgspec.json.decode(msgspec.json.encode([source.request.source for source in output.sources]))
    application = {"kind": "Application", "spec": {"sources": sources}}
    suspects = set(possible_credentials(application))
    if suspects:
        suspects -= Phrases(suspects).found_in("\0".join(scalar_texts(committed)))
    is_scrubbed = any(Masker().scrub(text) != text for text in (script, *argocd))
    if suspects or is_scrubbed or output.sensitive or values_in_secrets(application, output.objects, guess=False):
        return ShownCommands((), shlex.join(["undry", "render", "--app", app.id.name]), is_withheld=True)
    return ShownCommands(argocd, script)
