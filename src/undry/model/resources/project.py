"""AppProjects and what they permit (pkg/apis/application/v1alpha1/app_project_types.go), with our additions."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from undry.golang.glob import GlobError, gobwas_match, path_match
from undry.golang.yaml.reader import YamlError, load
from undry.model.fields import format_path
from undry.model.objects import Object, Resource, is_secret, merge_patch, strings_at, text_at
from undry.model.problems import InputError, Origin, did_you_mean
from undry.model.resources.application import Destination, Metadata
from undry.model.resources.cluster import SECRET_TYPE_LABEL, Cluster, secret_fields
from undry.model.resources.git_url import normalize_git_url
from undry.model.resources.signatures import SignatureKey, SourceIntegrity
from undry.model.resources.source import Fields
from undry.model.typed import convert, unknown_fields

SPEC_ANNOTATION = "undry.dev/spec"

# Whether a pattern is found in a text.
Search = Callable[[str, str], bool]


class KindPattern(Fields, frozen=True):
    """An entry of a resource list. Argo CD reads `name` only in the lists of cluster-scoped kinds."""

    group: str = ""
    kind: str = ""
    name: str = ""

    def matches(self, group: str, kind: str, name: str | None = None) -> bool:
        named = name is None or not self.name or _path_matches(self.name, name)
        return named and _path_matches(self.kind, kind) and _path_matches(self.group, group)


class NamespacedPattern(KindPattern, frozen=True):
    namespace: str = ""


class Additions(Fields, frozen=True):
    """Our fields of an AppProject's spec. In an allowlist, an omitted name or namespace means any."""

    namespace_read_only_allowlist: tuple[NamespacedPattern, ...] = ()
    cluster_read_only_allowlist: tuple[KindPattern, ...] = ()
    values_namespaces: tuple[str, ...] = ()
    allow_live_parameters: bool = False


ADDED_FIELDS: tuple[str, ...] = Additions.__struct_encode_fields__


class ProjectSpec(Additions, frozen=True):
    source_repos: tuple[str, ...] = ()
    source_namespaces: tuple[str, ...] = ()
    destinations: tuple[Destination, ...] = ()
    permit_only_project_scoped_clusters: bool = False
    cluster_resource_whitelist: tuple[KindPattern, ...] = ()
    cluster_resource_blacklist: tuple[KindPattern, ...] = ()
    # Absent permits every kind; empty permits none.
    namespace_resource_whitelist: tuple[KindPattern, ...] | None = None
    namespace_resource_blacklist: tuple[KindPattern, ...] = ()
    signature_keys: tuple[SignatureKey, ...] = ()
    source_integrity: SourceIntegrity | None = None


class Project(Fields, frozen=True):
    metadata: Metadata = Metadata()
    spec: ProjectSpec = ProjectSpec()

    @property
    def name(self) -> str:
        return self.metadata.name

    def permits_source(self, url: str) -> bool:
        """A `!` entry that matches refuses. One that does not match permits, even if nothing else would."""
        wanted, permitted = normalize_git_url(url), False
        for entry in self.spec.source_repos:
            pattern = "!" * entry.startswith("!") + normalize_git_url(entry.removeprefix("!"))
            if _matches(pattern, wanted, "/"):
                permitted = True
            elif entry.startswith("!"):
                return False
        return permitted

    def permits_destination(self, cluster: Cluster, namespace: str) -> bool:
        """Argo CD asks this for the app's destination, and again for the namespace of each resource."""
        permitted = False
        for entry in self.spec.destinations:
            by_name = bool(cluster.name) and _matches(entry.name, cluster.name)
            by_server = bool(cluster.server) and _matches(entry.server, cluster.server.rstrip("/"))
            by_namespace = _matches(entry.namespace, namespace)
            if (by_name or by_server) and by_namespace:
                permitted = True
            # Lopsided on purpose: a denied name counts in any namespace, and a denied namespace only by server.
            elif (
                (entry.name.startswith("!") and not by_name)
                or (entry.server.startswith("!") and not by_server and by_namespace)
                or (entry.namespace.startswith("!") and not by_namespace and by_server)
            ):
                return False
        return permitted and (not self.spec.permit_only_project_scoped_clusters or cluster.project == self.name)

    def permits_kind(self, group: str, kind: str, name: str, *, namespaced: bool) -> bool:
        spec = self.spec
        if namespaced:
            allowed = spec.namespace_resource_whitelist
            is_allowed = allowed is None or any(entry.matches(group, kind) for entry in allowed)
            return is_allowed and not any(entry.matches(group, kind) for entry in spec.namespace_resource_blacklist)
        is_allowed = any(entry.matches(group, kind, name) for entry in spec.cluster_resource_whitelist)
        return is_allowed and not any(entry.matches(group, kind, name) for entry in spec.cluster_resource_blacklist)

    def permits_app_namespace(self, namespace: str, argocd_namespace: str, backtracking: Search) -> bool:
        """Whether an Application in `namespace` may use this project. `backtracking` takes what RE2 cannot."""
        if namespace in ("", argocd_namespace):
            return True
        return any(_glob_or_regex_matches(it, namespace, backtracking) for it in self.spec.source_namespaces)

    def permits_read(self, group: str, kind: str, namespace: str, name: str) -> bool:
        """Whether a dynamic parameter may read a resource. `namespace` is empty for a cluster-scoped one."""
        # No pattern such as `*` opens Secrets.
        is_secret_kind = (group, kind) == ("", "Secret")
        if not namespace:
            entries = () if is_secret_kind else self.spec.cluster_read_only_allowlist
            return any(entry.matches(group, kind, name) for entry in entries)
        return any(
            entry.matches(group, kind, name) and _path_matches(entry.namespace or "*", namespace)
            for entry in self.spec.namespace_read_only_allowlist
            if entry.kind == kind or not is_secret_kind
        )

    def permits_values_namespace(self, namespace: str, app_namespace: str) -> bool:
        """Whether `valuesRef` may point into a namespace."""
        patterns = self.spec.values_namespaces
        return namespace == app_namespace or any(_path_matches(pattern, namespace) for pattern in patterns)

    def with_scoped(self, secrets: Iterable[Resource]) -> "Project":
        """Also permit the repositories and clusters whose Secrets name this project (util/argo/argo.go)."""
        repos, destinations = list(self.spec.source_repos), list(self.spec.destinations)
        for secret in secrets:
            role = strings_at(secret.value, "metadata", "labels").get(SECRET_TYPE_LABEL)
            if role not in ("repository", "cluster") or not is_secret(secret.value):
                continue
            fields = secret_fields(secret)
            if fields.get("project") != self.name:
                continue
            if role == "repository":
                repos.append(fields.get("url", ""))
            else:
                namespaces = [name.strip() for name in fields.get("namespaces", "").split(",") if name.strip()]
                server = fields.get("server", "").rstrip("/")
                destinations += (Destination(server, namespace) for namespace in namespaces or ["*"])
        return replace(self, spec=replace(self.spec, source_repos=tuple(repos), destinations=tuple(destinations)))

    def with_global(self, other: "Project") -> "Project":
        """Add the lists that a project inherits from a global project."""
        inherited = {
            name: (*(getattr(self.spec, name) or ()), *more)
            for name in _INHERITED
            if (more := getattr(other.spec, name))
        }
        return replace(self, spec=replace(self.spec, **inherited))


