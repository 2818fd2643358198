"""Small objects for the tests of `diff`."""

import base64

from undry.diff.summary import compare_outputs


def resource(kind, name="web", api="v1", metadata=None, **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}


def deployment(name="web", image="shop:1", env=None, annotations=None, **spec):
    container = {"name": name, "image": image}
    if env:
        container["env"] = [{"name": key, "value": value} for key, value in env.items()]
    template = {"metadata": {"annotations": annotations or {}}, "spec": {"containers": [container]}}
    return resource("Deployment", name, "apps/v1", spec={"template": template, **spec})


def secret(name="db", **values):
    return resource("Secret", name, data={key: encoded(value) for key, value in values.items()})


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def compared(before, after, masker=None):
    """The change to one app, or None."""
    return next(iter(compare_outputs({"shop": (before, after)}, masker).apps), None)


def changed_lines(diff):
    return [line[0] + line[1:].strip() for line in diff.splitlines() if line[0] in "+-"]


def crd(required=(), **versions):
    """Each version is given as the names of the string fields in its `spec`."""

    def version(name, fields):
        properties = {field: {"type": "string", "description": f"Sets {field}."} for field in fields}
        spec = {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})
        return {"name": name, "served": True, "schema": {"openAPIV3Schema": {"properties": {"spec": spec}}}}

    spec = {"group": "example.com", "scope": "Namespaced", "versions": [version(*it) for it in versions.items()]}
    return resource("CustomResourceDefinition", "routes.example.com", "apiextensions.k8s.io/v1", spec=spec)
