"""CEL rules. The differential test compares the common sorts with the API server; these are the edges."""

import sys

import pytest

from tests.check.fleets import app, found, thing
from tests.support.repos import make_repo
from undry.check.apiserver.cel import engine
from undry.check.apiserver.cel.engine import Verdict, evaluate

pytestmark = pytest.mark.skipif(sys.version_info >= (3, 15), reason="cel-expr-python has no wheel for this Python")


def crd(*rules):
    fields = {"size": {"type": "integer"}, "word": {"type": "string"}}
    spec = {"type": "object", "properties": fields, "x-kubernetes-validations": list(rules)}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": schema}
    about = {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Box", "plural": "boxes"}}
    kind = "apiextensions.k8s.io/v1", "CustomResourceDefinition"
    return thing(*kind, "boxes.example.com", spec=about | {"versions": [version]})


def box(**spec):
    return thing("example.com/v1", "Box", "box", spec=spec)


# From the examples in Kubernetes' reference of its CEL libraries.
@pytest.mark.parametrize(
    "rule",
    [
        "[1, 2, 2].isSorted() && ![2, 1].isSorted() && [1, 3].sum() == 4 && [1, 3].min() == 1 && [1, 3].max() == 3",
        "'abc 123'.find('[0-9]+') == '123' && '1, 2, 3'.findAll('[0-9]+', 2) == ['1', '2']",
        "url('https://example.com:80/').getHost() == 'example.com:80'",
        "url('https://[::1]:80/').getHostname() == '::1'",
        "url('https://example.com/').getPort() == '' && isURL('/path') && !isURL('../path') && !isURL('example.com')",
        "quantity('200M').compareTo(quantity('0.2G')) == 0 && quantity('1Ki') == quantity('1024') && !isQuantity('1K')",
        "isIP('::1') && !isIP('127.0.0.01') && !isIP('::ffff:1.2.3.4') && ip('127.0.0.1').isLoopback()",
        "cidr('192.168.0.1/24').masked() == cidr('192.168.0.0/24') && cidr('::1/128').prefixLength() == 128",
        "sets.equivalent([1, 1], [1]) && sets.intersects([1], [1, 2]) && !sets.contains([], [1])",
        "size('é') == 1 && 1 < 1.5",
    ],
)
def test_functions_of_kubernetes(rule):
    assert evaluate(rule) is Verdict.HOLDS
    assert evaluate(f"!({rule})") is Verdict.BROKEN


def test_a_broken_rule_is_reported_at_its_field_without_the_value(check, tmp_path):
    rules = (
        {"rule": "self.size < 5", "fieldPath": ".size", "message": "is too large"},
        {"rule": "self.word != 'hunter2' + ''", "messageExpression": "'not ' + self.word + '!'"},
    )
    result = check(make_repo(tmp_path, app("crds", crd(*rules)) | app("shop", box(size=7, word="hunter2"))))
    assert found(result, "rule", "message", "line") == [
        ("cel-rule", "spec: breaks the rule self.word != 'hunter2' + ''", 7),
        ("cel-rule", "spec.size: is too large", 8),
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "semver(self.word).major() == 1",
        "[1].all(index, item, item > 5)",
        "lists.range(200).all(a, lists.range(200).all(b, true))",
    ],
)
def test_a_rule_that_cannot_be_evaluated_is_counted(check, tmp_path, rule):
    repo = make_repo(tmp_path, app("shop", [crd({"rule": rule}, {"rule": "true"}), box(word="2.0.0")]))
    report = check(repo).ok().json()
    assert report["uncheckedRules"] == {"example.com/v1 Box": 1}
    assert "Could not evaluate 1 CEL rule" in check(repo, output="text").stdout


def test_without_the_library_nothing_passes(monkeypatch):
    monkeypatch.setattr(engine, "_environment", lambda: None)
    assert evaluate("'only here' != ''") is Verdict.UNKNOWN
    assert engine.syntax_error("only here (") == ""


def test_a_transition_rule_needs_a_change_and_yields_to_force(check, tmp_path):
    definition = app("crds", crd({"rule": "self.size >= oldSelf.size", "message": "cannot shrink"}))
    repo = make_repo(tmp_path, definition | app("shop", box(size=2)))
    repo.write(app("shop", box(size=1)))
    check(repo).ok()
    assert found(check(repo, "--changed"), "rule", "message") == [("cel-rule", "spec: cannot shrink")]
    forced = box(size=1)
    forced["metadata"]["annotations"] = {"argocd.argoproj.io/sync-options": "Force=true,Replace=true"}
    repo.write(app("shop", forced))
    check(repo, "--changed").ok()
