"""What a chart sees of its cluster. The lab's cluster is the reference: see the parity case apis-of-the-cluster."""

import json

import pytest

from tests.hydrate.world import World, hydrated_app
from tests.support.charts import tar_of
from tests.support.documents import application
from tests.support.repos import make_repo

MONITORING = "monitoring.coreos.com/v1"
MONITOR = f"{MONITORING}/ServiceMonitor"
CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "servicemonitors.monitoring.coreos.com"},
    "spec": {
        "group": "monitoring.coreos.com",
        "names": {"kind": "ServiceMonitor"},
        "versions": [{"name": "v1", "served": True}, {"name": "v1alpha1", "served": False}],
    },
}
OPERATOR = {"apps/operator.yaml": application("operator", "operator"), "operator/crd.yaml": CRD}
VERSION, WHOLE_LIST = "the version of Kubernetes", "the whole list"


def has(api):
    return f'.Capabilities.APIVersions.Has "{api}"'


def at_least(version):
    return f'semverCompare ">={version}-0" .Capabilities.KubeVersion.Version'


def template(*expressions):
    lines = "".join(f"  a{index}: {{{{ ({it}) | quote }}}}\n" for index, it in enumerate(expressions))
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: web}}\ndata:\n{lines}"


def chart(*expressions, values="", metadata="", **source):
    return {
        "apps/web.yaml": application("web", "web", source=source),
        "web/Chart.yaml": f"apiVersion: v2\nname: web\nversion: 1.0.0\n{metadata}",
        "web/values.yaml": values,
        "web/templates/map.yaml": template(*expressions),
    }


def cluster(**facts):
    return {"undry.yaml": {"clusters": [{"name": "in-cluster", **facts}]}}


@pytest.fixture
def ask(undry, tmp_path):
    """What `web` prints, and what undry says of it."""

    def run(files, *options):
        repo = make_repo(tmp_path / f"repo-{len(list(tmp_path.iterdir()))}", files)
        result = undry("render", "--offline", "--app", "web", "-o", "json", *options, cwd=repo)
        (app,) = result.json()["apps"]
        return [value for obj in app["objects"] or () for value in obj["data"].values()], result.stderr

    return run


def test_built_in_kinds_need_nothing(ask):
    known = [has("policy/v1/PodDisruptionBudget"), has("argoproj.io/v1alpha1/Application"), at_least("1.19")]
    gone = [has("policy/v1beta1/PodSecurityPolicy"), has("metrics.k8s.io/v1beta1"), has("v1/Binding")]
    assert ask(chart(*known, *gone)) == (["true"] * 3 + ["false"] * 3, "")


@pytest.mark.parametrize(
    ("version", "expected"),
    [("1.24.3", ["true", "false"]), ("v1.34.1-eks", ["false", "true"]), ("1.99", ["false", "true"])],
)
def test_built_in_kinds_follow_the_version(ask, version, expected):
    files = chart(has("policy/v1beta1/PodSecurityPolicy"), has("resource.k8s.io/v1/DeviceClass"))
    assert ask(files, "--kube-version", version) == (expected, "")


def test_crds_count_on_their_own_cluster_alone(ask):
    files = chart(has(MONITORING), has(MONITOR), has("monitoring.coreos.com/v1alpha1")) | OPERATOR
    assert ask(files | cluster(apiVersions=[])) == (["true", "true", "false"], "")
    elsewhere = application("operator", "operator", destination={"name": "edge"})
    assert ask(files | cluster(apiVersions=[]) | {"apps/operator.yaml": elsewhere}) == (["false"] * 3, "")


def test_crds_of_a_chart_that_installs_them_only_where_they_are_missing(ask):
    operator = {"operator/crd.yaml": None, "operator/Chart.yaml": "{apiVersion: v2, name: operator, version: 1.0.0}"}
    operator["operator/templates/crd.yaml"] = f"{{{{ if not ({has(MONITOR)}) }}}}\n{json.dumps(CRD)}\n{{{{ end }}}}"
    assert ask(chart(has(MONITOR)) | OPERATOR | operator) == (["true"], "")


