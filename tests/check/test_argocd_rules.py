"""Projects, conflicts and hydration, through the command line."""

import pytest

from tests.check.fleets import CHART, MARKED, app, found, hydrated, project, thing
from tests.support.charts import chart_files, publish
from tests.support.documents import IN_CLUSTER, application, config_map
from tests.support.labs import unique, unique_url
from tests.support.repos import URL, make_repo
from tools.lab.base import wait

ANY = config_map("settings")
RBAC = "rbac.authorization.k8s.io"


def test_project_rules(check, tmp_path):
    team = project("team", sourceRepos=[URL], destinations=[{"server": IN_CLUSTER, "namespace": "team-*"}])
    elsewhere = application("team-far", "apps/team-good", project="team")
    elsewhere["metadata"]["namespace"] = "tenants"
    files = {"argocd/projects.yaml": [team, project("closed", sourceRepos=[])], "argocd/far.yaml": elsewhere}
    files |= app("team-good", ANY, project="team") | app("other", ANY, project="team")
    files |= app(
        "team-reach", [thing("v1", "Namespace", "a"), thing("v1", "ConfigMap", "a", "kube-system")], project="team"
    )
    files |= app("typo", ANY, project="taem") | app("closed", ANY, project="closed")
    repo = make_repo(tmp_path, files)
    result = check(repo)
    assert found(result, "app", "rule", "resource") == [
        ("closed", "project-source", None),
        ("other", "project-destination", None),
        ("team-reach", "project-destination", "ConfigMap kube-system/a"),
        ("team-reach", "project-resource", "Namespace a"),
        ("tenants/team-far", "project-app-namespace", None),
        ("typo", "unknown-project", None),
    ]
    typo = result.json()["findings"][-1]
    assert typo["hint"] == "did you mean 'team'?"
    assert "taem" in (repo / typo["file"]).read_text().splitlines()[typo["line"] - 1]


def test_a_namespace_pattern_that_would_never_finish_is_a_finding(check, tmp_path):
    files = {"argocd/project.yaml": project("team", sourceNamespaces=["/^(?!kube-)([a-z]+-?)*-prod$/"])}
    files |= app("home", ANY, project="team")
    for name, namespace in {"quick": "shop-prod", "slow": "a" * 63}.items():
        files[f"argocd/{name}.yaml"] = application(name, "apps/home", project="team")
        files[f"argocd/{name}.yaml"]["metadata"]["namespace"] = namespace
        files[f"argocd/{name}.yaml"]["spec"]["destination"]["namespace"] = name
    (finding,) = check(make_repo(tmp_path, files)).json()["findings"]
    assert (finding["rule"], finding["file"]) == ("project-app-namespace", "argocd/slow.yaml")
    assert "takes too long" in finding["message"]


def test_scoped_repositories_and_global_projects_count(check, tmp_path):
    team = project("team", sourceRepos=[])
    team["metadata"]["labels"] = {"tier": "tenant"}
    secret = thing("v1", "Secret", "repo", "argocd", stringData={"url": URL, "project": "team"})
    secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "repository"}
    setting = "[{projectName: global, labelSelector: {matchLabels: {tier: tenant}}}]"
    parent = project("global", sourceRepos=[], namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}])
    resources = [
        team,
        parent,
        secret,
        thing("v1", "ConfigMap", "argocd-cm", "argocd", data={"globalProjects": setting}),
    ]
    repo = make_repo(tmp_path, {"argocd/setup.yaml": resources} | app("shop", ANY, project="team"))
    assert found(check(repo)) == [("project-resource", "shop")]


def test_a_cluster_known_only_by_name_is_noted_and_not_judged(check, tmp_path):
    team = project("team", destinations=[{"server": "https://prod.example.com", "namespace": "*"}])
    files = {"argocd/team.yaml": team} | app(
        "shop", ANY, project="team", destination={"name": "prod", "namespace": "a"}
    )
    repo = make_repo(tmp_path, files)
    assert "cluster prod" in check(repo).ok().json()["notes"][0]
    repo.write({"undry.yaml": "clusters: [{name: prod, server: 'https://other.example.com'}]"})
    assert found(check(repo)) == [("project-destination", "shop")]


