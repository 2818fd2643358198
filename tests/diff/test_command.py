"""`undry diff` on small repositories, with real helm and kustomize."""

import os
import pty

import pytest

from tests.diff.manifests import changed_lines, deployment, encoded, resource
from tests.support.documents import application, config_map
from tests.support.repos import make_repo

CHART = "apiVersion: v2\nname: chart\nversion: 1.0.0\n"
BROKEN = "kind: ConfigMap\napiVersion: v1\nmetadata: {name: [\n"


def diff(undry, repo, *options):
    result = undry("diff", "-o", "json", *options, cwd=repo)
    return result.code, {app["name"]: app for app in result.json()["apps"]}, result.json()


def changes(apps):
    return {name: app["change"] for name, app in apps.items()}


def application_set(*names, name="shops", **generator):
    template = application("shop-{{region}}", "shop")
    generators = [generator or {"list": {"elements": [{"region": region} for region in names]}}]
    spec = {"generators": generators, "template": {"metadata": template["metadata"], "spec": template["spec"]}}
    return resource("ApplicationSet", name, "argoproj.io/v1alpha1", {"namespace": "argocd"}, spec=spec)


@pytest.fixture
def repo(tmp_path):
    """A root whose Kustomize output holds an app and a set, and a second app on its own."""
    files = {
        "root.yaml": application("root", "root", syncPolicy={"automated": {"prune": True}}),
        "root/kustomization.yaml": "resources: [web.yaml, set.yaml]\n",
        "root/web.yaml": application("web", "web"),
        "root/set.yaml": application_set("eu", "us"),
        "solo.yaml": application("solo", "solo"),
        "web/all.yaml": [deployment(), resource("PersistentVolumeClaim", "data")],
        "shop/a.yaml": config_map("a", key="one"),
        "solo/a.yaml": config_map("a", key="one"),
    }
    return make_repo(tmp_path / "repo", files)


def test_no_change(undry, repo):
    repo.write(
        {
            "README.md": "words",
            "solo/a.yaml": "{kind: ConfigMap, data: {key: one}, metadata: {name: a}, apiVersion: v1}",
        }
    )
    assert undry("diff", cwd=repo).ok().stdout == "No changes\n"


def test_working_tree_is_compared_with_the_merge_base(undry, repo):
    repo.branch("edit")
    edited = repo.commit({"web/all.yaml": [deployment(image="shop:2"), resource("PersistentVolumeClaim", "data")]})
    repo.switch("main")
    repo.commit({"solo/a.yaml": config_map("a", key="moved on")})
    repo.switch("edit")
    repo.write({"shop/new.yaml": config_map("untracked")})
    code, apps, _ = diff(undry, repo)
    assert (code, changes(apps)) == (1, dict.fromkeys(["shop-eu", "shop-us", "web"], "modified"))
    assert apps["web"]["images"] == [{"before": "shop:1", "after": "shop:2"}]
    assert apps["web"]["before"] != apps["web"]["after"]
    assert list(diff(undry, repo, "--rev", edited)[1]) == ["web"]
    assert list(diff(undry, repo, "HEAD")[1]) == ["shop-eu", "shop-us"]
    assert list(diff(undry, repo, "--app", "*-eu")[1]) == ["shop-eu"]
    assert repo.git("status", "--porcelain") == "?? shop/new.yaml"


def test_added_and_removed_apps(undry, repo):
    repo.write({"root/set.yaml": application_set("eu", "ap"), "root/kustomization.yaml": "resources: [set.yaml]\n"})
    repo.write({"root/web.yaml": None})
    _, apps, _ = diff(undry, repo)
    assert changes(apps) == {"root": "modified", "shop-ap": "added", "shop-us": "removed", "web": "removed"}
    assert (apps["shop-ap"]["before"], apps["web"]["after"]) == (None, None)
    assert "will be pruned automatically" in apps["web"]["risks"][0]["message"]
    assert "its finalizer deletes its resources" in apps["shop-us"]["risks"][0]["message"]
    assert apps["shop-us"]["ancestors"] == ["root", "shops"]


def test_change_to_an_application_alone_is_shown(undry, repo):
    repo.write({"solo.yaml": application("solo", "solo", project="admin")})
    code, apps, _ = diff(undry, repo)
    assert (code, apps["solo"]["before"], apps["solo"]["resources"]) == (1, apps["solo"]["after"], [])
    assert changed_lines(apps["solo"]["application"]["diff"]) == ["-project: default", "+project: admin"]
    assert [risk["rule"] for risk in apps["solo"]["risks"]] == ["project-changed"]


