"""What the fork server imports once, so that no worker has to. The engine itself imports these lazily."""

import gc
import importlib

for _name in (
    "controller.workers.planning",
    "controller.workers.pushing",
    "controller.workers.mirrors",
    "golang.template",
    "golang.sprig",
    "render.helm.template",
    "render.kustomize.build",
    "render.directory.files",
    "sources.git.access",
):
    importlib.import_module(f"undry.{_name}")

# The collector would otherwise write to every page, and each worker would get a copy of it.
gc.freeze()
