"""ApplicationValues."""

from tests.compile.scenes import apps_of, given, helm_app, list_set, project, shared
from tests.support.documents import application


def test_they_merge_in_order_between_value_files_and_inline_values(undry, repo):
    layers = ("file", "first", "second", "inline", "parameter")

    def from_layer(name):
        return {"winner": dict.fromkeys(layers[layers.index(name) :], name)}

    helm = {"valueFiles": ["file.yaml"], "valuesRef": [{"name": "first"}, {"name": "second"}]}
    helm["parameters"] = [{"name": "winner.parameter", "value": "parameter"}]
    repo.write(
        {
            "chart/values.yaml": {"removed": 1},
            "chart/file.yaml": from_layer("file"),
            "values.yaml": [
                shared("first", **from_layer("first"), hosts=["a", "b"], removed=None),
                shared("second", **from_layer("second"), hosts=["c"]),
            ],
            "apps.yaml": [
                helm_app("object", **helm, valuesObject=from_layer("inline")),
                helm_app("text", **helm, values="winner: {inline: inline, parameter: inline}"),
            ],
        }
    )
    for app in apps_of(undry("render", "-o", "json").ok()).values():
        assert given(app["objects"]) == {"winner": {name: name for name in layers}, "hosts": ["c"]}


def test_a_change_to_rendered_values_shows_in_every_app_that_uses_them(undry, repo):
    maker = """
        apiVersion: undry.dev/v1alpha1
        kind: ApplicationValues
        metadata: {name: common, namespace: argocd}
        spec: {values: {size: {{ .Values.size }} }}
    """
    template = helm_app("shop-{{env}}", valuesRef=[{"name": "common"}, {"name": "{{env}}"}])
    template["spec"]["destination"]["namespace"] = "shop"
    repo.commit(
        {
            "maker/Chart.yaml": "{apiVersion: v2, name: maker, version: 1.0.0}",
            "maker/values.yaml": "size: 1",
            "maker/templates/values.yaml": maker,
            "values.yaml": [shared("dev", env="dev"), shared("prod", env="prod", size=9)],
            "apps.yaml": [
                application("maker", "maker"),
                helm_app("direct", valuesRef={"name": "common"}),
                helm_app("unrelated"),
                list_set("shops", [{"env": "dev"}, {"env": "prod"}], template),
            ],
        }
    )
    assert given(apps_of(undry("render", "-o", "json").ok())["shop-dev"]["objects"]) == {"size": 1, "env": "dev"}
    repo.write({"maker/values.yaml": "size: 2"})
    assert set(apps_of(undry("diff", "-o", "json"))) == {"maker", "direct", "shop-dev"}


def test_other_namespaces_need_the_projects_consent(undry, repo):
    elsewhere = {"name": "base", "namespace": "platform"}
    broken = shared("broken") | {"spec": {"value": {}}}
    repo.write(
        {
            "values.yaml": [shared("base", "platform", a=1), shared("near"), shared("near", b=2), broken],
            "projects.yaml": [project("open", valuesNamespaces=["plat*"]), project("closed")],
            "apps.yaml": [
                *(helm_app(name, {"project": name}, valuesRef=elsewhere) for name in ("open", "closed", "unknown")),
                helm_app("misspelt", valuesRef={"name": "naer"}),
                helm_app("broken", valuesRef={"name": "broken"}),
            ],
        }
    )
    apps = apps_of(result := undry("render", "-o", "json"))
    assert "ApplicationValues argocd/near is ignored" in result.stderr
    assert given(apps["open"]["objects"]) == {"a": 1}
    assert "valuesNamespaces" in apps["closed"]["error"] and "valuesNamespaces" in apps["unknown"]["error"]
    assert "did you mean 'near'" in apps["misspelt"]["error"]
    assert apps["broken"]["error"].startswith("values.yaml:") and "spec.values" in apps["broken"]["error"]