@pytest.mark.parametrize(
    ("edit", "failed"),
    [
        pytest.param({"web/all.yaml": BROKEN}, {"web"}, id="leaf"),
        pytest.param({"solo.yaml": "{{{"}, {"solo"}, id="root-file-beyond-recognition"),
        pytest.param(
            {"root/kustomization.yaml": "resources: [web.yaml, set.yaml, no.yaml]"},
            {"root", "web", "shop-eu", "shop-us"},
            id="parent",
        ),
        pytest.param({"root/set.yaml": application_set(matrix={"generators": []})}, {"shop-eu", "shop-us"}, id="set"),
        pytest.param(
            {"solo.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: ["}, {"solo"}, id="root-file"
        ),
    ],
)
def test_failure_is_never_a_removal_and_its_repair_is_no_error(undry, repo, edit, failed):
    good = {path: (repo / path).read_bytes() for path in edit}
    repo.write(edit)
    code, apps, _ = diff(undry, repo)
    assert code == 2
    assert "removed" not in changes(apps).values()
    assert {name for name, app in apps.items() if app["change"] == "failed" and app["error"]} == failed
    assert not [risk for app in apps.values() for risk in app["risks"]]

    repo.commit()
    repo.write(good)
    code, apps, report = diff(undry, repo)
    assert (code, report["errors"]) == (1, [])
    assert {name for name, app in apps.items() if app["failedOn"] == "base"} == failed


@pytest.mark.parametrize("files", [{"root.yaml": application("root", "boot")}, {"undry.yaml": "roots: [boot]"}])
def test_chart_that_is_broken_beyond_recognition_loses_no_children(undry, tmp_path, files):
    chart = {"boot/Chart.yaml": CHART, "boot/templates/apps.yaml": [application("a", "web"), application("b", "web")]}
    repo = make_repo(tmp_path, files | chart | {"web/a.yaml": config_map("a")})
    repo.write({"boot/templates/apps.yaml": "{{ nonsense"})
    code, apps, _ = diff(undry, repo)
    assert (code, apps["a"]["change"], apps["b"]["change"]) == (2, "failed", "failed")


def test_real_removal_is_reported_beside_a_failure(undry, repo):
    repo.write({"root/set.yaml": application_set(matrix={"generators": []}), "solo.yaml": None, "web/all.yaml": BROKEN})
    assert diff(undry, repo)[1]["solo"]["change"] == "removed"


def test_a_change_reaches_the_apps_that_track_its_base_branch(undry, repo):
    repo.commit({"solo.yaml": application("solo", "solo", source={"targetRevision": "release"})})
    repo.git("branch", "release")
    repo.git("switch", "-qc", "hotfix")
    repo.write({"solo/a.yaml": config_map("a"), "web/all.yaml": [deployment(image="shop:2")]})
    assert changes(diff(undry, repo, "release")[1]) == {"solo": "modified"}
    assert "solo" not in diff(undry, repo)[1] and "web" in diff(undry, repo)[1]


def test_parent_that_is_broken_on_both_sides_is_reported(undry, repo):
    repo.commit({"root/kustomization.yaml": "resources: [web.yaml, set.yaml, no.yaml]"})
    repo.write({"web/all.yaml": [deployment(image="shop:2")]})
    code, apps, report = diff(undry, repo)
    assert (code, apps, [it["app"] for it in report["notPreviewed"]]) == (0, {}, ["root"])
    assert diff(undry, repo, "--no-skip")[2] == report
    repo.write({"root/kustomization.yaml": "resources: [web.yaml, no.yaml]"})
    code, apps, _ = diff(undry, repo)
    assert (code, apps["root"]["failedOn"]) == (2, "both")


def test_noise_rules_come_from_the_base_and_editing_them_is_a_risk(undry, repo):
    rules = "diff:\n  ignore:\n    - {name: keys, jsonPointers: [/data/key]}\n"
    repo.write({"undry.yaml": rules, "solo/a.yaml": config_map("a", key="two")})
    _, apps, report = diff(undry, repo)
    assert list(apps) == ["solo"]
    assert [(risk["rule"], risk["resource"]) for risk in report["risks"]] == [("rules-edited", "undry.yaml")]

    repo.commit()
    repo.write({"solo/a.yaml": config_map("a", key="three")})
    assert "Noise rules hid 1 changed field (keys: 1)" in " ".join(undry("diff", cwd=repo).ok().stdout.split())
    assert [app["name"] for app in diff(undry, repo)[2]["hiddenApps"]] == ["solo"]


