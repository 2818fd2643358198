"""Switches, formats, --changed and shards."""

import base64
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.check import corpus
from tests.check.fleets import CHART, DEPLOYMENT, MARKED, TYPO, app, found, hydrated, project, thing
from tests.support.documents import application, config_map
from tests.support.repos import make_repo
from undry.check.formats import FORMATS
from undry.check.rules import RULES

BROKEN = {"argocd/broken.yaml": application("broken", "no/such/folder")}


def test_the_docs_have_an_entry_for_each_rule_with_its_severity():
    manual = (Path(__file__).parents[2] / "docs/check-rules.md").read_text()
    entries = dict(re.findall(r"^### (\S+)\n\n(\w+)", manual.partition("\n## Rules\n")[2], re.MULTILINE))
    assert entries == {name: rule.severity.title() if rule.on_by_default else "Off" for name, rule in RULES.items()}


def test_a_clean_fleet_passes_and_says_what_was_checked(check, tmp_path):
    result = check(make_repo(tmp_path, app("shop", DEPLOYMENT)), output="text").ok()
    assert result.stdout == "Checked 1 object in 1 app: no findings.\n"


def test_a_failed_app_does_not_stop_the_others(check, tmp_path):
    result = check(make_repo(tmp_path, BROKEN | app("shop", TYPO)))
    assert (result.code, found(result)) == (2, [("render-failed", "broken"), ("unknown-field", "shop")])


def test_switches(check, tmp_path):
    config = """
        check:
          rules: {unknown-field: warning, invalid-metadata: off}
          ignore:
            - {rule: unknown-field, app: "legacy-*"}
            - {rule: "*", kind: ConfigMap, name: old}
    """
    maps = [thing("v1", "ConfigMap", name, typo=1) for name in ("old", "New")]
    result = check(make_repo(tmp_path, {"undry.yaml": config} | app("legacy-a", TYPO) | app("shop", maps)))
    assert found(result, "rule", "severity", "resource") == [("unknown-field", "warning", "ConfigMap shop/New")]
    assert result.json()["ignored"] == {"unknown-field": 2}


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("{rules: {unknown-fields: off}}", "did you mean 'unknown-field'"),
        ("{rules: {schema: fatal}}", "undry.yaml:1"),
        ("{rules: {render-failed: off}}", "cannot be changed"),
        ("{ignore: [{rule: shema}]}", "did you mean 'schema'"),
        ("{ignore: [{rule: schema, app: '['}]}", "correct the pattern"),
        ("{scanner: [rm]}", "unknown key"),
        ("{schemas: [../outside]}", "outside the repository"),
    ],
)
def test_a_bad_section_is_an_error(check, tmp_path, section, complaint):
    result = check(make_repo(tmp_path, {"undry.yaml": f"check: {section}"} | app("shop", DEPLOYMENT)))
    assert result.code == 2
    assert complaint in result.stderr + result.stdout


@pytest.fixture
def formatted(check, undry, tmp_path):
    """Each format's output for a fleet with hostile text and a Secret, and a failed app."""
    hostile = thing("v1", "ConfigMap", "a") | {"x\x1b[2J\n::stop-commands::<b>&": 1}
    secret = thing("v1", "Secret", "s", data={"a": MARKED + "!", "b": [MARKED]}, stringData={"c": MARKED})
    leak = thing("v1", "Service", "b", spec={MARKED: 1, "type": MARKED})
    files = BROKEN | app("clean", config_map("a")) | app("shop", TYPO) | app("odd", [hostile, secret, leak])
    repo = make_repo(tmp_path / "repo", files)
    direct = check(repo)
    (saved := tmp_path / "report.json").write_text(direct.stdout)
    assert MARKED not in direct.stderr
    return lambda name: undry("check", "--report", saved, "-o", name)


def test_no_format_shows_a_secret_or_a_control_character(formatted):
    for name in FORMATS:
        result = formatted(name)
        assert result.code == 2
        assert "stop-commands" in result.stdout
        for unwanted in (MARKED, base64.b64encode(MARKED.encode()).decode(), "\x1b", "\n::stop"):
            assert unwanted not in result.stdout + result.stderr, name


