"""`undry compare`: two different apps, with their resources paired."""

import pytest

from tests.support.documents import application, config_map
from tests.support.repos import make_repo


@pytest.fixture
def compare(undry, tmp_path):
    def run(dev, prod, *args, **files):
        files |= {f"shop-{env}.yaml": application(f"shop-{env}", env) for env in ("dev", "prod")}
        repo = make_repo(tmp_path, files | {"dev/all.yaml": dev, "prod/all.yaml": prod})
        return undry("compare", "shop-dev", "shop-prod", *args, cwd=repo)

    return run


def placed(name, namespace, **data):
    return config_map(name, **data) | {"metadata": {"name": name, "namespace": namespace}}


def changes(result):
    return [(it["name"], it["change"]) for app in result.json()["apps"] for it in app["resources"]]


def test_names_and_namespaces_are_no_difference(compare):
    dev = [placed("dev-web", "shop-dev", a="1"), placed("dev-api", "shop-dev", a="2")]
    prod = [placed("prod-api", "shop-prod", a="2"), placed("prod-web", "shop-prod", a="1")]
    assert compare(dev, prod).code == 0


def test_each_resource_meets_its_counterpart(compare):
    dev = [config_map("web-dev", size="1"), config_map("web-2-dev", size="2"), config_map("debug", on="yes")]
    prod = [config_map("web-2-prod", size="2"), config_map("web-prod", size="9"), config_map("quota", cpu="4")]
    result = compare(dev, prod, "-o", "json")
    assert (result.code, changes(result)) == (1, [("web-prod", "modified"), ("debug", "removed"), ("quota", "added")])
    diff = result.json()["apps"][0]["resources"][0]["diff"]
    assert [line for line in diff.splitlines() if line[0] in "+-"] == ['-  size: "1"', '+  size: "9"']
    assert "ConfigMap web-dev" in diff


def test_a_prefix_that_the_apps_names_do_not_tell(compare):
    dev = [config_map("blue-web", a="1"), config_map("blue-worker", a="2")]
    prod = [config_map("emerald-worker", a="2"), config_map("emerald-web", a="1")]
    assert compare(dev, prod).code == 0


def test_resources_that_are_alone_of_their_kind_are_counterparts(compare):
    result = compare(config_map("small", a="1"), config_map("huge", a="2"), "-o", "json")
    assert changes(result) == [("huge", "modified")]


def test_noise_rules_apply(compare):
    config = {"undry.yaml": {"diff": {"ignore": [{"jsonPointers": ["/data/env"]}]}}}
    result = compare(config_map("web", env="dev"), config_map("web", env="prod"), **config)
    assert (result.code, "hid 1 changed field" in result.stdout) == (0, True)


def test_an_app_that_fails_is_never_taken_for_empty(compare):
    result = compare(config_map("web"), "apiVersion: v1\nkind: ConfigMap\nmetadata: {", "-o", "json")
    assert (result.code, result.json()["apps"]) == (2, [])
    assert "shop-prod" in result.json()["errors"][0]["message"]
