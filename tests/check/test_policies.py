"""The user's own tools: real conftest, a real API server, and stand-ins that print documented formats."""

import base64
import json

import pytest

from tests.check import corpus
from tests.check.fleets import DEPLOYMENT, MARKED, app, found, thing
from tests.support.documents import IN_CLUSTER, config_map
from tests.support.labs import unique
from tests.support.programs import bin_folder, program
from tests.support.repos import make_repo
from tools.lab.base import wait
from undry.sources import kube

REGO = """
package images

deny contains msg if {
    some container in input.spec.template.spec.containers
    endswith(container.image, ":latest")
    msg := sprintf("%s in %s uses latest", [container.name, input.metadata.namespace])
}

warn contains msg if {
    input.kind == "Secret"
    msg := sprintf("%v %v", [input.stringData, opa.runtime().env])
}
"""
LATEST = DEPLOYMENT.replace("web:1", "web:latest")
SECRET = thing("v1", "Secret", "login", stringData={"password": MARKED, "pin": "4711"})


@pytest.fixture
def with_conftest(undry):
    undry.env["PATH"] = f"{bin_folder(program('conftest', 'conftest=0.68.0'))}:{undry.env['PATH']}"


def test_conftest(check, with_conftest, tmp_path):
    repo = make_repo(
        tmp_path, app("good", DEPLOYMENT) | app("bad", LATEST) | app("vault", SECRET) | {"policy/a.rego": REGO}
    )
    result = check(repo, "--conftest", "policy", env={"CI_TOKEN": "callers-token"})
    assert found(result, "rule", "severity", "resource", "file") == [
        ("conftest", "error", "Deployment bad/web", "apps/bad/all.yaml"),
        ("conftest", "warning", "Secret vault/login", "apps/vault/all.yaml"),
    ]
    assert found(result, "message")[0] == ("images: web in bad uses latest",)
    assert "password" in result.stdout
    assert not any(value in result.stdout for value in (MARKED, '"4711', "callers-token"))


def test_policies_that_the_repository_names_need_the_callers_consent(check, with_conftest, tmp_path):
    repo = make_repo(
        tmp_path, app("bad", LATEST) | {"policy/a.rego": REGO, "undry.yaml": "check: {conftest: [policy]}"}
    )
    refused = check(repo)
    assert (refused.code, refused.json()["findings"]) == (2, [])
    assert found(check(repo, "--allow-exec")) == [("conftest", "bad")]


def test_a_broken_policy_is_an_error(check, with_conftest, tmp_path):
    result = check(
        make_repo(tmp_path, app("a", DEPLOYMENT) | {"policy/a.rego": "package a\ndeny {{"}), "--conftest", "policy"
    )
    assert result.code == 2
    assert " policy/a.rego:2" in result.json()["errors"][0]["message"]


def test_a_change_is_judged_by_the_policies_of_its_base(check, with_conftest, tmp_path):
    repo = make_repo(tmp_path, app("shop", DEPLOYMENT) | {"policy/a.rego": REGO})
    repo.write({"apps/shop/all.yaml": LATEST, "policy/a.rego": REGO.replace(":latest", ":never")})
    assert found(check(repo, "--conftest", "policy")) == []
    assert found(check(repo, "--conftest", "policy", "--changed")) == [("conftest", "shop")]


def test_a_policy_with_no_rule_that_conftest_runs_is_an_error(check, with_conftest, tmp_path):
    files = {"policy/a.rego": REGO.replace("deny", "denied").replace("warn", "warning")}
    result = check(make_repo(tmp_path, app("bad", LATEST) | files), "--conftest", "policy")
    assert result.code == 2 and "no rule" in result.json()["errors"][0]["message"]


def test_a_scanner_that_prints_the_older_policy_reports(check, tmp_path):
    """As https://kyverno.io/docs/policy-reports/ describes those of kyverno before 1.15."""
    subject = {"apiVersion": "apps/v1", "kind": "Deployment", "namespace": "bad", "name": "web"}
    result = {"policy": "tags", "rule": "pinned", "result": "fail", "message": "no", "resources": [subject]}
    report = {"apiVersion": "wgpolicyk8s.io/v1alpha2", "kind": "ClusterPolicyReport", "results": [result]}
    repo = make_repo(tmp_path, app("bad", LATEST) | {"report.txt": "Applying 1 policy rule(s)\n" + json.dumps(report)})
    assert found(check(repo, "--scanner", "sh -c 'cat report.txt'"), "app", "message") == [("bad", "tags/pinned: no")]


def test_a_scanner_that_prints_sarif(check, with_conftest, tmp_path):
    repo = make_repo(tmp_path, app("good", DEPLOYMENT) | app("bad", LATEST) | {"policy/a.rego": REGO})
    result = check(repo, "--scanner", "conftest test --all-namespaces -o sarif {}")
    assert found(result, "rule", "severity", "resource") == [("scanner", "error", "Deployment bad/web")]


