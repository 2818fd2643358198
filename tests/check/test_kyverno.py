"""The real kyverno, which passes everything when it cannot read a policy."""

import pytest

from tests.check.fleets import DEPLOYMENT, app, found
from tests.support.documents import config_map
from tests.support.programs import bin_folder, program
from tests.support.repos import make_repo

pytestmark = pytest.mark.slow

TAGS = """
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: tags}
spec:
  rules:
    - name: pinned
      match: {any: [{resources: {kinds: [Deployment]}}]}
      validate:
        failureAction: Enforce
        message: no latest
        pattern: {spec: {template: {spec: {containers: [{image: "!*:latest"}]}}}}
"""
LABELS = """
apiVersion: policies.kyverno.io/v1alpha1
kind: ValidatingPolicy
metadata: {name: labels}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations: [{expression: has(object.metadata.labels), message: needs labels}]
"""
OTHER = TAGS.replace("name: tags", "name: other")


@pytest.fixture
def judge(check, undry, tmp_path):
    undry.env["PATH"] = f"{bin_folder(program('kyverno', 'kyverno-cli=1.17.1'))}:{undry.env['PATH']}"
    return lambda files: check(make_repo(tmp_path, files), "--kyverno", "policies")


def test_findings_reach_their_apps_even_with_one_name_on_two_clusters(judge):
    files = {"policies/tags.yaml": f"# A licence\n---{TAGS}---\n", "policies/cel/labels.yml": LABELS}
    files |= {"policies/kustomization.yaml": "resources: [tags.yaml]", "policies/.tests/a.yaml": config_map("a")}
    for name, manifest in ("eu", DEPLOYMENT), ("us", DEPLOYMENT.replace("web:1", "web:latest")):
        files |= app(name, manifest, destination={"server": f"https://{name}.example.com", "namespace": "shop"})
    result = judge(files | app("maps", config_map("a")) | {"policies/README.md": "Our policies"})
    assert result.json()["errors"] == []
    assert found(result, "app", "resource") == [("maps", "ConfigMap maps/a"), ("us", "Deployment shop/web")]
    assert found(result, "message")[1][0].startswith("tags/pinned: validation error: no latest")


@pytest.mark.parametrize(
    ("other", "words"),
    [
        pytest.param(OTHER.replace("pattern", "patern"), "policies/other.yaml", id="misspelt-field"),
        pytest.param(OTHER.replace("ClusterPolicy", "ClusterPolcy"), "ClusterPolcy", id="misspelt-kind"),
        pytest.param(OTHER.replace("no latest", "no: latest: ["), "yaml", id="broken-yaml"),
        pytest.param(OTHER.replace('"!*:latest"', '"{{ unknown }}"'), "unknown", id="undefined-variable"),
        pytest.param(config_map("a"), "policies/other.yaml", id="no-policy"),
    ],
)
def test_one_policy_that_does_not_load_fails_the_check(judge, other, words):
    result = judge(app("shop", DEPLOYMENT) | {"policies/tags.yaml": TAGS, "policies/other.yaml": other})
    [error] = result.json()["errors"]
    assert result.code == 2 and words in error["message"] and "\x1b" not in error["message"]


@pytest.mark.parametrize(
    ("files", "words"),
    [({"policies/README.md": "Soon"}, "policies holds no policy"), ({"policies/a.yaml": "# To do\n"}, "no rule")],
)
def test_no_policy_at_all_fails_the_check(judge, files, words):
    result = judge(app("shop", DEPLOYMENT) | files)
    assert result.code == 2 and words in result.json()["errors"][0]["message"]