@pytest.mark.parametrize("root_is_new", [False, True])
def test_first_config_also_finds_the_apps_of_the_base(undry, tmp_path, root_is_new):
    bootstrap = {"boot/Chart.yaml": CHART, "boot/templates/app.yaml": application("web", "web")}
    repo = make_repo(tmp_path, {"web/a.yaml": config_map("a", key="one")} | ({} if root_is_new else bootstrap))
    repo.write(bootstrap | {"undry.yaml": "roots: [{chart: boot}]", "web/a.yaml": config_map("a", key="two")})
    assert changes(diff(undry, repo)[1]) == {"web": "added" if root_is_new else "modified"}


def test_editing_a_policy_is_a_risk(undry, repo):
    repo.commit({"undry.yaml": "check: {conftest: [policy]}", "policy/a.rego": "package main\n"})
    repo.write({"policy/a.rego": None})
    code, _, report = diff(undry, repo)
    assert (code, [(risk["rule"], risk["resource"]) for risk in report["risks"]]) == (1, [("rules-edited", "policy")])


def test_repairing_the_config_is_no_error(undry, repo):
    repo.commit({"undry.yaml": "nonsense: true"})
    repo.write({"undry.yaml": "version: 1"})
    code, apps, report = diff(undry, repo)
    assert (code, apps["solo"]["failedOn"]) == (1, "base")
    assert "nonsense" in report["baseErrors"][0]["message"]


def test_editing_a_project_that_no_app_renders_is_a_risk(undry, repo):
    def project(*repos):
        return resource("AppProject", "team", "argoproj.io/v1alpha1", spec={"sourceRepos": list(repos)})

    repo.commit({"project.yaml": project("https://git.example.com/*")})
    repo.write({"project.yaml": project("*")})
    code, apps, report = diff(undry, repo)
    assert (code, apps) == (1, {})
    assert [risk["rule"] for risk in report["risks"]] == ["project-edited"]
    assert "+- '*'" in changed_lines(report["configuration"][0]["diff"])


def test_random_field_is_marked_and_is_no_change_by_itself(undry, tmp_path):
    template = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {key: %s, nonce: x{{ randAlpha 20 }} }}"
    files = {"app.yaml": application("web", "web"), "web/Chart.yaml": CHART, "web/templates/a.yaml": template % "one"}
    repo = make_repo(tmp_path, files)
    assert diff(undry, repo, "--no-skip", "--no-cache")[:2] == (0, {})
    repo.write({"web/templates/a.yaml": template % "two"})
    assert diff(undry, repo)[1]["web"]["resources"][0]["unstable"] == ["data.nonce"]


SECRET_CHART = """\
apiVersion: v1
kind: Secret
metadata: {name: db}
data: {url: {{ printf "pg://me:%s@db" .Values.pin | b64enc }}, pin: {{ .Values.pin | b64enc }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: careless}
data: {copy: {{ .Values.pin }} }
{{ if .Values.refuse }}{{ fail (print "refusing " .Values.pin " " .Values.dbPassword) }}{{ end }}
"""


@pytest.mark.parametrize("refuse", [False, True])
def test_marked_secret_value_appears_nowhere(undry, tmp_path, refuse):
    def files(mark, refuse=False):
        values = {"pin": "MARKED-same" if refuse else f"MARKED-{mark}", "dbPassword": f"MARKED-unused-{mark}"}
        plain = resource("Secret", "plain", stringData={"key": f"MARKED-plain-{mark}"})
        child = application("db", "db", source={"helm": {"valuesObject": values | {"refuse": refuse}}})
        return {"root/db.yaml": child, "root/secret.yaml": plain}

    chart = {"db/Chart.yaml": CHART, "db/templates/all.yaml": SECRET_CHART}
    repo = make_repo(tmp_path, {"root.yaml": application("root", "root")} | chart | files("same"))
    repo.write(files("new", refuse))
    for options in (["text"], ["markdown"], ["json"], ["html"], ["text", "--app", "root"]):
        result = undry("diff", "--verbose", "--timings", "-o", *options, cwd=repo)
        assert "stringData.key" in result.stdout
        assert "MARKED" not in result.stdout + result.stderr
        assert encoded("MARKED") not in result.stdout + result.stderr
    assert diff(undry, repo)[0] == (2 if refuse else 1)


