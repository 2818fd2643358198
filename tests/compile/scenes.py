"""A repository whose sources print what they are given, and the resources that tests look up."""

import base64
import json

from tests.support.documents import application, config_map
from tests.support.repos import URL
from undry.golang.yaml.reader import load_all

# Each of these means something to Helm's --set, to Argo CD's substitution, to YAML or to Jsonnet.
AWKWARD = {
    "comma": "a,b=c",
    "escaped-comma": "a\\,b=c",
    "backslash-at-end": "C:\\dir\\",
    "braces": "{x,y}",
    "dollars": "$HOME $$ ${ARGOCD_APP_NAME} $",
    "lines": "one\n  two: 2\n",
    "quotes": '"it\'s"',
    "number": "0123",
    "boolean": "true",
    "null": "null",
    "empty": "",
    "unicode": "größe \u2028 🙂",
}
STRUCTURED = {
    "list": ["a,b", 1, {"c": "$d"}],
    "map": {"dotted.key": "x", "empty": [], "nested": {"on": "off"}},
    "fraction": 0.5,
    "integer": 123456789012,
    "flag": False,
}
ECHO = {
    "chart/Chart.yaml": "{apiVersion: v2, name: echo, version: 1.0.0}",
    "chart/templates/echo.yaml": """
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: echo}
        data:
          given: {{ toJson .Values | b64enc }}
    """,
    # Argo CD substitutes again for each further file, so the second is the harder one.
    "jsonnet/a.jsonnet": "function(arg=null) []",
    "jsonnet/b.jsonnet": """
        function(arg=null) {
          apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'echo'},
          data: {given: std.base64(std.encodeUTF8(std.manifestJson({arg: arg, ext: std.extVar('ext')})))},
        }
    """,
    "plain/page.yaml": config_map("page", url="https://$ENV_DOMAIN/${ENV_DOMAIN}x"),
    "overlay/page.yaml": config_map("page", url="https://$ENV_DOMAIN/${ENV_DOMAIN}x"),
    "overlay/kustomization.yaml": "resources: [page.yaml]",
}


def ref(path: str = "", kind: str = "ConfigMap", name: str = "edge", **more) -> dict:
    return {"kind": kind, "name": name} | ({"path": path} if path else {}) | more


def dynamic(name: str, resource_ref: dict, **more) -> dict:
    return {"name": name, "resourceRef": resource_ref} | more


def helm_app(name: str, spec: dict | None = None, **helm) -> dict:
    return application(name, "chart", source={"helm": helm}, **(spec or {}))


def project(name: str = "default", **spec) -> dict:
    base = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    metadata = {"name": name, "namespace": "argocd"}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": metadata, "spec": base | spec}


def shared(name: str, namespace: str = "argocd", /, **values) -> dict:
    metadata = {"name": name, "namespace": namespace}
    head = {"apiVersion": "undry.dev/v1alpha1", "kind": "ApplicationValues"}
    return head | {"metadata": metadata, "spec": {"values": values}}


def list_set(name: str, elements: list, template: dict, **spec) -> dict:
    spec |= {
        "generators": [{"list": {"elements": elements}}],
        "template": {"metadata": {"name": template["metadata"]["name"]}, "spec": template["spec"]},
    }
    metadata = {"name": name, "namespace": "argocd"}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": metadata, "spec": spec}


def widget(name: str = "edge", group: str = "example.com", kind: str = "Widget", **spec) -> dict:
    return {"apiVersion": f"{group}/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def given(objects: list) -> dict:
    """What an echoing source was given."""
    return json.loads(base64.b64decode(objects[0]["data"]["given"]))


def apps_of(result) -> dict:
    """The apps of `render -o json`, by name."""
    return {app["name"]: app for app in result.json()["apps"]}


def documents(result) -> list:
    return load_all(result.ok().stdout)


def every_form(spec: dict | None = None, prefix: str = "") -> tuple[list, dict]:
    """Apps that pass each awkward value in each form, and what each should be given.

    They read EDGE.
    """
    spec = spec or {}
    texts = {key: ref(f".data.{key}") for key in AWKWARD}
    others = {key: ref(f".data.{key}", parse=True) for key in STRUCTURED}
    refs, values = texts | others, AWKWARD | STRUCTURED
    declared = spec | {"dynamicParameters": [dynamic(key, it) for key, it in refs.items()]}
    variable = {key: "$ENV_" + key.upper().replace("-", "_") for key in refs}

    def jsonnet(name, spec, **block):
        return application(name, "jsonnet", source={"directory": {"jsonnet": block}}, **spec)

    in_text = [{"name": key, "value": f"$ARGOCD_APP_NAME{variable[key]},!"} for key in texts]
    pairs = [
        (helm_app(f"{prefix}listed", spec, dynamicParameters=[dynamic(*it) for it in refs.items()]), values),
        (helm_app(f"{prefix}typed", spec, parameters=[dynamic(*it, type="dynamic") for it in refs.items()]), values),
        (
            helm_app(f"{prefix}whole", declared, parameters=[{"name": k, "value": v} for k, v in variable.items()]),
            values,
        ),
        (
            helm_app(f"{prefix}in-text", declared, parameters=in_text),
            {key: f"{prefix}in-text{text},!" for key, text in AWKWARD.items()},
        ),
        (
            helm_app(f"{prefix}in-list", declared, parameters=[{"name": "l", "value": "{$ENV_BRACES,\\$ENV_COMMA}"}]),
            {"l": [AWKWARD["braces"], AWKWARD["comma"]]},
        ),
        (
            jsonnet(
                f"{prefix}jsonnet",
                spec,
                extVars=[dynamic("ext", refs["dollars"], type="dynamic")],
                tlas=[dynamic("arg", refs["list"], type="dynamic")],
            ),
            {"ext": AWKWARD["dollars"], "arg": STRUCTURED["list"]},
        ),
        (
            jsonnet(
                f"{prefix}jsonnet-text",
                declared,
                extVars=[{"name": "ext", "value": "<$ENV_DOLLARS$ENV_LINES>"}],
                tlas=[{"name": "arg", "value": "['$ENV_QUOTES', $ENV_MAP]", "code": True}],
            ),
            {"ext": f"<{AWKWARD['dollars']}{AWKWARD['lines']}>", "arg": [AWKWARD["quotes"], STRUCTURED["map"]]},
        ),
    ]
    return [app for app, _ in pairs], {app["metadata"]["name"]: expected for app, expected in pairs}


EDGE = config_map("edge", **AWKWARD, **{key: json.dumps(value) for key, value in STRUCTURED.items()})


def at_url(resources: list, url: str) -> list:
    return json.loads(json.dumps(resources).replace(URL, url))


def untracked(objects: list) -> list:
    """Without what Argo CD adds to recognise them."""
    for obj in objects:
        annotations = obj["metadata"].pop("annotations", {})
        annotations.pop("argocd.argoproj.io/tracking-id", None)
        obj["metadata"] |= {"annotations": annotations} if annotations else {}
    return objects


def define(lab, *crds: dict) -> None:
    """Install CRDs, and wait until their kinds are served."""
    lab.kubectl("apply", "--server-side", "-f", "-", stdin="\n".join(map(json.dumps, crds)))
    for spec in (crd["spec"] for crd in crds):
        path = f"apis/{spec['group']}/{spec['versions'][0]['name']}"

        def is_served(path=path, kind=spec["names"]["kind"]):
            return any(it["kind"] == kind for it in lab.kube("GET", path)["resources"])

        lab.await_ready("kube-apiserver", is_served)
