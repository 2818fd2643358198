"""Dynamic parameters, read from files that stand for a cluster and passed to the real tools."""

import json
import sys

import pytest

from tests.compile.scenes import (
    AWKWARD,
    EDGE,
    apps_of,
    dynamic,
    every_form,
    given,
    helm_app,
    project,
    ref,
    widget,
)
from tests.support.documents import application, config_map
from tests.support.repos import URL, write_files
from undry.compile.lookups.field_paths import select
from undry.golang.jsonpath.evaluate import JsonPathError

DOMAIN = {"dynamicParameters": [dynamic("domain", ref(".data.domain"))]}


def render(undry, repo, apps, *options):
    repo.write({"apps.yaml": apps})
    return apps_of(undry("render", "-o", "json", *options))


def test_values_arrive_whole_and_typed_in_every_form(undry, repo, cluster):
    apps, expected = every_form()
    rendered = render(undry, repo, apps, *cluster(EDGE))
    assert [app["error"] for app in rendered.values() if app["error"]] == []
    assert {name: json.dumps(given(app["objects"]), sort_keys=True) for name, app in rendered.items()} == {
        name: json.dumps(values, sort_keys=True) for name, values in expected.items()
    }


def test_helm_precedence_defaults_and_existence(undry, repo, cluster):
    repo.write({"chart/values.yaml": "{hosts: [a, b, c], env: [{name: A, value: old}], keep: 1}"})
    repo.write({"chart/eu.yaml": "{ports: [{name: http, spec: {hosts: [a, b, c]}}, {name: https}]}"})
    parameters = [
        dynamic("hosts", ref(".spec.hosts", "Widget", group="example.com")),
        dynamic("ports[0].spec", ref(".spec.port", "Widget", group="example.com")),
        dynamic("text", ref(".spec.port.number", "Widget", group="example.com"), forceString=True),
        dynamic(r"annotations.example\.com/zone", ref(".data.region")),
        dynamic("beaten", ref(".data.region")),
        dynamic("present", ref()),
        dynamic("absent", ref(name="nothing")),
        dynamic("unserved", ref(kind="Gadget", group="example.com")),
        dynamic("field", ref(".data.nothing", default=7)),
        dynamic("resource", ref(".data.x", name="nothing"), default="fallback"),
    ]
    spec = {"dynamicParameters": [dynamic("region", ref(".data.region"))]}
    static = [{"name": "beaten", "value": "static", "forceString": True}]
    app = helm_app("a", spec, dynamicParameters=parameters, parameters=static, valueFiles=["$ENV_REGION.yaml"])
    objects = (
        config_map("edge", region="eu"),
        widget(hosts=["x"], port={"number": 80, "a.b": "c,d", "hosts": ["{1,\\", ""]}),
    )
    rendered = render(undry, repo, [app], *cluster(*objects))["a"]
    assert rendered["error"] is None
    assert given(rendered["objects"]) == {
        "hosts": ["x"],
        "ports": [{"name": "http", "spec": {"number": 80, "a.b": "c,d", "hosts": ["{1,\\", ""]}}, {"name": "https"}],
        "text": "80",
        "annotations": {"example.com/zone": "eu"},
        "beaten": "eu",
        "present": True,
        "absent": False,
        "unserved": False,
        "field": 7,
        "resource": "fallback",
        "env": [{"name": "A", "value": "old"}],
        "keep": 1,
    }


def test_kustomize_options_and_substitute(undry, repo, cluster):
    script = "echo $ENV_OTHER $HOME $$ $ENV_DOMAINS $$ENV_DOMAIN"
    repo.write({"plain/script.yaml": config_map("script", **{"$ENV_DOMAIN": script, "quoted": "$ENV_QUOTES"})})
    spec = {"dynamicParameters": [*DOMAIN["dynamicParameters"], dynamic("quotes", ref(".data.quotes"))]}
    options = {"commonAnnotations": {"note": "$ENV_QUOTES"}, "commonAnnotationsEnvsubst": True}
    apps = [
        application("plain", "plain", source={"substitute": True}, **spec),
        application("overlay", "overlay", source={"kustomize": {"substitute": True}}, **spec),
        application("edits", "overlay", source={"kustomize": options | {"commonLabels": {"d": "$ENV_DOMAIN"}}}, **spec),
    ]
    rendered = render(undry, repo, apps, *cluster(config_map("edge", domain="eu.example", quotes=AWKWARD["quotes"])))
    page, other = rendered["plain"]["objects"]
    assert page["data"] == rendered["overlay"]["objects"][0]["data"] == {"url": "https://eu.example/eu.examplex"}
    assert other["data"] == {"$ENV_DOMAIN": script.replace("$$ENV", "$ENV"), "quoted": AWKWARD["quotes"]}
    (edited,) = rendered["edits"]["objects"]
    assert edited["metadata"] == {"name": "page", "labels": {"d": "eu.example"}, "annotations": {"note": '"it\'s"'}}
    assert "$ENV_DOMAIN" in edited["data"]["url"]