def test_a_scanner_that_prints_lines(check, tmp_path):
    repo = make_repo(tmp_path, app("good", DEPLOYMENT) | app("bad", LATEST))
    result = check(repo, "--scanner", """sh -c '! grep -rn :latest "$0"'""")
    assert found(result, "resource", "message") == [("Deployment bad/web", "sh: - image: web:latest")]


@pytest.mark.parametrize("command", ["sh -c 'echo out of order; exit 1'", "no-such-scanner"])
def test_a_scanner_that_fails_is_never_a_pass(check, tmp_path, command):
    result = check(make_repo(tmp_path, app("a", DEPLOYMENT)), "--scanner", command)
    assert (result.code, len(result.json()["errors"])) == (2, 1)


@pytest.fixture
def guarded_namespace(lab):
    """A namespace where an admission policy refuses ConfigMaps named `forbidden`."""
    name, api = unique("guarded"), "admissionregistration.k8s.io/v1"
    lab.ensure("Namespace", name)
    rules = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]}]
    selector = {"matchLabels": {"kubernetes.io/metadata.name": name}}
    spec = {
        "matchConstraints": {"resourceRules": rules, "namespaceSelector": selector},
        "validations": [
            {"expression": "object.metadata.name != 'forbidden'", "message": "not that name", "reason": "Forbidden"}
        ],
    }
    policy = thing(api, "ValidatingAdmissionPolicy", name, spec=spec)
    binding = thing(
        api, "ValidatingAdmissionPolicyBinding", name, spec={"policyName": name, "validationActions": ["Deny"]}
    )
    with kube.KubeClient(kube.from_kubeconfig(path=lab.kubeconfig)) as client:

        def is_enforced():
            try:
                return not client.dry_run(thing("v1", "ConfigMap", "forbidden", name))
            except kube.ForbiddenError:
                return True

        client.apply(policy)
        client.apply(binding)
        wait("the policy", is_enforced)
        yield name
        for obj in binding, policy:
            client.request("DELETE", client.resource_of(obj).path(name=name))


def test_server_dry_run(check, lab, guarded_namespace, tmp_path):
    here = {"destination": {"server": IN_CLUSTER, "namespace": guarded_namespace}}
    mismatched = DEPLOYMENT.replace("matchLabels: {app: web}", "matchLabels: {app: other}")
    crd = json.loads(json.dumps(corpus.CRD).replace(corpus.GROUP, "later.example.com"))
    widget = corpus.base("Widget") | {"apiVersion": "later.example.com/v1"}
    secret = thing("v1", "Secret", "login", stringData={"pin": 47110815, "password": [MARKED]})
    files = app("here", [config_map("fine"), config_map("forbidden"), crd, widget, secret], **here)
    files |= app("selector", mismatched, **here) | app(absent := unique("absent"), DEPLOYMENT)
    files |= app(unique("new"), DEPLOYMENT, syncPolicy={"syncOptions": ["CreateNamespace=true"]})
    result = check(make_repo(tmp_path, files), "--server-dry-run", env={"KUBECONFIG": lab.kubeconfig})
    refusals = {
        resource: message
        for rule, resource, message in found(result, "rule", "resource", "message")
        if rule == "server-dry-run"
    }
    expected = {
        f"Deployment {absent}/web": "not found",
        f"ConfigMap {guarded_namespace}/forbidden": "not that name",
        f"Secret {guarded_namespace}/login": "expected string",
        f"Deployment {guarded_namespace}/web": "does not match template",
    }
    assert refusals.keys() == expected.keys()
    assert all(words in refusals[resource] for resource, words in expected.items())
    assert len(result.json()["notes"]) == 2
    assert not any(value in result.stdout + result.stderr for value in (MARKED, "47110815"))
    assert lab.get("ConfigMap", "fine", guarded_namespace) == {}


def test_a_dry_run_connects_by_the_callers_cluster_secret_but_never_the_repositorys(check, lab, tmp_path):
    admin = kube.from_kubeconfig(path=lab.kubeconfig)
    tls = {"caData": base64.b64encode((lab.run / "ca.pem").read_bytes()).decode()}
    config = json.dumps({"bearerToken": admin.user["token"], "tlsClientConfig": tls})
    secret = thing(
        "v1", "Secret", "prod", "argocd", stringData={"name": "prod", "server": admin.server, "config": config}
    )
    secret["metadata"]["labels"] = {"argocd.argoproj.io/secret-type": "cluster"}
    files = app("shop", config_map("a"), destination={"name": "prod", "namespace": unique()})
    repo = make_repo(tmp_path, files | {"cluster.yaml": secret})
    assert "no kubeconfig" in check(repo, "--server-dry-run").json()["errors"][0]["message"]
    assert found(check(repo, "--server-dry-run", "--clusters", "cluster.yaml")) == [("server-dry-run", "shop")]
