"""Which signatures an AppProject asks of a git source (util/sourceintegrity/source_integrity.go)."""

from msgspec import field

from undry.golang.glob import gobwas_match
from undry.model.problems import InputError
from undry.model.resources.source import Fields

GPG_KEYS = "argocd-gpg-keys-cm"


class SignatureKey(Fields, frozen=True):
    key_id: str = field(default="", name="keyID")


class GpgPolicy(Fields, frozen=True):
    # `head` is about the revision itself, and `strict` about its history too.
    mode: str = ""
    keys: tuple[str, ...] = ()


class RepositoryGlob(Fields, frozen=True):
    url: str = ""


class GitPolicy(Fields, frozen=True):
    repos: tuple[RepositoryGlob, ...] = ()
    gpg: GpgPolicy | None = None

    def covers(self, url: str) -> bool:
        matching = [it.url for it in self.repos if gobwas_match(it.url.removeprefix("!"), url)]
        return bool(matching) and not any(it.startswith("!") for it in matching)


class GitIntegrity(Fields, frozen=True):
    policies: tuple[GitPolicy, ...] = ()


class SourceIntegrity(Fields, frozen=True):
    git: GitIntegrity | None = None


def policy_for(url: str, keys: tuple[SignatureKey, ...], integrity: SourceIntegrity | None) -> GpgPolicy | None:
    """`sourceIntegrity` counts whatever the version of Argo CD, since whoever writes it wants signed commits."""
    if not (integrity and integrity.git):
        return GpgPolicy(mode="head", keys=tuple(it.key_id for it in keys)) if keys else None
    policies = [it for it in integrity.git.policies if it.covers(url)]
    if policies[1:]:
        raise InputError(f"{len(policies)} source integrity policies cover this repository", hint="leave one")
    policy = policies[0].gpg if policies else None
    if policy and policy.mode not in ("none", "head", "strict"):
        raise InputError(f"unknown GPG mode {policy.mode!r} in sourceIntegrity", hint="use none, head or strict")
    return policy if policy and policy.mode != "none" else None
