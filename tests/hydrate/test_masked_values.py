"""`--expect` and the values that a report does not show."""

import json
import re

import pytest

from tests.hydrate.test_review import review, squash
from tests.hydrate.world import content, hydrated_app, plain
from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.system.safety.carriers import CARRIERS, SECRET_TEMPLATE, chart, parent, secret
from tests.system.safety.test_secrets import vault_plugin
from tests.system.stored.test_stored import STORED

pytestmark = pytest.mark.slow


def password(value):
    return {"src/shop/secret.yaml": secret(value)}


def child_key(value):
    child = application("child", "src/child", source={"helm": {"valuesObject": {"apiKey": value}}})
    return {
        "src/shop/child.yaml": child,
        **{f"src/child/{k}": v for k, v in chart(json.dumps(config_map("a"))).items()},
    }


def refusal(world, *reports):
    [app] = world.push("--allow-secrets", "--expect", *reports, code=2)["branches"][0]["apps"]
    return app["error"]


@pytest.mark.parametrize("files", [password, child_key])
def test_a_masked_value_passes_only_as_it_was_reviewed(make_world, files):
    world = make_world(plain("shop") | files("first-value"))
    world.push("--allow-secrets")
    reports = []
    for name in ("second-value", "third-value"):
        reports.append(review(world, name, files(name)))
        squash(world, name)
    assert "-value" not in reports[0].read_text()
    world.merge(files("sneaked-value"))
    assert "a masked value" in refusal(world, *reports)
    world.merge(files("third-value"))
    assert "does not hold the output that the reports start from" in refusal(world, reports[1])
    world.push("--allow-secrets", "--expect", *reports)
    assert "third-value" in world.manifest("shop")


def test_a_report_without_a_seal_vouches_only_while_masked_values_stay(make_world, tmp_path):
    """Such are the reports of the first release, and those whose base commit is gone."""
    world = make_world(plain("shop") | password("first-value"))
    world.push("--allow-secrets")
    report = review(world, "pr", {"src/shop/more.yaml": config_map("more")} | password("second-value"))
    squash(world, "pr")
    saved = json.loads(report.read_text())
    report.write_text(json.dumps(saved | {"base": "1" * 40}))
    assert "seal cannot be opened" in refusal(world, report)
    del saved["apps"][0]["seal"]
    report.write_text(json.dumps(saved), encoding="utf-16")
    assert "a masked value" in refusal(world, report)
    world.merge(password("first-value"))
    world.push("--allow-secrets", "--expect", report)


def test_a_value_from_a_vault_gets_no_seal_and_passes_only_unchanged(make_world, tmp_path):
    world = make_world(CARRIERS["plugin"]("shop", ""))
    world.flags += vault_plugin(tmp_path)
    (tmp_path / "vault").write_text("summer24")
    world.push("--allow-secrets")
    report = review(world, "pr", CARRIERS["plugin"]("shop", "longer"))
    squash(world, "pr")
    assert not json.loads(report.read_text())["apps"][0]["seal"]
    (tmp_path / "vault").write_text("winter25")
    assert "a masked value" in (error := refusal(world, report)) and "25" not in error
    (tmp_path / "vault").write_text("summer24")
    world.push("--allow-secrets", "--expect", report)


def test_no_hash_depends_on_the_secret_of_a_child_that_did_not_change(make_world, undry):
    world = make_world(plain("shop"))

    def hashes(value):
        child, files = parent("shop", value)
        assert files["src/shop-child/templates/a.yaml"] == SECRET_TEMPLATE
        world.merge(files | {"src/shop/child.yaml": child, "src/shop/more.yaml": config_map("more")})
        (world.work.path / "src/shop/more.yaml").unlink()
        return re.findall("[0-9a-f]{64}", world.run("diff", "-o", "json").stdout)

    assert hashes("summer") == hashes("winter") != []


def test_the_index_holds_no_hash_of_a_withheld_password(make_world):
    world = make_world(CARRIERS["parameter"]("shop", "summer24"))
    world.push()
    entry = world.json_file("undry.index", "env/shop")["paths"]["shop"]
    assert "key" not in entry and entry["drySha"].startswith(entry["dryKey"])
    assert "undry render --app shop" in world.server.read("env/shop", "shop/README.md")


def test_variables_neither_push_nor_prune(make_world):
    world, left_over = make_world(plain("shop") | plain("cart")), {"UNDRY_PUSH": "1", "UNDRY_PRUNE": "1"}
    refs = world.server.refs()
    assert "UNDRY_PUSH is ignored" in world.run("hydrate", env=left_over).ok().stderr
    assert world.server.refs() == refs
    world.push()
    world.merge({"apps/cart.yaml": None})
    world.push(env=left_over)
    assert world.manifest("cart")


def storefront(colour):
    return plain("shop") | password("first-value") | child_key("some-key") | content("shop", colour)


def test_a_report_of_the_first_release_vouches_for_an_app_with_secrets(make_world):
    """undry 0.1.0 wrote it for this change."""
    world = make_world(storefront("blue"))
    world.push("--allow-secrets")
    world.merge(storefront("green") | password("other-value"))
    assert "a masked value" in refusal(world, STORED / "storefront-report.json")
    world.merge(storefront("green"))
    world.push("--allow-secrets", "--expect", STORED / "storefront-report.json")
    assert "green" in world.manifest("shop")


def test_the_path_of_a_values_file_is_no_password(make_world):
    files = chart_files("shop", folder="src/shop") | {"values/eu-west-1.yaml": "colour: red"}
    world = make_world(files | {"apps.yaml": hydrated_app("shop", helm={"valueFiles": ["/values/eu-west-1.yaml"]})})
    world.push()
    assert world.json_file("undry.index", "env/dev")["paths"]["shop"]["key"]
    assert "helm template" in world.server.read("env/dev", "shop/README.md")
