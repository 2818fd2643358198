"""AppProject rules. For sources and destinations, every verdict is compared with real Argo CD's."""

import pytest

from tests.support.documents import IN_CLUSTER, application
from tests.support.labs import unique
from tools.lab import LabError
from undry.model.objects import Resource
from undry.model.problems import InputError, Origin
from undry.model.resources.cluster import Cluster
from undry.model.resources.project import parse_project, without_additions
from undry.sources.backtracking import backtracking_search

LOCAL = Cluster(name="in-cluster", server=IN_CLUSTER)
URLS = [
    "https://git.example.com/team/shop.git",
    "https://git.example.com/Team/SHOP",
    "https://git.example.com/team/shop/",
    "https://git.example.com/team/deep/shop",
    "https://git.example.com/other/shop",
    "https://git.example.com:8443/team/shop",
    "git@git.example.com:team/shop.git",
    "ssh://git@git.example.com/team/shop",
    "oci://git.example.com/team/shop",
    "git.example.com/team/shop",
]
SOURCE_LISTS = [
    [],
    ["*"],
    ["**"],
    ["https://git.example.com/team/shop"],
    ["https://git.example.com/team/*"],
    ["https://git.example.com/team/**"],
    ["https://*.example.com/*/shop.git"],
    ["https://git.example.com:*/team/*"],
    ["https://git.example.com/{team,other}/shop"],
    ["https://git.example.com/[st]eam/sh?p"],
    ["*://git.example.com/team/*"],
    ["git@git.example.com:team/*"],
    ["ssh://git@git.example.com/**", "git.example.com/*/*"],
    ["!https://git.example.com/team/*"],
    ["*", "!https://git.example.com/team/**"],
    ["https://git.example.com/team/shop", "!https://git.example.com/other/*"],
]
DESTINATION_LISTS = [
    [],
    [{"server": "*", "namespace": "*"}],
    [{"server": "*"}],
    [{"namespace": "*"}],
    [{"name": "in-*", "namespace": "team-*"}],
    [{"name": "other", "namespace": "*"}],
    [{"server": "https://*", "namespace": "{team-a,kube-system}"}],
    [{"server": IN_CLUSTER + "/", "namespace": "*"}],
    [{"server": "*", "namespace": "!kube-system"}],
    [{"server": "*", "namespace": "*"}, {"server": "*", "namespace": "!kube-*"}],
    [{"server": "*", "namespace": "*"}, {"name": "*", "namespace": "!kube-*"}],
    [{"server": "*", "namespace": "*"}, {"name": "!in-cluster", "namespace": "team-a"}],
    [{"server": "*", "namespace": "*"}, {"server": f"!{IN_CLUSTER}", "namespace": "team-a"}],
    [{"server": "!https://other.example.com", "namespace": "team-*"}],
    [{"server": "*", "namespace": "team-["}],
]


def project(name="p", annotation=None, **spec):
    metadata = {"name": name, "namespace": "argocd"} | (
        {"annotations": {"undry.dev/spec": annotation}} if annotation else {}
    )
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": metadata, "spec": spec}


@pytest.fixture
def install(lab):
    names = []

    def create(**spec):
        names.append(unique("rules"))
        document = project(names[-1], **spec)
        lab.kube("POST", "apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects", document)
        return parse_project(document)

    yield create
    for name in names:
        lab.delete("AppProject", name)


def complaints(lab, project_name, url, namespace):
    """Each project here denies either all sources or all destinations, so nothing is ever created or fetched."""
    destination = {"server": IN_CLUSTER, "namespace": namespace}
    app = application(unique(), "x", url=url, project=project_name, destination=destination)
    for _ in range(500):  # Argo CD may not have seen the project yet.
        with pytest.raises(LabError) as refusal:
            lab.api("v1/applications?validate=false", app)
        if "is invalid" in str(refusal.value):
            return str(refusal.value)
    raise refusal.value


@pytest.mark.parametrize("repos", SOURCE_LISTS, ids=str)
def test_sources_agree_with_argo_cd(lab, install, repos):
    ours = install(sourceRepos=repos)
    theirs = {url: "application repo" not in complaints(lab, ours.name, url, "a") for url in URLS}
    assert {url: ours.permits_source(url) for url in URLS} == theirs


@pytest.mark.parametrize("scoped_only", [False, True])
@pytest.mark.parametrize("destinations", DESTINATION_LISTS, ids=str)
def test_destinations_agree_with_argo_cd(lab, install, destinations, scoped_only):
    ours = install(destinations=destinations, permitOnlyProjectScopedClusters=scoped_only)
    namespaces = ["team-a"] if scoped_only else ["team-a", "team-b", "kube-system", ""]
    theirs = {name: "allowed destinations" not in complaints(lab, ours.name, URLS[0], name) for name in namespaces}
    assert {name: ours.permits_destination(LOCAL, name) for name in namespaces} == theirs