_INHERITED = (
    "source_repos",
    "destinations",
    "cluster_resource_whitelist",
    "cluster_resource_blacklist",
    "namespace_resource_whitelist",
    "namespace_resource_blacklist",
)

# Argo CD creates this one when it is missing.
DEFAULT_PROJECT = Project(
    Metadata("default"),
    ProjectSpec(
        source_repos=("*",),
        destinations=(Destination(server="*", namespace="*"),),
        cluster_resource_whitelist=(KindPattern("*", "*"),),
    ),
)


def parse_project(document: Object, at: Origin | None = None) -> Project:
    """The typed view, with the `undry.dev/spec` annotation merged over the spec."""
    spec = merge_patch(document.get("spec"), _annotated_fields(document, at))
    # A misspelt `name` or `namespace` would widen an allowlist.
    ours = {key: spec[key] for key in ADDED_FIELDS if key in spec}
    for path, hint in unknown_fields(ours, Additions):
        raise InputError(f"unknown field {format_path(('spec', *path))!r}", at=at, hint=hint or "remove it")
    return convert({**document, "spec": spec}, Project, at=at)


def without_additions(document: Object) -> Object:
    """The AppProject as Argo CD's CRD accepts it."""
    spec = document.get("spec")
    if not isinstance(spec, dict):
        return document
    return {**document, "spec": {key: value for key, value in spec.items() if key not in ADDED_FIELDS}}


def _annotated_fields(document: Object, at: Origin | None) -> Object:
    try:
        patch = load(text_at(document, "metadata", "annotations", SPEC_ANNOTATION)) or {}
    except YamlError as error:
        raise InputError(f"{SPEC_ANNOTATION}: {error.message}", at=at, hint="correct the YAML") from None
    if not isinstance(patch, dict):
        raise InputError(f"{SPEC_ANNOTATION} must hold a map", at=at, hint=f"its keys are {', '.join(ADDED_FIELDS)}")
    for key in patch:
        if key not in ADDED_FIELDS:
            hint = did_you_mean(key, ADDED_FIELDS) or "Argo CD's own fields go in `spec`"
            raise InputError(f"{SPEC_ANNOTATION} may hold only undry's fields, not {key!r}", at=at, hint=hint)
    return patch


def _matches(pattern: str, text: str, separators: str = "") -> bool:
    if pattern.startswith("!"):
        return not _glob_matches(pattern[1:], text, separators)
    return pattern == "*" or _glob_matches(pattern, text, separators)


def _glob_matches(pattern: str, text: str, separators: str = "") -> bool:
    try:
        return gobwas_match(pattern, text, separators)
    except GlobError:
        return False


def _path_matches(pattern: str, text: str) -> bool:
    try:
        return path_match(pattern, text)
    except GlobError:
        return False


def _glob_or_regex_matches(pattern: str, text: str, backtracking: Search) -> bool:
    if len(pattern) < 2 or not (pattern.startswith("/") and pattern.endswith("/")):
        return _glob_matches(pattern, text)
    import re2

    options = re2.Options()
    options.log_errors = False
    with suppress(re2.error):
        return re2.search(pattern[1:-1], text, options) is not None
    # Argo CD's engine here (util/regex) backtracks, and so has the look-ahead that RE2 lacks.
    return backtracking(pattern[1:-1], text)
