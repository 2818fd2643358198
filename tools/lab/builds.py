"""The versions of Argo CD that the lab runs, each with the nearest Helm and Kustomize that conda-forge has."""

from typing import NamedTuple

from tools.lab.base import LabError

DEFAULT_VERSION = "3.4"


class Build(NamedTuple):
    argocd: str
    helm: str
    kustomize: str
    has_hydrator: bool = True
    # Whether the API can expand an ApplicationSet. Without that, the controller is asked.
    has_generate: bool = True

    @property
    def packages(self) -> tuple[str, ...]:
        return (
            f"argocd-cli={self.argocd}",
            "kubernetes-server=1.34.3",
            "kubernetes-client=1.34.3",
            "etcd=3.4.16",
            f"kubernetes-helm={self.helm}",
            f"kustomize={self.kustomize}",
            "redis-server=8.8.0",
            "openssl=3",
        )


# A version without a patch number has no recorded answers yet: conda-forge's newest build of it is taken.
BUILDS = {
    "2.12": Build("2.12.3", "3.15.4", "5.4.3", has_hydrator=False, has_generate=False),
    "2.13": Build("2.13", "3.15.4", "5.4.3", has_hydrator=False),
    "2.14": Build("2.14", "3.16.4", "5.4.3"),
    "3.0": Build("3.0", "3.17.1", "5.7.1"),
    "3.1": Build("3.1.9", "3.18.5", "5.7.1"),
    "3.2": Build("3.2", "3.18.5", "5.7.1"),
    "3.3": Build("3.3.6", "3.19.0", "5.8.1"),
    "3.4": Build("3.4.3", "3.19.0", "5.8.1"),
    "3.5": Build("3.5", "4.2.0", "5.8.1"),
}


def build_of(version: str) -> Build:
    if version not in BUILDS:
        raise LabError(f"the lab does not know Argo CD {version}; name one of {', '.join(BUILDS)}")
    return BUILDS[version]