def test_a_cached_render_is_substituted_anew(undry, repo, cluster):
    apps = [application("a", "overlay", source={"substitute": True}, **DOMAIN)]
    for domain in "one", "two":
        rendered = render(undry, repo, apps, *cluster(config_map("edge", domain=domain)))
        assert rendered["a"]["objects"][0]["data"]["url"] == f"https://{domain}/{domain}x"


def test_plugins_get_env_and_parameters(undry, repo, cluster, tmp_path):
    echo = "import json, os; print(json.dumps({'apiVersion': 'v1', 'kind': 'ConfigMap', 'data': dict(os.environ)}))"
    definition = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "echo"}}
    (tmp_path / "p.yaml").write_text(
        json.dumps(definition | {"spec": {"generate": {"command": [sys.executable, "-c", echo]}}})
    )
    plugin = {
        "name": "echo",
        "env": [dynamic("A", ref(".data.dollars"), type="dynamic"), {"name": "B", "value": "<$ENV_DOMAIN>"}],
        "parameters": [
            dynamic(key, ref(f".data.{key}", parse=True), type="dynamic") for key in ("list", "map", "flag")
        ],
    }
    spec = {"dynamicParameters": [dynamic("domain", ref(".data.lines"))]}
    apps = [application("a", "plain", source={"plugin": plugin}, **spec)]
    env = render(undry, repo, apps, *cluster(EDGE), "--allow-exec", "--plugin", tmp_path / "p.yaml")["a"]["objects"][0][
        "data"
    ]
    assert (env["ARGOCD_ENV_A"], env["ARGOCD_ENV_B"]) == (AWKWARD["dollars"], f"<{AWKWARD['lines']}>")
    assert json.loads(env["ARGOCD_APP_PARAMETERS"]) == [
        {"name": "list", "array": ["a,b", "1", '{"c":"$d"}']},
        {"name": "map", "map": {"dotted.key": "x", "empty": "[]", "nested": '{"on":"off"}'}},
        {"name": "flag", "string": "false"},
    ]


def test_each_cluster_has_its_own_files_and_the_namespace_is_the_destinations(undry, repo, tmp_path):
    def edge(namespace, domain):
        return config_map("edge", domain=domain) | {"metadata": {"name": "edge", "namespace": namespace}}

    write_files(tmp_path, {"eu/a.yaml": [edge("shop", "eu"), edge("other", "wrong")], "us.json": edge("shop", "us")})
    parameters = [dynamic("d", ref(".data.domain"))]
    apps = [
        helm_app(name, {"destination": {"name": name, "namespace": "shop"}}, dynamicParameters=parameters)
        for name in ("eu", "us", "asia")
    ]
    rendered = render(undry, repo, apps, "--resources", f"eu={tmp_path}/eu", "--resources", f"us={tmp_path}/us.json")
    assert [given(rendered[name]["objects"]) for name in ("eu", "us")] == [{"d": "eu"}, {"d": "us"}]
    assert all(way in rendered["asia"]["error"] for way in ("undry lock --live", "--resources", "cluster 'asia'"))


def test_allowlists(undry, repo, cluster):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "edge"}, "stringData": {"k": "hidden-value"}}
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "edge"}}
    everything = [{"group": "*", "kind": "*"}]
    projects = [
        project("closed"),
        project("namespaced", namespaceReadOnlyAllowlist=everything),
        project("cluster", clusterReadOnlyAllowlist=everything),
        project("named", namespaceReadOnlyAllowlist=[{"kind": "Secret", "name": "edge", "namespace": "named-*"}]),
    ]
    refs = {
        "map": ref(),
        "elsewhere": ref(".data.k", "Secret", namespace="kube-system"),
        "secret": ref(".data.k", "Secret"),
        "node": ref(kind="Node"),
        "widget": ref(kind="Widget", group="example.com"),
    }
    apps = [
        helm_app(f"{name}-{key}", {"project": name}, dynamicParameters=[dynamic("v", it)])
        for name in ("closed", "namespaced", "cluster", "named", "unknown")
        for key, it in refs.items()
    ]
    rendered = render(undry, repo, projects + apps, *cluster(EDGE, secret, node, widget()))
    assert {name for name, app in rendered.items() if not app["error"]} == {
        *("namespaced-map", "cluster-node", "cluster-widget", "named-secret"),
        *("unknown-map", "unknown-node", "unknown-widget"),
    }
    assert all("ReadOnlyAllowlist" in app["error"] for app in rendered.values() if app["error"])
    assert "clusterReadOnlyAllowlist" in rendered["namespaced-widget"]["error"]


