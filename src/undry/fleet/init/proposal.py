"""The text of a first `undry.yaml`: what could be inferred, and in comments what the user may need to add."""

import json
import re
from collections.abc import Iterator
from typing import Any

from undry.fleet.init.inference import InferredConfig, Root
from undry.golang.yaml.reader import YamlError, load
from undry.model.argocd_versions import DEFAULT_ARGOCD, nearest_known
from undry.model.config.file import CONFIG_VERSION
from undry.model.objects import dig, strings_at
from undry.model.problems import Code
from undry.sources.tree import Tree, clean, join

_CLUSTER_FIELD = re.compile(r"\{\{[^{}]*?metadata\.(labels|annotations)\.([\w./-]+)")
_MOST_SHOWN = 12


def propose(inferred: InferredConfig) -> str:
    config, tree = inferred.config, inferred.fleet.view.tree
    sections = [
        ["# Configuration for undry. `undry schema` describes every key.", f"version: {CONFIG_VERSION}"],
        _version(inferred),
        _roots(inferred),
    ]
    if config.instances:
        lines = ["# One for each Argo CD installation. Their apps may have the same names.", "instances:"]
        for instance in config.instances:
            lines += [f"  - name: {_scalar(instance.name)}", "    roots:"]
            lines += [f"      {line}" for root in instance.roots for line in _root(tree, root)]
        sections.append(lines)
    sections += [_urls(inferred), _clusters(inferred), _ignore(inferred)]
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _version(inferred: InferredConfig) -> list[str]:
    lines = ["# Your Argo CD's version, which decides those of Helm and Kustomize."]
    if given := inferred.fleet.services.options.argocd_version:
        return [*lines, f"argocdVersion: {json.dumps(given)}"]
    contexts = inferred.fleet.contexts.values()
    installed = max((context.catalog.argocd for context in contexts if context.catalog.argocd), default=None)
    lines += [f"# This one is named in {_scalar(installed.file)}."] if installed else []
    return [*lines, f'# argocdVersion: "{nearest_known(installed.version if installed else DEFAULT_ARGOCD).series}"']


def _roots(inferred: InferredConfig) -> list[str]:
    config, tree = inferred.config, inferred.fleet.view.tree
    about = "# What is applied from outside git: files, folders, kustomizations, or charts with their values."
    if config.roots:
        return [about, "roots:", *(f"  {line}" for root in config.roots for line in _root(tree, root))]
    if config.instances:
        return []
    return [
        about,
        "# Without this, every Application that no other one produces is a root.",
        "# roots: [apps/root.yaml]",
    ]


def _root(tree: Tree, root: Root) -> list[str]:
    if isinstance(root, str):
        return [f"- {_scalar(root)}"]
    lines = [f"- chart: {_scalar(root.chart)}"]
    if root.value_files:
        return [*lines, f"  valueFiles: [{', '.join(map(_scalar, root.value_files))}]"]
    try:
        values = load(tree.read(join(clean(root.chart), "values.yaml")) or b"")
    except YamlError:
        values = None
    given = root.values or {}
    lines += (
        ["  values:", *(f"    {_scalar(key)}: {json.dumps(value)}" for key, value in given.items())] if given else []
    )
    empty = [key for key, value in values.items() if value in (None, "")] if isinstance(values, dict) else []
    if unset := [key for key in empty if key not in given]:
        lines += [
            "  # The chart leaves these empty. Give those that it is installed with:",
            *([] if given else ["  # values:"]),
        ]
        lines += [f'  #   {_scalar(key)}: ""' for key in unset[:_MOST_SHOWN]]
    return lines


def _urls(inferred: InferredConfig) -> list[str]:
    lines = [f"  - {_scalar(url)}" for url in inferred.config.urls]
    if inferred.possible_urls:
        lines.append("# The paths that apps want from these exist here too:")
        lines += [f"#   - {_scalar(url)}" for url in inferred.possible_urls]
    key = "urls:" if inferred.config.urls else "# urls:"
    return ["# Other URLs that mean this repository, such as a fork's upstream.", key, *lines] if lines else []


def _clusters(inferred: InferredConfig) -> list[str]:
    fleet = inferred.fleet
    lonely = [found.resource.value for found in fleet.sets if not fleet.contexts[found.instance].catalog.clusters]
    wanted: dict[str, dict[str, str]] = {"labels": {}, "annotations": {}}
    needing = [document for document in lonely if any(True for _ in _cluster_generators(dig(document, "spec")))]
    for document in needing:
        for generator in _cluster_generators(dig(document, "spec")):
            wanted["labels"] = strings_at(generator, "selector", "matchLabels") | wanted["labels"]
            for term in dig(generator, "selector", "matchExpressions") or ():
                if dig(term, "operator") == "In" and isinstance(values := dig(term, "values"), list) and values:
                    wanted["labels"].setdefault(str(term.get("key")), str(values[0]))
        for kind, key in _CLUSTER_FIELD.findall(json.dumps(document)):
            wanted[kind].setdefault(key, "")
    about = "# Destination clusters. undry says so when a chart needs kubeVersion or apiVersions."
    lines = [
        "clusters:",
        "  - name: in-cluster",
        "    server: https://kubernetes.default.svc",
        '    kubeVersion: "1.34"',
    ]
    if needing:
        about += (
            f"\n# {len(needing)} ApplicationSet(s) select clusters, and git holds none. They ask for what is below."
        )
    for kind, entries in wanted.items():
        lines += [f"    {kind}:"] if entries else []
        lines += [f"      {_scalar(key)}: {json.dumps(value)}" for key, value in list(entries.items())[:_MOST_SHOWN]]
        lines += [f"      # and {len(entries) - _MOST_SHOWN} more"] if len(entries) > _MOST_SHOWN else []
    return [about, *(f"# {line}" for line in lines)]


def _cluster_generators(parent: Any) -> Iterator[Any]:
    generators = dig(parent, "generators")
    for generator in generators if isinstance(generators, list) else ():
        if isinstance(dig(generator, "clusters"), dict):
            yield generator["clusters"]
        for combining in "matrix", "merge":
            yield from _cluster_generators(dig(generator, combining))


def _ignore(inferred: InferredConfig) -> list[str]:
    files = sorted(
        {error.at.file for error in inferred.fleet.errors if error.at and error.code is Code.UNREADABLE_FILE}
    )
    about = "# These look like Applications but cannot be read. Correct them, or tell discovery to pass them over."
    unreadable = [f"#   - {_scalar(file)}" for file in files]
    if not inferred.config.ignore:
        return [about, "# ignore:", *unreadable] if files else []
    lines = ["# These look like backups or examples, and no root reaches them. Remove one that is in use.", "ignore:"]
    lines += [f"  - {_scalar(folder)}" for folder in inferred.config.ignore]
    return [*lines, about, *unreadable] if files else lines


def _scalar(text: str) -> str:
    """On one line, whatever it holds, so that it can stand in a comment too."""
    plain = re.fullmatch(r"[A-Za-z_][\w./@+-]*(:[\w./@+-]+)*", text, re.ASCII) and load(text) == text
    quoted = json.dumps(text, ensure_ascii=not text.isprintable())
    return text if plain else quoted
