"""What the caller decides. Nothing here is ever taken from the repository."""

from pathlib import Path

import msgspec

from undry.model.limits import Limits


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The shared command-line options, under their own names."""

    directory: Path = Path()
    rev: str | None = None
    # Stands for undry.yaml in every revision.
    config: Path | None = None
    apps: tuple[str, ...] = ()
    selector: str = ""
    instance: str | None = None
    repo_map: dict[str, Path] = {}
    allow_repos: tuple[str, ...] = ()
    # Each is HOST=VARIABLE.
    tokens: tuple[str, ...] = ()
    repo_creds: tuple[Path, ...] = ()
    plugins: tuple[Path, ...] = ()
    # The names of variables that plugins get.
    plugin_env: tuple[str, ...] = ()
    clusters: tuple[Path, ...] = ()
    # Each is SET[:GENERATOR]=FILE.
    generator_results: tuple[str, ...] = ()
    live: bool = False
    # Pairs of a cluster and what stands for it. With `resources`, an empty cluster means every one.
    resources: tuple[tuple[str, Path], ...] = ()
    kube_contexts: tuple[tuple[str, str], ...] = ()
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()
    argocd_version: str = ""
    helm: Path | None = None
    kustomize: Path | None = None
    recurse: bool = True
    offline: bool = False
    allow_exec: bool = False
    locked: bool = False
    cache_dir: Path | None = None
    cache: bool = True
    cache_secrets: bool = False
    cache_bytes: int = 1024**3
    skip: bool = True
    shortcuts: bool = True
    # Which part of how many, counted from 1.
    shard: tuple[int, int] | None = None
    jobs: int | None = None
    verbose: bool = False
    timings: bool = False
    limits: Limits = Limits()