MISTAKES = {
    "no-resource": ({"dynamicParameters": [dynamic("a", ref(".data.x", name="gone"))]}, "gone does not exist"),
    "no-field": ({"dynamicParameters": [dynamic("a", ref(".data.x"))]}, "has no .data.x"),
    "bad-path": ({"dynamicParameters": [dynamic("a", ref(".data[", default=1))]}, "kubectl's JSONPath"),
    "misspelt": ({"dynamicParameters": [dynamic("a", ref(namspace="x"))]}, "did you mean 'namespace'"),
    "no-kind": ({"dynamicParameters": [dynamic("a", {"name": "edge"})]}, "missing required field kind"),
    "plural": ({"dynamicParameters": [dynamic("a", ref(kind="configmaps"))]}, "is not a kind"),
    "version": ({"dynamicParameters": [dynamic("a", ref(group="apps/v1"))]}, "is not a group"),
    "climbing": ({"dynamicParameters": [dynamic("a", ref(name="../secrets/x"))]}, "cannot be a name"),
    "no-ref": ({"parameters": [{"name": "a", "type": "dynamic"}]}, "needs either resourceRef or value"),
    "no-list": ({"dynamicParameters": dynamic("a", ref())}, "is not a list"),
    "two-names": ({"dynamicParameters": [dynamic("a=1,b", ref())]}, "not the name of one Helm value"),
    "undeclared": ({"parameters": [{"name": "a", "value": "$ENV_DOMIAN"}]}, "did you mean 'ENV_DOMAIN'"),
    "index": ({"dynamicParameters": [dynamic("a[0]", ref(".data.fraction", parse=True))]}, "inside a list"),
}


def test_mistakes_fail_their_app_with_a_line_and_a_hint(undry, repo, cluster):
    spec = {"dynamicParameters": [dynamic("domain", ref(".data.comma"))]}
    apps = [helm_app(name, spec, **helm) for name, (helm, _) in MISTAKES.items()]
    rendered = render(undry, repo, [*apps, helm_app("fine", spec)], *cluster(EDGE))
    assert rendered.pop("fine")["status"] == "ok"
    for name, (_, complaint) in MISTAKES.items():
        assert complaint in rendered[name]["error"]
        assert rendered[name]["error"].startswith("apps.yaml:") and "hint: " in rendered[name]["error"]


def test_the_text_false_is_pointed_out(undry, repo, cluster):
    apps = [helm_app("a", dynamicParameters=[dynamic("on", ref(".data.flag"))])]
    assert "parse: true" in render(undry, repo, apps, *cluster(EDGE))["a"]["warnings"][0]


def test_the_annotation_holds_our_fields_for_hydrated_apps_only(undry, repo, cluster):
    def annotated(name, patch, **spec):
        app = application(name, **spec)
        app["metadata"]["annotations"] = {"undry.dev/spec": json.dumps(patch)}
        return app

    chart = {"repoURL": URL, "targetRevision": "HEAD", "path": "chart"}
    chart["helm"] = {"parameters": [{"name": "stock", "value": "$ENV_DOMAIN"}]}
    ours = {"helm": {"parameters": [dynamic("added", ref(".data.domain"), type="dynamic")]}}
    hydrator = {"sourceHydrator": {"drySource": chart, "syncSource": {"targetBranch": "env", "path": "a"}}}
    repo.write({"undry.yaml": {"hydrate": {"rules": [{"selector": {"names": ["ruled"]}, "branch": "b", "path": "p"}]}}})
    apps = [
        annotated("hydrated", DOMAIN | {"sourceHydrator": {"drySource": ours}}, **hydrator),
        annotated("ruled", DOMAIN | {"sources": [{}, ours]}, sources=[{"repoURL": URL, "ref": "r"}, chart]),
        annotated("stock", DOMAIN, source=chart, path="chart"),
        annotated("foreign", {"sourceHydrator": {"drySource": {"path": "plain"}}}, **hydrator),
        annotated("misplaced", {"source": ours}, **hydrator),
    ]
    rendered = render(undry, repo, apps, *cluster(config_map("edge", domain="eu")))
    assert (
        given(rendered["hydrated"]["objects"]) == given(rendered["ruled"]["objects"]) == {"stock": "eu", "added": "eu"}
    )
    assert "Argo CD would ignore undry.dev/spec" in rendered["stock"]["error"]
    assert "only undry's fields, not 'path'" in rendered["foreign"]["error"]
    assert "is not in the Application's spec" in rendered["misplaced"]["error"]


SERVICE = {"ports": [{"name": "http", "port": 80}, {"name": "https", "port": 443}], "host": "a", "one": [1]}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param("{.ports[0].port}", 80, id="index"),
        pytest.param(".ports[5].port", None, id="index-beyond-the-end-is-missing"),
        pytest.param('.ports[?(@.name=="https")].port', 443, id="filter-gives-one"),
        pytest.param(".one[*]", [1], id="wildcard-gives-a-list-even-of-one"),
        pytest.param(".none[*]", None, id="wildcard-of-nothing-is-missing"),
        pytest.param("{.host}:{.ports[0].port}", "a:80", id="parts-give-text"),
        pytest.param("{.host}:{.nothing}", None, id="missing-part-is-missing"),
        pytest.param("{range .ports[*]}{.name},{end}", "http,https,", id="range"),
    ],
)
def test_the_path_decides_the_type(path, expected):
    assert select(path, SERVICE) == expected


def test_a_filter_that_matches_several_is_an_error():
    with pytest.raises(JsonPathError, match="matches 2 items"):
        select(".ports[?(@.port>1)].name", SERVICE)