@pytest.mark.parametrize(
    ("files", "named"),
    [
        pytest.param(chart(has(MONITORING), f"and false ({has('unused.example.com/v1')})"), MONITORING, id="by-name"),
        pytest.param(chart(".Capabilities.APIVersions.Has .Values.api", values=f"api: {MONITOR}"), MONITOR, id="value"),
        pytest.param(chart("tpl .Values.a .", helm={"values": f"a: '{{{{ {has(MONITOR)} }}}}'"}), MONITOR, id="inline"),
        pytest.param(chart(f"and ({has(MONITORING)}) ({has(MONITOR)})"), f"{MONITORING} or {MONITOR}", id="together"),
        pytest.param(chart("len .Capabilities.APIVersions") | cluster(kubeVersion="1.34"), WHOLE_LIST, id="list"),
        pytest.param(chart(".Capabilities.KubeVersion.Minor"), VERSION, id="printed"),
        pytest.param(chart(at_least("1.30")), VERSION, id="older"),
        pytest.param(chart(at_least("1.36")), VERSION, id="newer"),
        pytest.param(chart('eq .Capabilities.KubeVersion.Minor "29"'), VERSION, id="one-version"),
        pytest.param(chart(at_least("1.31"), metadata='kubeVersion: ">=1.29.0-0"'), VERSION, id="above-its-minimum"),
        pytest.param(chart(has("resource.k8s.io/v1/DeviceClass")), VERSION, id="new-kind"),
        pytest.param(chart(has(MONITORING), "randAlpha 20"), MONITORING, id="beside-randomness"),
        pytest.param(chart(f'{has(MONITORING)} | ternary "a" "" | required "no"'), MONITORING, id="fails-without"),
        pytest.param(chart("1", metadata='kubeVersion: "<1.30.0"'), VERSION, id="fails-at-the-assumed-version"),
        pytest.param(chart(has(MONITOR)) | cluster(apiVersions=[MONITORING]), MONITOR, id="list-without-kinds"),
    ],
)
def test_an_assumption_that_decides_the_output_is_named(ask, files, named):
    said = ask(files)[1]
    assert "web" in said
    assert named in said
    assert "unused.example.com" not in said
    assert (VERSION in said) == (named == VERSION)


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(chart(f"and .Values.on ({has(MONITORING)})", values="'on': false"), id="switched-off"),
        pytest.param(chart("gt (int .Capabilities.KubeVersion.Minor) 18", "randAlpha 20"), id="random"),
        pytest.param(chart(at_least("1.30"), metadata='kubeVersion: ">=1.31.0-0"'), id="below-its-minimum"),
        pytest.param(chart(has(MONITOR), at_least("1.30")) | cluster(kubeVersion="1.29", apiVersions=[]), id="pinned"),
        pytest.param(
            chart(has(MONITOR), at_least("1.30"), helm={"kubeVersion": "1.29", "apiVersions": ["a/v1"]}), id="own"
        ),
    ],
)
def test_an_assumption_that_changes_nothing_is_not(ask, files):
    values, said = ask(files)
    assert values
    assert said == ""


def test_a_parent_that_fails_for_an_assumption_names_it(ask):
    files = chart(f'{has(MONITORING)} | ternary "a" "" | required "no"')
    assert "whether the cluster has" in ask(files | {"web/templates/child.yaml": application("child", "child")})[1]


def test_questions_in_a_packed_dependency(ask):
    inner = {"sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}"}
    inner["sub/templates/map.yaml"] = template(has("batch/v1/CronJob"), has(MONITOR))
    values, said = ask(chart() | {"web/templates/map.yaml": "", "web/charts/sub-1.0.0.tgz": tar_of(inner)})
    assert values == ["true", "false"]
    assert MONITOR in said


def test_a_chart_under_kustomize(ask):
    files = {f"web/charts/{path}": text for path, text in chart(has("batch/v1/CronJob"), has(MONITOR)).items()}
    files = {path: text for path, text in files.items() if "/apps/" not in path}
    files |= {"apps/web.yaml": application("web", "web"), "web/kustomization.yaml": "helmCharts: [{name: web}]"}
    settings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cm", "namespace": "argocd"}}
    values, said = ask(files | {"cm.yaml": settings | {"data": {"kustomize.buildOptions": "--enable-helm"}}})
    assert values == ["true", "false"]
    assert MONITOR in said