@pytest.mark.parametrize(
    ("patterns", "namespace", "expected"),
    [
        ([], "argocd", True),
        ([], "team-a", False),
        (["team-*"], "team-a", True),
        (["/^team-[0-9]+$/"], "team-a", False),
        (["/^((?!secret).)*$/"], "team-a", True),
        (["/^((?!secret).)*$/"], "top-secret", False),
        (["/(/"], "team-a", False),
        (["/(?!x)a{99999999999}/"], "team-a", False),
    ],
)
def test_source_namespaces(patterns, namespace, expected):
    parsed = parse_project(project(sourceNamespaces=patterns))
    assert parsed.permits_app_namespace(namespace, "argocd", backtracking_search) is expected


def test_source_namespaces_agree_with_argo_cd(lab, install):
    patterns = ["team-*", "/^((?!secret).)*-ns$/"]
    ours, theirs = install(sourceNamespaces=patterns), {}
    complaints(lab, ours.name, URLS[0], "a")
    for namespace in ("argocd", "team-a", "other", "open-ns", "secret-ns"):
        app = application(unique(), "x", project=ours.name)
        app["metadata"]["namespace"] = namespace
        with pytest.raises(LabError) as refusal:
            lab.api("v1/applications?validate=false", app)
        # Only an app that may use the project gets as far as having its source refused.
        theirs[namespace] = "application repo" in str(refusal.value)
    assert {it: ours.permits_app_namespace(it, "argocd", backtracking_search) for it in theirs} == theirs


def test_scoped_secrets_and_global_projects_add_permissions():
    def secret(role, **fields):
        metadata = {"labels": {"argocd.argoproj.io/secret-type": role}}
        return Resource({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": fields}, Origin("s"))

    scoped = parse_project(project()).with_scoped(
        [
            secret("repository", url=URLS[0], project="p"),
            secret("repository", url=URLS[4], project="another"),
            secret("cluster", server=IN_CLUSTER, project="p", namespaces="a, b"),
        ]
    )
    assert [scoped.permits_source(url) for url in (URLS[0], URLS[4])] == [True, False]
    assert [scoped.permits_destination(LOCAL, name) for name in "abc"] == [True, True, False]
    heir = scoped.with_global(parse_project(project(namespaceResourceBlacklist=[{"group": "", "kind": "Secret"}])))
    assert [heir.permits_kind("", kind, "a", namespaced=True) for kind in ("Secret", "Pod")] == [False, True]


def test_reads_are_denied_unless_listed():
    allowed = [{"group": "", "kind": "ConfigMap", "namespace": "kube-public", "name": "cluster-*"}]
    document = project(namespaceReadOnlyAllowlist=allowed, clusterReadOnlyAllowlist=[{"kind": "Namespace"}])
    ours = parse_project(document)
    assert ours.permits_read("", "ConfigMap", "kube-public", "cluster-info")
    assert ours.permits_read("", "Namespace", "", "any")
    assert not ours.permits_read("", "ConfigMap", "default", "cluster-info")
    assert not ours.permits_read("", "ConfigMap", "kube-public", "other")
    assert not ours.permits_read("", "ConfigMap", "", "cluster-info")
    assert not ours.permits_read("", "Secret", "kube-public", "cluster-info")
    assert without_additions(document)["spec"] == {}


def test_the_annotation_is_merged_over_the_spec():
    ours = parse_project(
        project(annotation="valuesNamespaces: [platform]\nallowLiveParameters: true", valuesNamespaces=["old"])
    )
    assert ours.spec.allow_live_parameters
    assert [ours.permits_values_namespace(name, "own") for name in ("own", "platform", "old")] == [True, True, False]


@pytest.mark.parametrize(
    ("annotation", "complaint"),
    [
        ("sourceRepos: ['*']", "only undry's fields"),
        ("[a]", "must hold a map"),
        ("a: [", "undry.dev/spec"),
        ("namespaceReadOnlyAllowlist: [{kind: Secret, nmae: one}]", "did you mean 'name'"),
        ("allowLiveParameters: 'true'", "expected bool"),
    ],
)
def test_a_bad_annotation_is_an_error(annotation, complaint):
    with pytest.raises(InputError, match=complaint):
        parse_project(project(annotation=annotation), Origin("p.yaml", 3))