RESOURCE_LISTS = [
    {},
    {"clusterResourceWhitelist": [{"group": "*", "kind": "*"}], "namespaceResourceWhitelist": []},
    {
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
        "clusterResourceBlacklist": [{"group": RBAC, "kind": "Cluster*", "name": "admin-*"}],
        "namespaceResourceBlacklist": [{"group": "", "kind": "Service*"}],
    },
    {
        "clusterResourceWhitelist": [{"group": "", "kind": "Namespace", "name": "team-*"}],
        "namespaceResourceWhitelist": [{"group": "", "kind": "*"}],
        "destinations": [{"server": "*", "namespace": "!kube-*"}],
    },
]


@pytest.mark.parametrize("lists", RESOURCE_LISTS, ids=range(len(RESOURCE_LISTS)))
def test_resource_verdicts_agree_with_a_real_sync(check, lab, tmp_path, lists):
    name, url = unique("lists"), unique_url()
    objects = [
        thing("v1", "ConfigMap", "here"),
        thing("v1", "ConfigMap", "there", "kube-public"),
        thing("v1", "ServiceAccount", "robot"),
        thing(f"{RBAC}/v1", "Role", "reader"),
        thing("v1", "Namespace", "team-new"),
        thing("v1", "Namespace", "other-new"),
        thing(f"{RBAC}/v1", "ClusterRole", "admin-like"),
        thing(f"{RBAC}/v1", "ClusterRole", "view-like", "kube-public"),
    ]
    document = application(
        name, "manifests", url=url, project=name, destination={"server": IN_CLUSTER, "namespace": "default"}
    )
    repo = make_repo(
        tmp_path, {"argocd.yaml": [project(name, **lists), document], "manifests/all.yaml": objects}, url=url
    )
    lab.map(url, repo.path)
    lab.kube("POST", "apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects", project(name, **lists))
    try:

        def refused():
            state = lab.get("Application", name).get("status", {}).get("operationState", {})
            results = state.get("syncResult", {}).get("resources", [])
            return (
                {it["name"] for it in results if "not permitted" in it["message"]} if state.get("finishedAt") else None
            )

        def synced():
            lab.put(document | {"operation": {"sync": {"dryRun": True}}})
            wait("the sync", lambda: refused() is not None)
            return refused()  # Empty if the controller had not seen the project yet.

        wait("a sync under the project", synced)
        theirs = refused()
    finally:
        lab.delete("Application", name)
        lab.delete("AppProject", name)
    assert {resource.split()[1].rpartition("/")[2] for (resource,) in found(check(repo), "resource")} == theirs


def test_one_resource_in_two_apps_conflicts_only_on_one_cluster(check, tmp_path):
    shared = thing("v1", "ConfigMap", "settings", "a")
    files = app("a", ANY) | app("b", shared, destination={"name": "in-cluster", "namespace": "b"}) | app("c", ANY)
    files |= app("far", shared, destination={"server": "https://far.example.com", "namespace": "a"})
    repo = make_repo(tmp_path, files)
    expected = [("shared-resource", "a", "is also claimed by b"), ("shared-resource", "b", "is also claimed by a")]
    assert found(check(repo), "rule", "app", "message") == expected
    assert found(check(repo, "--app", "b"), "rule", "app", "message") == expected[1:]


def test_duplicates(check, tmp_path):
    files = app("shop", [ANY, thing("v1", "ConfigMap", "settings", "shop")]) | app("blog", ANY)
    files["argocd/copy.yaml"] = application("blog", "apps/shop")
    result = check(make_repo(tmp_path, files))
    assert result.code == 1
    assert {("duplicate-app", "blog"), ("duplicate-resource", "shop")} <= set(found(result))
    assert "argocd/copy.yaml" in result.stdout and "argocd/blog.yaml" in result.stdout


def test_hydration_paths_must_not_overlap(check, tmp_path):
    files = hydrated("a", ANY, "apps/a") | hydrated("same", ANY, "./apps//a/") | hydrated("ab", ANY, "apps/ab")
    files |= (
        hydrated("outer", ANY, "tools") | hydrated("inner", ANY, "tools/x") | hydrated("dev", ANY, "tools", "env/dev")
    )
    assert found(check(make_repo(tmp_path, files))) == [
        ("hydration-overlap", name) for name in ("a", "inner", "outer", "same")
    ]


def test_secrets_matter_only_in_hydrated_apps(check, tmp_path):
    secrets = [thing("v1", "Secret", "full", stringData={"password": MARKED}), thing("v1", "Secret", "empty")]
    result = check(make_repo(tmp_path, hydrated("wet", secrets, "wet") | app("dry", secrets)))
    assert found(result, "rule", "resource") == [("hydrated-secret", "Secret wet/full")]


