"""Sources that SOPS decrypts while they are rendered. They all get the same advice."""

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from undry.model.problems import UndryError
from undry.render.plan import Request
from undry.sources.tree import read_all

SOPS_HINT = (
    "have it decrypted on the cluster, as a SopsSecret of sops-secrets-operator: docs/plugins.md shows how, "
    "and how to preview the app with your own key"
)


@contextmanager
def with_sops_hint(request: Request, kind: str) -> Iterator[None]:
    try:
        yield
    except UndryError as error:
        if decrypts(request, kind):
            error.problem = replace(error.problem, hint=SOPS_HINT)
        raise


def decrypts(request: Request, kind: str) -> bool:
    """Only a hint depends on this."""
    if kind == "helm":
        helm = request.source.helm
        return bool(helm and any(file.startswith(("secrets://", "secrets+", "sops://")) for file in helm.value_files))
    sign = {"plugin": b"ENC[AES256_GCM,", "kustomize": b"kind: ksops"}.get(kind)
    files = (it for path, it in request.snapshot.tree.walk(request.folder, submodules=False) if it.is_file)
    return bool(sign) and any(sign and sign in text for _, text in read_all(files))
