"""An Application's source, with the fields of `pkg/apis/application/v1alpha1/types.go`."""

from typing import Any

import msgspec
from msgspec import field


class Fields(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    """A part of an Argo CD resource. As in Go, an absent field has its type's zero value."""


class HelmParameter(Fields, frozen=True):
    name: str = ""
    value: str = ""
    force_string: bool = False


class HelmFileParameter(Fields, frozen=True):
    name: str = ""
    path: str = ""


class Helm(Fields, frozen=True):
    value_files: tuple[str, ...] = ()
    parameters: tuple[HelmParameter, ...] = ()
    release_name: str = ""
    values: str = ""
    file_parameters: tuple[HelmFileParameter, ...] = ()
    version: str = ""
    pass_credentials: bool = False
    ignore_missing_value_files: bool = False
    skip_crds: bool = False
    values_object: dict[str, Any] | None = None
    namespace: str = ""
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()
    skip_tests: bool = False
    skip_schema_validation: bool = False


class KustomizeReplica(Fields, frozen=True):
    name: str = ""
    count: int | str = 0


class KustomizeTarget(Fields, frozen=True):
    group: str = ""
    version: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    annotation_selector: str = ""
    label_selector: str = ""


class KustomizePatch(Fields, frozen=True):
    path: str = ""
    patch: str = ""
    target: KustomizeTarget | None = None
    options: dict[str, bool] = {}


class Kustomize(Fields, frozen=True):
    name_prefix: str = ""
    name_suffix: str = ""
    images: tuple[str, ...] = ()
    common_labels: dict[str, str] = {}
    version: str = ""
    common_annotations: dict[str, str] = {}
    force_common_labels: bool = False
    force_common_annotations: bool = False
    namespace: str = ""
    common_annotations_envsubst: bool = False
    replicas: tuple[KustomizeReplica, ...] = ()
    patches: tuple[KustomizePatch, ...] = ()
    components: tuple[str, ...] = ()
    ignore_missing_components: bool = False
    label_without_selector: bool = False
    kube_version: str = ""
    api_versions: tuple[str, ...] = ()
    label_include_templates: bool = False


class JsonnetVar(Fields, frozen=True):
    name: str = ""
    value: str = ""
    code: bool = False


class Jsonnet(Fields, frozen=True):
    ext_vars: tuple[JsonnetVar, ...] = ()
    tlas: tuple[JsonnetVar, ...] = ()
    libs: tuple[str, ...] = ()


class Directory(Fields, frozen=True):
    recurse: bool = False
    jsonnet: Jsonnet = Jsonnet()
    exclude: str = ""
    include: str = ""


class PluginEnv(Fields, frozen=True):
    name: str = ""
    value: str = ""


class PluginParameter(Fields, frozen=True):
    name: str = ""
    string: str | None = None
    map: dict[str, str] | None = None
    array: tuple[str, ...] | None = None


class Plugin(Fields, frozen=True):
    name: str = ""
    env: tuple[PluginEnv, ...] = ()
    parameters: tuple[PluginParameter, ...] = ()


class Source(Fields, frozen=True):
    repo_url: str = field(default="", name="repoURL")
    path: str = ""
    target_revision: str = ""
    helm: Helm | None = None
    kustomize: Kustomize | None = None
    directory: Directory | None = None
    plugin: Plugin | None = None
    chart: str = ""
    ref: str = ""
    name: str = ""
    tag_prefix: str = ""


def without_empty_blocks(source: Source) -> Source:
    """What the controller does to `spec.source` (`NormalizeSource`), so that an empty block fixes no type."""
    helm, kustomize, directory = source.helm, source.kustomize, source.directory
    if helm == Helm():
        helm = None
    if kustomize and not msgspec.to_builtins(kustomize).keys() - KUSTOMIZE_MODIFIERS:
        kustomize = None
    if directory == Directory():
        directory = None
    return msgspec.structs.replace(source, helm=helm, kustomize=kustomize, directory=directory)


# `IsZero` overlooks these, since they only modify other options.
KUSTOMIZE_MODIFIERS = {
    "forceCommonLabels",
    "forceCommonAnnotations",
    "commonAnnotationsEnvsubst",
    "labelWithoutSelector",
    "labelIncludeTemplates",
}