def chart(name, template):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
    return {
        f"argocd/{name}.yaml": application(name, name),
        f"{name}/Chart.yaml": CHART,
        f"{name}/templates/a.yaml": head + template,
    }


def test_randomness_and_lookup(check, tmp_path):
    files = chart("random", "  same: x\n  token: {{ randAlpha 20 }}")
    files |= chart(
        "unused", "  a: {{ if false }}{{ randAlpha 20 }}{{ end }}x\n  lookup: {{/* lookup */}}{{ .Values.lookup }}z"
    )
    files |= chart("looks", '  a: {{ lookup "v1" "Secret" "a" "b" | toJson | quote }}')
    repo = make_repo(tmp_path, files)
    result = check(repo)
    assert found(result, "rule", "severity", "file", "line") == [
        ("helm-lookup", "warning", "looks/templates/a.yaml", 5),
        ("not-reproducible", "warning", "random/templates/a.yaml", 6),
    ]
    assert "data.token" in result.json()["findings"][1]["message"]
    assert (result.code, check(repo, "--fail-on", "error").code) == (1, 0)


def test_branches_of_other_repositories_are_unpinned(check, tmp_path):
    url = "https://git.example.com/vendor/base.git"
    other = make_repo(
        tmp_path / "other", {"base/all.yaml": ANY, "base/kustomization.yaml": "resources: [all.yaml]"}, url=url
    )
    other.tag("v1.0.0")
    revisions = {"branch": "main", "range": "1.*", "tag": "v1.0.0", "commit": other.sha()}
    files = {}
    for name, revision in revisions.items():
        files[f"argocd/{name}.yaml"] = application(name, "base", url=url, source={"targetRevision": revision})
        if name != "range":
            files[f"argocd/base-{name}.yaml"] = application(f"base-{name}", name)
            files[f"{name}/kustomization.yaml"] = f"resources:\n  - {url}//base?ref={revision}\n"
    result = check(make_repo(tmp_path / "repo", files), "--repo-map", f"{url}={other}")
    assert found(result) == [("unpinned-input", name) for name in ("base-branch", "branch", "range")]
    assert found(result, "file", "line")[0] == ("branch/kustomization.yaml", 2)


def test_version_ranges_are_unpinned_unless_locked_and_hydrated(check, undry, tmp_path):
    url = "https://charts.example.com"
    publish(tmp_path / "charts", "db-1.0.0")
    undry.env["UNDRY_REPO_MAP"] = f"{url}={tmp_path}/charts"
    files = {"argocd/dry.yaml": application("dry", "apps/wet")} | hydrated("wet", None, "wet")
    files |= chart_files("wet", folder="apps/wet", dependencies=[{"name": "db", "version": "1.x", "repository": url}])
    for name, version in ("exact", "1.0.0"), ("range", "^1.0"):
        files[f"argocd/{name}.yaml"] = application(name, "", url=url, source={"chart": "db", "targetRevision": version})
    repo = make_repo(tmp_path / "repo", files)
    assert found(check(repo), "rule", "app", "file") == [
        ("unpinned-input", "dry", "apps/wet/Chart.yaml"),
        ("unpinned-input", "range", "argocd/range.yaml"),
        ("unpinned-input", "wet", "apps/wet/Chart.yaml"),
    ]
    undry("lock", "--offline", cwd=repo).ok()
    result = check(repo)
    assert found(result) == [("unpinned-input", "dry"), ("unpinned-input", "range")]
    assert "does not read undry.lock" in result.json()["findings"][0]["hint"]


def test_mistakes_in_applications_point_at_their_file_or_template(check, tmp_path):
    application_set = f"""\
        apiVersion: argoproj.io/v1alpha1
        kind: ApplicationSet
        metadata: {{name: all, namespace: argocd}}
        spec:
          generators: [{{list: {{elements: [{{name: made}}]}}}}]
          template:
            metadata: {{name: '{{{{name}}}}'}}
            spec:
              source: {{repoURL: '{URL}', path: apps/shop}}
              destination: {{name: in-cluster, namespace: made}}
              project: gone
    """
    result = check(make_repo(tmp_path, app("shop", ANY, sycnPolicy={}) | {"set.yaml": application_set}))
    assert found(result) == [("unknown-project", "made"), ("unknown-field", "shop")]
    assert found(result, "file", "line")[0] == ("set.yaml", 11)
    assert "sycnPolicy" not in result.stderr
