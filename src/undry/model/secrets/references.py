"""Values that only say where a secret is kept, for something else to fill in."""

import re

from undry.model.secrets.urls import url_credentials

# Each names a place in a secret store.
STORE_REFERENCE = re.compile(
    # argocd-vault-plugin and argocd-secret-replacer.
    r"<path:[^<>#\s]+#[^<>\n]+>|<secret:[^<>\n]+>"
    # vals, whose `echo` backend holds the value itself.
    r"|\b(?:secret)?ref\+(?!echo:)[a-z0-9_]+://[^\s\"']+"
    # Bank-Vaults.
    r"|\$\{(?:vault|bao):[^\s#{}]+#[^\s{}]+\}|(?<![^\s\"'])(?:vault|bao):[\w./-]+#[\w.-]+(?:#\d+)?"
    # 1Password.
    r"|\bop://[^\s/\"']+/[^\s\"']+"
)
# With no quoted text in it, which could be the value, unless that names the Secret to copy from.
_TEMPLATE = re.compile(
    r"\{\{[^\"'`{}]*\}\}|\{\{(?:hub)?-? *(?:fromSecret|copySecretData)(?: +\"[\w.-]*\")+ *-?(?:hub)?\}\}"
)
_VARIABLE = re.compile(r"\$\{[A-Z][A-Z0-9_]*\}")
_VAULT_KEY = re.compile(r"<[\w.-]+(?: *\|[^<>\n]*)?>")


def is_reference(text: str, *, variables: bool = False, vault_keys: bool = False) -> bool:
    """Whether `text` is empty, or holds references and nothing else.

    `variables` admits `${NAME}`, and `vault_keys` the `<key>` that argocd-vault-plugin finds at an annotated path.
    """
    rest = text
    for pattern, is_admitted in (
        (STORE_REFERENCE, True),
        (_TEMPLATE, True),
        (_VARIABLE, variables),
        (_VAULT_KEY, vault_keys),
    ):
        rest = pattern.sub("", rest) if is_admitted else rest
    return not rest.strip() and not url_credentials(text)