def test_sarif_junit_and_github(formatted):
    (run,) = formatted("sarif").json()["runs"]
    result = run["results"][-1]
    assert (result["ruleId"], result["level"]) == ("unknown-field", "error")
    place = {"artifactLocation": {"uri": "apps/shop/all.yaml"}, "region": {"startLine": 6}}
    assert result["locations"][0]["physicalLocation"] == place
    assert {it["ruleId"] for it in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["invocations"][0]["executionSuccessful"] is False

    suites = ElementTree.fromstring(formatted("junit").stdout)
    counts = {suite.get("name"): (suite.get("tests"), suite.get("failures"), suite.get("errors")) for suite in suites}
    assert [counts[name] for name in ("clean", "shop", "broken")] == [("1", "0", "0"), ("1", "1", "0"), ("1", "0", "1")]

    lines = formatted("github").stdout.splitlines()
    assert all(re.match(r"::(error|warning|notice) ", line) for line in lines)
    assert lines[-2].startswith(
        "::error file=apps/shop/all.yaml,line=6,title=unknown-field::app shop, Deployment shop/web"
    )


@pytest.fixture
def fleet(tmp_path):
    """Apps on a branch off main. `old` was already wrong there, and the chart of `slow` cannot be rendered."""
    files = app("old", TYPO) | app("shop", DEPLOYMENT, project="team") | app("blog", config_map("a"))
    files |= app("crds", corpus.CRD) | app("widgets", corpus.edited(corpus.base("Widget"), "spec.size", "9"))
    files |= {"argocd/team.yaml": project("team"), "argocd/slow.yaml": application("slow", "chart")}
    files |= {"chart/Chart.yaml": CHART, "chart/templates/a.yaml": '{{ fail "was rendered" }}'}
    repo = make_repo(tmp_path, files)
    repo.git("switch", "-c", "change")
    return repo


def test_changed_checks_only_what_is_affected(check, fleet):
    assert check(fleet, "--changed").ok().json()["apps"] == []
    fleet.commit({"apps/shop/all.yaml": TYPO})
    result = check(fleet, "--changed")
    assert (found(result), result.json()["apps"]) == ([("unknown-field", "shop")], ["shop"])
    assert result.json()["notes"] == []
    assert check(fleet, "--changed", "--base", "HEAD").ok().json()["apps"] == []


def test_a_change_cannot_switch_off_its_own_check(check, fleet):
    fleet.write({"apps/shop/all.yaml": TYPO, "undry.yaml": "check: {rules: {unknown-field: off}}"})
    assert found(check(fleet, "--changed")) == [("unknown-field", "shop")]


def test_a_change_may_repair_the_switches_but_not_break_them(check, tmp_path):
    repo = make_repo(tmp_path, app("shop", DEPLOYMENT) | {"undry.yaml": "check: {rules: {shema: off}}"})
    assert check(repo, "--changed").code == 2
    repo.write({"undry.yaml": "check: {rules: {schema: off}}"})
    assert "the defaults applied" in check(repo, "--changed").ok().json()["notes"][0]


def test_a_changed_project_or_crd_affects_its_users(check, fleet):
    stricter = json.loads(json.dumps(corpus.CRD).replace('"maximum": 10', '"maximum": 5'))
    fleet.write({"argocd/team.yaml": project("team", sourceRepos=[]), "apps/crds/all.yaml": stricter})
    result = check(fleet, "--changed")
    assert found(result) == [("project-source", "shop"), ("schema", "widgets")]


def test_a_new_claim_is_held_against_unchanged_apps(check, fleet):
    fleet.write(
        {
            "apps/blog/all.yaml": thing("v1", "ConfigMap", "a", "old"),
            "apps/shop/more.yaml": DEPLOYMENT.replace("name: web\nspec", "name: web\n  namespace: old\nspec"),
        }
    )
    result = check(fleet, "--changed")
    assert found(result, "app", "message") == [("shop", "is also claimed by old")]
    assert "slow" in result.json()["notes"][0]


@pytest.mark.parametrize("changed", [(), ("--changed",)], ids=["all", "changed"])
def test_shards_merge_into_the_report_of_a_single_run(check, undry, fleet, tmp_path_factory, changed):
    shared = thing("v1", "ConfigMap", "a", "blog")
    files = {"undry.yaml": "check: {ignore: [{rule: '*', app: rival-0}]}"}
    for number in range(6):
        files |= hydrated(f"rival-{number}", [shared, thing("unknown.example.com/v1", "A", "a")], f"apps/{number // 2}")
        files |= app(f"user-{number}", corpus.edited(corpus.base("Widget"), "spec.size", "11"))
    fleet.write(files)
    folder, reports = tmp_path_factory.mktemp("reports"), []
    for index in (1, 2, 3):
        part = check(fleet, "--shard", f"{index}/3", *changed)
        assert part.json()["apps"]
        (folder / f"{index}.json").write_text(part.stdout)
        reports += ["--report", folder / f"{index}.json"]
    single, merged = check(fleet, *changed), undry("check", *reports, "-o", "json")
    assert {"shared-resource", "hydration-overlap", "schema"} <= {rule for rule, _ in found(single)}
    assert (merged.code, merged.stdout) == (single.code, single.stdout)
    incomplete = undry("check", *reports[:4])
    assert (incomplete.code, "shard 3/3 is missing" in incomplete.stderr) == (2, True)