def test_secret_value_in_a_sets_generator_is_masked_though_its_app_is_not_selected(undry, tmp_path):
    def shops(pin):
        elements = [{"region": "eu", "pin": pin}, {"region": "us", "pin": "MARKED-untouched"}]
        document = application_set(list={"elements": elements})
        document["spec"]["template"]["spec"]["source"]["helm"] = {"parameters": [{"name": "pin", "value": "{{pin}}"}]}
        return {"root/set.yaml": document}

    chart = {"shop/Chart.yaml": CHART, "shop/templates/all.yaml": SECRET_CHART}
    repo = make_repo(tmp_path, {"root.yaml": application("root", "root")} | chart | shops("MARKED-old"))
    repo.write(shops("MARKED-new"))
    shown = undry("diff", "--app", "root", cwd=repo).stdout + undry("diff", "--app", "shop-*", cwd=repo).stdout
    assert "elements[0].pin" in shown
    assert "parameters[name=pin].value" in shown
    assert "MARKED" not in shown


def test_generated_config_map_and_secret_are_paired(undry, tmp_path):
    def generated(value):
        literals = f"[{{name: env, literals: [key={value}]}}]"
        return {"web/kustomization.yaml": f"configMapGenerator: {literals}\nsecretGenerator: {literals}\n"}

    repo = make_repo(tmp_path, {"app.yaml": application("web", "web")} | generated("one"))
    repo.write(generated("two"))
    app = diff(undry, repo)[1]["web"]
    assert [(it["kind"], it["change"]) for it in app["resources"]] == [
        ("ConfigMap", "modified"),
        ("Secret", "modified"),
    ]
    assert (app["resources"][1]["name"], app["risks"]) == ("env-********", [])


def test_secret_value_that_breaks_the_yaml_is_not_quoted(undry, tmp_path):
    template = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData:\n  pin: {{ .Values.pin }}\n"
    repo = make_repo(tmp_path, {"db/Chart.yaml": CHART, "db/templates/secret.yaml": template})
    for name, pin in {"anchor": "*MARKED", "map": "{{MARKED}}", "tag": "!!int MARKED"}.items():
        source = {"helm": {"valueFiles": [f"{name}.yaml"]}}
        repo.write({f"{name}.yaml": application(name, "db", source=source), f"db/{name}.yaml": {"pin": pin}})
    result = undry("diff", cwd=repo)
    assert result.stdout.count("YAML parse error") == 3
    assert "MARKED" not in result.stdout + result.stderr


def test_shards_merge_into_the_report_of_one_run(undry, repo):
    repo.write(
        {"root/set.yaml": application_set("eu", "ap", "sa"), "shop/a.yaml": config_map("a"), "web/all.yaml": BROKEN}
    )
    whole, names = undry("diff", "-o", "json", cwd=repo), []
    for index in (1, 2, 3):
        part = undry("diff", "-o", "json", "--shard", f"{index}/3", cwd=repo)
        (undry.home / f"{index}.json").write_text(part.stdout)
        names.append([app["name"] for app in part.json()["apps"]])
    assert sum(map(bool, names)) > 1
    merged = undry("diff", "-o", "json", "--report", "3.json", "--report", "1.json", "--report", "2.json")
    assert (merged.code, merged.stdout) == (whole.code, whole.stdout)


def test_unknown_base_and_missing_history(undry, repo, tmp_path):
    result = undry("diff", "nowhere", cwd=repo)
    assert (result.code, "'nowhere' not found" in result.stderr) == (2, True)
    repo.branch("edit")
    repo.commit({"solo/a.yaml": config_map("a")})
    shallow = repo.clone(tmp_path / "shallow", "--depth=1", "--no-single-branch")
    result = undry("diff", "main", cwd=shallow)
    assert (result.code, "--unshallow" in result.stderr) == (2, True)


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(undry, repo, env, coloured):
    repo.write({"solo/a.yaml": config_map("a", key="two")})
    ours, theirs = pty.openpty()
    with undry.start("diff", cwd=repo, env=env | {"TERM": "xterm"}, stdout=theirs) as child:
        child.wait()
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "key: two" in shown
    assert ("\x1b[32m+  key: two" in shown) == coloured
    assert "\x1b" not in undry("diff", cwd=repo).stdout
