"""The causes that a preview leads with, from real charts."""

import pytest

from tests.support.documents import application
from tests.support.repos import make_repo

TEMPLATES = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: shop}
data: {replicas: "{{ .Values.replicas }}", level: "{{ .Values.log.level }}", version: "{{ .Chart.Version }}"}
---
apiVersion: v1
kind: Secret
metadata: {name: shop}
stringData: {login: "{{ .Values.db | toJson | sha256sum }}"}
"""


def chart(version="1.0.0", **values):
    return {
        "shop/Chart.yaml": {"apiVersion": "v2", "name": "shop", "version": version},
        "shop/values.yaml": {"replicas": 1, "log": {"level": "info"}} | values,
        "shop/templates/all.yaml": TEMPLATES,
    }


def app(**helm):
    return {"shop.yaml": application("shop", "shop", source={"helm": {"valueFiles": ["/prod.yaml"], **helm}})}


@pytest.fixture
def causes(undry, tmp_path):
    def preview(before, after):
        repo = make_repo(tmp_path, chart() | app() | {"prod.yaml": {"replicas": 2}} | before)
        repo.write(after)
        preview.json = undry("diff", "-o", "json", cwd=repo).stdout
        text = undry("diff", "--report", "-", stdin=preview.json).stdout
        assert text.startswith("Causes\n")
        return [" ".join(line.split()) for line in text.split("\n\n")[0].splitlines()[1:]]

    return preview


def test_chart_and_the_value_that_wins(causes):
    after = chart("1.1.0", replicas=9, log={"level": "debug"}) | {"prod.yaml": {"replicas": 3}}
    assert causes({}, after) == [
        "CHART shop 1.0.0 → 1.1.0",
        "VALUE log.level: info → debug (shop/values.yaml)",
        "VALUE replicas: 2 → 3 (prod.yaml)",
    ]


@pytest.mark.parametrize(
    "helm",
    [
        {"values": "log: {level: warn}"},
        {"valuesObject": {"log": {"level": "warn"}}},
        {"parameters": [{"name": "log.level", "value": "warn"}]},
    ],
)
def test_value_in_the_application(causes, helm):
    assert causes({}, app(**helm)) == ["VALUE log.level: info → warn"]


def test_value_that_the_diff_does_not_print_is_only_named(causes):
    before, after = ({"prod.yaml": {"db": {"phrase": word, "users": [{"key": word}]}}} for word in ("horse", "staple"))
    assert causes(before, after) == ["VALUE db.phrase changes (prod.yaml)", "VALUE db.users[0].key changes (prod.yaml)"]
    assert "horse" not in causes.json
    assert "staple" not in causes.json


def test_release_with_many_new_defaults_is_told_by_its_version(causes):
    assert causes({}, chart("2.0.0", **{f"feature{number}": True for number in range(9)})) == [
        "CHART shop 1.0.0 → 2.0.0"
    ]


def test_dependency_of_an_umbrella_chart(causes):
    def umbrella(version):
        needs = [{"name": "shop", "version": version}]
        files = {f"shop/charts/{path}": content for path, content in chart(version).items()}
        return files | {
            "shop/Chart.yaml": {"apiVersion": "v2", "name": "all", "version": "0.1.0", "dependencies": needs}
        }

    assert causes(umbrella("1.0.0"), umbrella("1.2.0")) == ["CHART shop 1.0.0 → 1.2.0"]


def test_report_says_where_the_app_deploys(undry, tmp_path):
    shop = app()["shop.yaml"]
    shop["metadata"]["labels"] = {"env": "prod"}
    repo = make_repo(tmp_path, chart() | {"shop.yaml": shop, "prod.yaml": {"replicas": 2}})
    repo.write({"prod.yaml": {"replicas": 3}})
    [found] = undry("diff", "-o", "json", cwd=repo).json()["apps"]
    assert (found["labels"], found["project"]) == ({"env": "prod"}, "default")
    assert found["destination"] == {"cluster": "in-cluster", "namespace": "shop"}


def test_revision_of_a_source(undry, tmp_path):
    repo = make_repo(tmp_path, chart() | {"prod.yaml": {}})
    repo.tag("first")
    repo.commit(chart(replicas=4))
    repo.tag("second")
    repo.commit({"shop.yaml": application("shop", "shop", source={"targetRevision": "first"})})
    repo.write({"shop.yaml": application("shop", "shop", source={"targetRevision": "second"})})
    assert "SOURCE  shop first → second" in undry("diff", cwd=repo).stdout


def test_value_that_an_override_no_longer_hides(causes):
    assert causes({}, {"prod.yaml": "{}"}) == ["VALUE replicas: 2 → 1 (prod.yaml)"]
