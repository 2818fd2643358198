"""The places in which a repository can hold a secret. Each gives the files of one app, for a name and a value."""

import base64
import json
from urllib.parse import quote

from tests.hydrate.world import hydrated_app
from tests.support.documents import application, config_map

ANNOTATION = "example.com/token-value"
PLACEHOLDER = "<path:secret/data/shop#password>"
SECRET_TEMPLATE = (
    "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: {dsn: {{ quote .Values.database }} }\n"
)
CARRIERS = {}


def carrier(function):
    CARRIERS[function.__name__.replace("_", "-")] = function
    return function


def secret(value, **fields):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"token": value}} | fields


def app(name, files, **source):
    """It has a branch of its own, so that one app's refusal does not keep the others off the server."""
    own = {f"src/{name}/{path}": content for path, content in files.items()}
    return {f"apps/{name}.yaml": hydrated_app(name, f"env/{name}", **source)} | own


def chart(template, values=""):
    return {
        "Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
        "values.yaml": values,
        "templates/a.yaml": template,
    }


def holder(kind, **fields):
    return {"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "all"}, **fields}


def parent(name, value):
    child = application(f"{name}-child", f"src/{name}-child", source={"helm": {"valuesObject": {"database": value}}})
    return child, {f"src/{name}-child/{path}": text for path, text in chart(SECRET_TEMPLATE).items()}


@carrier
def data(name, value):
    return app(name, {"a.yaml": secret("", data={"token": base64.b64encode(value.encode()).decode()})})


@carrier
def copies(name, value):
    basic = base64.b64encode(f"me:{value}".encode()).decode() if len(value) > 8 else ""
    settings = config_map("web", login=f"me {value}", json=json.dumps({"a": value}), basic=basic)
    return app(name, {"a.yaml": secret(value), "b.yaml": settings})


@carrier
def nested_list(name, value):
    inner = {"apiVersion": "v1", "kind": "List", "items": [secret(value)]}
    return app(name, {"a.yaml": inner | {"items": [inner]}})


@carrier
def wrapper(name, value):
    return app(name, {"a.yaml": holder("Policy", spec={"templates": [{"object": secret(value)}]})})


@carrier
def manifest_as_text(name, value):
    return app(name, {"a.yaml": config_map("addons", all=json.dumps(secret(value)))})


@carrier
def annotation(name, value):
    return app(name, {"a.yaml": secret("", metadata={"name": "db", "annotations": {ANNOTATION: value}})})


@carrier
def generator(name, value):
    generators = [{"name": "db", "files": ["token"]}]
    return app(name, {"kustomization.yaml": {"secretGenerator": generators}, "token": value})


@carrier
def values_file(name, value):
    return app(name, chart(SECRET_TEMPLATE, json.dumps({"database": value})))


@carrier
def omitted(name, value):
    files = chart(SECRET_TEMPLATE) | {"templates/b.yaml": config_map("web")}
    return app(name, files, helm={"values": json.dumps({"database": value})})


@carrier
def parameter(name, value):
    parameters = [{"name": "auth.password", "value": value, "forceString": True}]
    return app(name, chart(json.dumps(config_map("web"))), helm={"parameters": parameters})


@carrier
def inline_values(name, value):
    return app(name, chart(json.dumps(config_map("web"))), helm={"valuesObject": {"apiKey": value}})


@carrier
def child(name, value):
    document, files = parent(name, value)
    return app(name, {"child.yaml": document}) | files


@carrier
def repository_url(name, value):
    url = f"https://ci:{quote(value, safe='')}@git.example.com/acme/gitops.git"
    return app(name, {"a.yaml": config_map("web")}, url=url)


@carrier
def failing_chart(name, value):
    return app(name, chart('{{ fail (printf "%s is too weak" .Values.password) }}', json.dumps({"password": value})))


@carrier
def plugin(name, value):
    """The value itself is in the plugin's vault."""
    settings = config_map("web", login=f"me {PLACEHOLDER}", edition=str(len(value)))
    return app(name, {"a.yaml": settings}, plugin={"name": "vault"})
