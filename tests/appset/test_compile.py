"""Typed sets compiled to stock ones."""

import json

import pytest

from tests.appset.cases import by_name, stock_cases
from tests.appset.conftest import ORIGIN
from tests.appset.test_containment import UNTYPED, strings
from tests.appset.typed_cases import CASES, expression_set, info, untyped_set
from undry.compile.typed_sets import compile_set
from undry.golang.yaml.reader import load
from undry.golang.yaml.writer import dump
from undry.model.objects import Resource
from undry.model.problems import InputError

ARBITRARY = [{"name": f"app-{index}", "x": value} for index, value in enumerate(strings(seed=3)[:100])]
SETS = {name: document for name, (document, _) in CASES.items()} | {
    "arbitrary-strings": untyped_set(UNTYPED, [{"list": {"elements": ARBITRARY}}]),
    "no-applications": untyped_set("", [{"list": {"elements": []}}]),
    "clusters-and-projects": expression_set(
        {"project": '${{ index .metadata.labels "region" }}', "destination": {"name": "{{name}}"}},
        [{"clusters": {"selector": {"matchLabels": {"env": "prod"}}}}],
    ),
    "nothing-typed": expression_set(info("{{ .limit }}"), name="{{ .name }}", goTemplate=True),
}


@pytest.fixture
def compiled(fleet_context):
    return lambda document, finish=None: compile_set(Resource(document, ORIGIN), fleet_context, finish)


def documents(expansion):
    assert expansion.errors == []
    return [generated.document for generated in expansion.applications]


@pytest.mark.parametrize("name", SETS)
def test_undry_generates_the_same_applications(compiled, expanded, name):
    stock = load(dump(compiled(SETS[name])[0]))
    assert stock["metadata"] == {"name": "fleet", "namespace": "argocd"}
    assert "untypedTemplate" not in stock["spec"]
    assert documents(expanded(stock)) == documents(expanded(SETS[name]))


@pytest.mark.parametrize("name", SETS)
def test_argocd_generates_the_same_applications(compiled, expanded, lab, tmp_path, name):
    stock, _ = compiled(SETS[name])
    (tmp_path / "set.json").write_text(json.dumps(stock))
    # The API server checks it against the CRD, and gives back what it would store.
    flags = ("--dry-run=server", "--validate=strict", "-ojson")
    stored = json.loads(lab.kubectl("create", *flags, "-f", str(tmp_path / "set.json")))
    assert by_name(lab.generate(stock | {"spec": stored["spec"]})) == documents(expanded(SETS[name]))


def test_freezing_is_announced_and_the_controllers_settings_are_kept(compiled):
    strategy = {"type": "RollingSync"}
    children = [{"clusters": {}}, {"list": {"elements": [{"a": "b"}]}}]
    document = untyped_set("", [{"matrix": {"generators": children}}], name="{{ .nameNormalized }}", strategy=strategy)
    stock, (warning,) = compiled(document)
    assert "generators (clusters, list) are frozen" in warning.message
    assert stock["spec"]["strategy"] == strategy


def test_a_stock_set_is_left_alone_unless_its_applications_need_compiling(compiled, expanded):
    document = stock_cases()["list/flat"]
    assert compiled(document) == compiled(document, lambda application: application) == (document, [])
    stock, _ = compiled(document, lambda application: application | {"spec": application["spec"] | {"project": "p"}})
    assert [one["spec"]["project"] for one in documents(expanded(stock))] == ["p", "p"]


def test_a_set_that_loses_an_application_is_not_compiled(compiled):
    elements = [{"name": "a"}, {"name": "a"}, {"name": "b"}]
    with pytest.raises(InputError, match="duplicate name"):
        compiled(untyped_set("", [{"list": {"elements": elements}}]))
