"""Short ways to write a repository with one app of each kind."""

from tests.support.charts import chart_files, tar_of
from tests.support.documents import application, config_map

SHOWS_VALUES = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {all: {{ toJson .Values | quote }}}\n"
BUILD_OPTIONS = "--enable-helm --load-restrictor LoadRestrictionsNone"
SETTINGS = config_map("argocd-cm", **{"kustomize.buildOptions": BUILD_OPTIONS})


def app(path="src", **source):
    return {"app.yaml": application("web", path, source=source), "src/README": ""}


def chart(files=None, folder="src", **fields):
    return chart_files("web", folder=folder, **fields) | {f"{folder}/templates/map.yaml": SHOWS_VALUES} | (files or {})


def helm(files=None, **options):
    return app(helm=options) | chart(files)


def depends_on(*dependencies, files=None, **fields):
    listed = [{"version": "1.0.0"} | dependency for dependency in dependencies]
    return app() | chart_files("lib", folder="lib") | chart(files, dependencies=listed, **fields)


def schema(text):
    return helm({"src/values.schema.json": text})


def packed_schema(text, name="values.schema.json", depth=1):
    files = {"sub/Chart.yaml": "apiVersion: v2\nname: sub\nversion: 1.0.0\n", f"sub/{name}": text}
    for _ in range(depth - 1):
        files = {"sub/Chart.yaml": files["sub/Chart.yaml"], "sub/charts/sub.tgz": tar_of(files)}
    return helm({"src/charts/sub.tgz": tar_of(files)})


def kustomize(files=None, options=None, **fields):
    """With the build options that switch off Kustomize's own containment."""
    own = {"src/kustomization.yaml": {"resources": ["map.yaml"]} | fields, "src/map.yaml": config_map("web")}
    settings = {"argocd-cm.yaml": SETTINGS, "undry.yaml": {"settings": ["argocd-cm.yaml"]}}
    return app(**({"kustomize": options} if options else {})) | own | settings | (files or {})


def inflated(files=None, extra=None, **entry):
    own = chart(folder="src/charts/web") | (files or {})
    return kustomize(own, resources=[], helmCharts=[{"name": "web", "releaseName": "web"} | entry], **(extra or {}))


def jsonnet(text, files=None, **options):
    return app(directory={"jsonnet": options}) | {"src/main.jsonnet": text} | (files or {})


def generated(generator, files=None):
    template = {key: value for key, value in application("web", "src").items() if key in ("metadata", "spec")}
    spec = {"generators": [generator], "template": template}
    return {"set.yaml": application("web") | {"kind": "ApplicationSet", "spec": spec}} | (files or {})
