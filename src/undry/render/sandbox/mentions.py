"""What files mention, found without rendering them. A false alarm only costs time, so the patterns are wide."""

import re
from collections.abc import Iterable
from functools import reduce
from operator import or_

from undry.golang.text import as_utf8
from undry.model.limits import LimitError, Limits
from undry.sources.tree import LINK, Entry, Tree, read_all
from undry.sources.web.archives import DAMAGED, members

# Argo CD's kinds, settings and Secrets, or our own kinds.
DISCOVERY = 1
# Template functions that use the clock, randomness or the order of a Go map.
VARIATION = 2
CAPABILITIES = 4
BUILD_ENVIRONMENT = 8
CRDS = 16
# Helm's function of that name.
LOOKUP = 32
SECRETS = 64
EVERYTHING = SECRETS | DISCOVERY | VARIATION | CAPABILITIES | BUILD_ENVIRONMENT | CRDS | LOOKUP

_DISCOVERY_WORDS = (b"argocd-cm", b"secret-type", b"undry.dev/v", b"ConfigManagementPlugin", b"AppProject", b"matchKey")
_ARGO_GROUP = re.compile(rb"argoproj(?<!\w\.argoproj)")
# Argo's other projects share the group, and roles name it. Both are common in ordinary apps.
_HARMLESS_GROUP = re.compile(
    rb"""argoproj\.io/v1alpha1["']?\s+kind: ["']?(?:(?:Cluster|Cron)?(?:Workflow|Analysis)(?:Template)?"""
    rb"""|Rollout|Experiment|Sensor|EventSource|EventBus)["']?\r?\n|apiGroups:[\s\["'-]{1,80}argoproj\.io(?!/)"""
)
_ARGO_KIND = re.compile(rb"Application(?:Set|Values)|kind\W{1,6}(?:Application|ArgoCD)\b")
# A key of the Argo CD chart's values that holds settings.
_CHART_SETTINGS = re.compile(rb"\bcmp?[\"']?:|kustomize\.buildOptions")
_ACTION = re.compile(rb"\{\{(?!-? ?/\*)(?:\"(?:[^\"\\\n]|\\.)*+\"|`[^`]*+`|[^}]|\}(?!\}))*+")
_VARYING = re.compile(
    rb"""(?<![\w.$"/-])(?:now|ago|date\w*|mustDate\w+|htmlDate\w*|durationRound|rand[A-Z]\w*|uuidv4|shuffle|gen[A-Z]\w+"""
    rb"""|bcrypt|htpasswd|encryptAES|keys|values|getHostByName)(?![\w.:/-])"""
)
_LOOKUP = re.compile(rb"""(?<![\w.$"/-])lookup\s+["$.(]""")
_SECRETS = re.compile(rb"kind\W{1,6}Secret|secretGenerator")
_GZIP = b"\x1f\x8b"


def mentions_in(text: bytes) -> int:
    text, found = as_utf8(text), 0
    if any(word in text for word in _DISCOVERY_WORDS) or _ARGO_KIND.search(text):
        found |= DISCOVERY
    if _ARGO_GROUP.search(text) and _ARGO_GROUP.search(_HARMLESS_GROUP.sub(b" ", text)):
        found |= DISCOVERY
    # The ConfigMap of a plugin generator.
    if b"baseUrl" in text and b"token" in text:
        found |= DISCOVERY
    if (b"configs" in text or b"buildOptions" in text) and _CHART_SETTINGS.search(text):
        found |= DISCOVERY
    if b"{{" in text and _VARYING.search(b" ".join(_ACTION.findall(text))):
        found |= VARIATION
    if b"lookup" in text and _LOOKUP.search(b" ".join(_ACTION.findall(text))):
        found |= LOOKUP
    if b"CustomResourceDefinition" in text:
        found |= CRDS
    if _SECRETS.search(text):
        found |= SECRETS
    if b"Capabilities" in text:
        found |= CAPABILITIES
    if b"ARGOCD_APP_" in text:
        found |= BUILD_ENVIRONMENT
    return found


class Mentions:
    """Remembered by content id, so a second revision costs only what changed."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._found: dict[str, int] = {}
        self._links: dict[str, list[str]] = {}

    def of(self, tree: Tree, path: str, entry: Entry) -> int:
        if entry.id not in self._found:
            files = [file for _, file in tree.walk(path) if file.is_file] if entry.is_folder else [entry]
            self.read_ahead(files)
            self._found[entry.id] = reduce(or_, (self._found[file.id] for file in files), 0)
        return self._found[entry.id]

    def read_ahead(self, files: Iterable[Entry]) -> None:
        for file, text in read_all(file for file in files if file.id not in self._found):
            self._found[file.id] = self._scan(text)

    def links(self, tree: Tree, folder: str, entry: Entry, *, submodules: bool = True) -> list[str]:
        """The symlinks below a folder, relative to it."""
        key = entry.id if submodules else f"{entry.id} alone"
        if key not in self._links:
            below = tree.walk(folder, submodules=submodules)
            self._links[key] = [path[len(folder) :].lstrip("/") for path, found in below if found.mode == LINK]
        return self._links[key]

    def _scan(self, text: bytes, depth: int = 0) -> int:
        if not text.startswith(_GZIP):
            return mentions_in(text)
        found, size = 0, 0
        try:
            for _, content in members(text, "an archive", self._limits):
                size += len(content) + 512
                if depth > 8 or size > self._limits.file_bytes:
                    return EVERYTHING
                found |= self._scan(content, depth + 1)
        except (LimitError, *DAMAGED):
            return EVERYTHING
        return found
