import pytest

from tests.diff.manifests import deployment, resource
from undry.diff.compare import compare_app
from undry.diff.masking.masker import DiffMasker, Side

RBAC = "rbac.authorization.k8s.io/v1"
PRUNES = {"syncPolicy": {"automated": {"prune": True}}}
FINALIZED = {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}


def application(metadata=None, **spec):
    return resource("Application", "shop", "argoproj.io/v1alpha1", metadata, spec=spec)


def risks(before, after, **spec):
    return compare_app("shop", Side(application(**spec), before), Side(application(**spec), after), DiffMasker()).risks


@pytest.mark.parametrize(
    ("spec", "annotations", "severity", "words"),
    [
        (PRUNES, {}, "high", "will be pruned automatically"),
        ({}, {}, "medium", "will not be pruned automatically"),
        ({"syncPolicy": {"automated": {}}}, {}, "medium", "will not be pruned automatically"),
        ({"syncPolicy": {"automated": {"prune": True, "enabled": False}}}, {}, "medium", "will not be pruned auto"),
        (PRUNES, {"argocd.argoproj.io/sync-options": "Validate=false, Prune=false"}, "medium", "(Prune=false)"),
        (PRUNES, {"argocd.argoproj.io/sync-options": "Prune=confirm"}, "medium", "once someone confirms"),
        ({"syncPolicy": {"automated": {"prune": True}, "syncOptions": ["Prune=false"]}}, {}, "medium", "(Prune=false)"),
        (PRUNES, {"helm.sh/hook": "pre-install"}, "medium", "a hook"),
        # Argo CD honours Helm's `keep` when the app is deleted, but not when it prunes.
        (PRUNES, {"helm.sh/resource-policy": "keep"}, "high", "will be pruned automatically"),
    ],
)
def test_removed_resource_says_whether_it_is_pruned(spec, annotations, severity, words):
    stays = resource("ConfigMap")
    (risk,) = risks([resource("Service", metadata={"annotations": annotations}), stays], [stays], **spec)
    assert (risk.rule, risk.severity, risk.resource) == ("resource-removed", severity, "Service web")
    assert words in risk.message


@pytest.mark.parametrize(
    ("kind", "api"),
    [("Namespace", "v1"), ("PersistentVolumeClaim", "v1"), ("CustomResourceDefinition", "apiextensions.k8s.io/v1")],
)
def test_deleting_what_holds_data_is_high(kind, api):
    assert [(risk.rule, risk.severity) for risk in risks([resource(kind, api=api)], [])] == [("data-loss", "high")]


@pytest.mark.parametrize(("metadata", "words"), [(FINALIZED, "deletes its resources"), ({}, "stay in the cluster")])
def test_removed_app_says_what_happens_to_its_resources(metadata, words):
    kept = resource("PersistentVolumeClaim", "kept", metadata={"annotations": {"helm.sh/resource-policy": "keep"}})
    old = Side(application(metadata), [resource("PersistentVolumeClaim", "data"), kept])
    removal, volume = compare_app("shop", old, None, DiffMasker()).risks
    assert words in removal.message
    assert (volume.resource, volume.severity) == ("PersistentVolumeClaim data", "high" if metadata else "medium")


def test_spelling_out_the_destination_namespace_removes_nothing():
    after = resource("Service", metadata={"namespace": "shop"})
    assert risks([resource("Service")], [after], destination={"namespace": "shop"}) == []


@pytest.mark.parametrize(
    ("before", "after", "field"),
    [
        (deployment(selector={"a": "1"}), deployment(selector={"a": "2"}), "spec.selector"),
        (deployment(replicas=1), deployment(replicas=2), None),
        (resource("ConfigMap", immutable=True, data={"a": "1"}), resource("ConfigMap", immutable=True), "data"),
        (resource("Secret"), resource("Secret", type="Opaque"), None),
        (resource("Secret"), resource("Secret", type="kubernetes.io/tls"), "type"),
    ],
)
def test_immutable_field(before, after, field):
    assert [risk.message.split()[0] for risk in risks([before], [after])] == ([field] if field else [])


def role(verbs="get", resources="pods", **more):
    rule = {"apiGroups": [""], "resources": resources.split(), "verbs": verbs.split(), **more}
    return resource("Role", api=RBAC, rules=[rule])


def binding(role, *users):
    subjects = [{"kind": "User", "name": user} for user in users]
    return resource("RoleBinding", api=RBAC, roleRef={"kind": "ClusterRole", "name": role}, subjects=subjects)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (role(), role("get delete"), [("medium", "now allows delete on pods")]),
        (role(), role(resources="pods secrets"), [("high", "now allows get on secrets")]),
        (role(resourceNames=["a"]), role(), [("medium", "now allows get on pods")]),
        (role(), role(resourceNames=["a"]), []),
        (role("*", "*"), role("get list", "pods/log"), []),
        (role("get list"), role("list get"), []),
        (binding("view", "a"), binding("view", "a", "b"), [("medium", "now grants ClusterRole view to User b")]),
        (binding("view", "a", "b"), binding("view", "a"), []),
        (None, binding("cluster-admin", "a"), [("high", "now grants ClusterRole cluster-admin to User a")]),
        (role(), resource("Role", api=RBAC, rules="nonsense"), []),
    ],
)
def test_only_wider_rbac_is_a_risk(before, after, expected):
    assert [(risk.severity, risk.message) for risk in risks([before] if before else [], [after])] == expected


@pytest.mark.parametrize(
    ("after", "rule", "words"),
    [
        (application(destination={"namespace": "b"}), "destination-changed", "namespace (unset) → b"),
        (application(project="admin"), "project-changed", "default → admin"),
        (application(**PRUNES), "sync-policy-changed", '{"prune": true}'),
        (application(FINALIZED), "sync-policy-changed", "now deletes its resources"),
    ],
)
def test_edited_application(after, rule, words):
    (risk,) = compare_app("shop", Side(application(), []), Side(after, []), DiffMasker()).risks
    assert risk.rule == rule
    assert words in risk.message
