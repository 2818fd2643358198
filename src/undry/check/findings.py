"""Rules, what they find, and the switches that `undry.yaml` has for them."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import msgspec

from undry.golang.glob import GlobError, gobwas_match
from undry.model.config.check import CheckConfig, Exemption
from undry.model.config.file import CONFIG_FILE
from undry.model.objects import ResourceId
from undry.model.problems import InputError, Origin, did_you_mean
from undry.model.resources.application import AppId

Severity = Literal["error", "warning"]


class Rule(NamedTuple):
    """`name` is stable: users' switches and code-scanning histories refer to it."""

    name: str
    severity: Severity
    summary: str
    on_by_default: bool = True


class Finding(msgspec.Struct, frozen=True):
    """As the JSON report has it."""

    rule: str
    severity: Severity
    app: str | None
    resource: str | None
    message: str
    file: str | None = None
    line: int | None = None
    hint: str | None = None

    @property
    def place(self) -> str:
        return str(Origin(self.file, self.line or 0)) if self.file else ""

    @property
    def described(self) -> str:
        """The message with its subject, for formats that have no other place for it."""
        subject = ", ".join(filter(None, (self.app and f"app {self.app}", self.resource)))
        text = f"{subject}: {self.message}" if subject else self.message
        return f"{text}\nhint: {self.hint}" if self.hint else text


class Claim(msgspec.Struct, frozen=True):
    """An app's hold on something that only one app may have. Shards pass these on, since the rival may be elsewhere."""

    what: str
    app: str
    # What to report if there is a rival; None when this app is not being judged.
    finding: Finding | None = None
    is_ignored: bool = False


# A failed app cannot be switched off: nothing else could be checked in it.
RENDER_FAILED = Rule("render-failed", "error", "The app cannot be rendered.")


class Switches:
    def __init__(self, config: CheckConfig, rules: Mapping[str, Rule]) -> None:
        self._config = config
        at = Origin(CONFIG_FILE)
        for name in config.rules:
            if name not in rules:
                hint = did_you_mean(name, rules) or "`undry check --list-rules` names them"
                raise InputError(f"check.rules: there is no rule {name!r}", at=at, hint=hint)
        for exemption in config.ignore:
            try:
                for pattern in _patterns(exemption):
                    gobwas_match(pattern, "")
            except GlobError as error:
                raise InputError(f"check.ignore: {error}", at=at, hint="correct the pattern") from None
            if not any(gobwas_match(exemption.rule, name) for name in rules):
                hint = did_you_mean(exemption.rule, rules) or "`undry check --list-rules` names them"
                raise InputError(f"check.ignore: there is no rule {exemption.rule!r}", at=at, hint=hint)
        if RENDER_FAILED.name in (*config.rules, *(exemption.rule for exemption in config.ignore)):
            hint = "leave such apps out with --app or -l"
            raise InputError(f"the rule {RENDER_FAILED.name} cannot be changed", at=at, hint=hint)

    def is_on(self, rule: Rule) -> bool:
        return self._config.rules.get(rule.name, rule.on_by_default) not in (False, "off")

    def severity(self, rule: Rule, usual: Severity | None = None) -> Severity:
        chosen = self._config.rules.get(rule.name)
        return "error" if chosen == "error" else "warning" if chosen == "warning" else usual or rule.severity

    def ignores(self, rule: Rule, app: AppId | None, resource: ResourceId | None, message: str) -> bool:
        if rule is RENDER_FAILED:
            return False
        names = (app.name, str(app)) if app else ("",)
        about = resource or ("", "", "", "")
        return any(
            all(map(gobwas_match, _patterns(exemption), (rule.name, name, *about, message)))
            for exemption in self._config.ignore
            for name in names
        )


def _patterns(it: Exemption) -> tuple[str, ...]:
    return it.rule, it.app, it.group, it.kind, it.namespace, it.name, it.message
