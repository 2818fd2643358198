"""Which tool renders a source (`GetAppSourceType`, `util/app/discovery`)."""

from importlib import import_module

from undry.render import plugin
from undry.render.kustomize.kustomization import KUSTOMIZATION_FILES
from undry.render.plan import Plan, Request

# By the name of the source's block, the module that has `plan(request)`. It is imported when a source needs it.
SOURCE_TYPES = {
    "directory": "directory.files",
    "helm": "helm.template",
    "kustomize": "kustomize.build",
    "plugin": "plugin",
}


def plan_as(kind: str, request: Request) -> Plan:
    plan: Plan = import_module(f"undry.render.{SOURCE_TYPES[kind]}").plan(request)
    return plan


def source_type(request: Request) -> str:
    explicit = [name for name in SOURCE_TYPES if getattr(request.source, name) is not None]
    if len(explicit) > 1:
        message = f"multiple application sources defined: {', '.join(explicit)}"
        raise request.error(message, explicit[-1], hint="keep one of these blocks, also across override files")
    disabled = {name.lower() for name in request.context.catalog.settings.disabled_types}
    if explicit:
        return "directory" if explicit[0] in disabled else explicit[0]
    if plugin.discover(request):
        return "plugin"
    # Discovery asks the cluster's capabilities in a plugin's name.
    request.answers = None
    found = "directory"
    if request.is_symlink:
        return found
    for name, entry in request.snapshot.tree.children(request.folder).items():
        if entry.is_folder:
            continue
        if name.endswith("Chart.yaml") and "helm" not in disabled:
            found = "helm"
        elif name in KUSTOMIZATION_FILES and "kustomize" not in disabled:
            found = "kustomize"
    return found