def test_a_list_adds_to_the_built_in_kinds_unless_it_is_a_clusters_own(ask):
    files = chart(has("batch/v1/CronJob"), has(MONITORING))
    assert ask(files, "--api-versions", MONITOR) == (["true", "true"], "")
    assert ask(files | OPERATOR, "--api-versions", "v1,v1/Pod") == (["false", "false"], "")


def test_a_failed_app_may_be_the_one_that_installs_an_api(ask):
    files = chart(has(MONITOR)) | cluster(apiVersions=[]) | OPERATOR
    said = ask(files | {"operator/crd.yaml": json.dumps(CRD)[:-1] + "\napiVersion: kind: metadata:"})[1]
    assert MONITOR in said
    assert "an app of this cluster fails" in said


def test_the_command_names_only_what_the_chart_asks(ask):
    assert "--api-versions" not in ask(chart("1"), "-v")[1]
    assert "--kube-version" not in ask(chart("1"), "-v", "--no-cache")[1]
    assert ask(chart(has("batch/v1/CronJob")), "-v")[1].count("--api-versions") == 1


def test_a_diff_names_the_assumption_that_hides_a_change(undry, tmp_path):
    expression = f'ternary .Values.interval "" ({has(MONITOR)})'
    repo = make_repo(tmp_path / "repo", chart(expression, values="interval: 30s"))
    repo.write({"web/values.yaml": "interval: 5s"})
    for form in ("text", "markdown", "json"):
        assert MONITOR in undry("diff", "--offline", "HEAD", "-o", form, cwd=repo).stdout


def test_a_diff_shows_what_a_new_crd_changes_in_other_apps(undry, tmp_path):
    repo = make_repo(tmp_path / "repo", chart(has(MONITOR)))
    repo.write(OPERATOR)
    report = undry("diff", "--offline", "HEAD", "-o", "json", cwd=repo).json()
    assert {app["name"] for app in report["apps"]} == {"operator", "web"}


class TestHydration:
    RULES = {"hydrate": {"rules": [{"branch": "env/dev"}]}}

    @pytest.fixture
    def world(self, undry, tmp_path):
        return lambda files: World(undry, tmp_path, {"undry.yaml": self.RULES} | files)

    def test_is_refused_until_the_hints_line_is_added(self, world):
        world = world(chart(has(MONITORING), at_least("1.30")))
        refused = world.run("hydrate", "--push")
        assert refused.code == 2
        assert "refs/heads/env/dev" not in world.server.refs()
        line = (refused.stderr + refused.stdout).split("`")[1]
        world.merge({"undry.yaml": f"hydrate: {json.dumps(self.RULES['hydrate'])}\n{line}\n"})
        world.push()
        assert world.manifest("web").count('"true"') == 2

    def test_is_refused_where_a_parent_defines_the_app_by_an_assumption(self, world):
        child = application("web", "web", source={"helm": {"values": f"on: {{{{ {has(MONITORING)} }}}}"}})
        files = chart(".Values") | {"apps/web.yaml": None, "root.yaml": application("root", "root")}
        files["root/Chart.yaml"] = "{apiVersion: v2, name: root, version: 1.0.0}"
        files["root/templates/web.yaml"] = json.dumps(child).replace('\\"', '"')
        rules = {"hydrate": {"rules": [{"branch": "env/dev", "selector": {"names": ["web"]}}]}}
        result = world(files | {"undry.yaml": rules}).run("hydrate", "--push")
        assert result.code == 2
        assert MONITORING in result.stderr + result.stdout

    def test_a_source_hydrator_app_is_told_nothing(self, world):
        files = chart(has("batch/v1/CronJob"), has(MONITOR)) | {"apps/web.yaml": hydrated_app("web", path="web")}
        world = world(files | OPERATOR | {"undry.yaml": {}})
        world.push()
        assert world.manifest("web").count('"false"') == 2
        assert world.json_file("web/hydrator.metadata")["commands"] == [
            "helm template . --name-template web --namespace web --include-crds"
        ]
