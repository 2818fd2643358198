"""`undry explain`, `undry images` and `undry compare`, as a user runs them."""

import base64
import shutil
from pathlib import Path

import pytest

import undry as library
from tests.explain.fleets import app, application_set, chart
from tests.support.documents import application, config_map
from tests.support.repos import make_repo

pytestmark = pytest.mark.slow
SHOP_URL = "https://git.example.com/acme/shop.git"
IMAGE = "spec.template.spec.containers[name=web].image"


@pytest.fixture
def shop(undry, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples/shop", tmp_path / "shop")
    undry.cwd = make_repo(tmp_path / "shop", {}, url=SHOP_URL)
    return undry.cwd


def test_how_an_app_comes_to_be(undry, shop):
    report = undry("explain", "shop-prod", "-o", "json").ok().json()
    assert [(it["kind"], it["name"], it["file"], it["line"]) for it in report["chain"]] == [
        ("Application", "root", "root.yaml", 2),
        ("ApplicationSet", "shop", "apps/shop.yaml", 2),
        ("Application", "shop-prod", "apps/shop.yaml", 2),
    ]
    assert (report["app"], report["errors"], report["chain"][2]["parameters"]["replicas"]) == ("shop-prod", [], 3)
    [source] = report["sources"]
    assert (source["type"], source["revision"], source["valueFiles"]) == (
        "helm",
        shop.sha(),
        ["environments/prod.yaml"],
    )
    assert (report["hydration"]["branch"], report["hydration"]["path"]) == ("env/prod", "shop")
    text = undry("explain", "shop-prod").ok().stdout
    assert "1. charts/shop/values.yaml\n    2. environments/prod.yaml\n" in text
    assert "from generators[0].git: {" in text
    assert "to shop on env/prod" in text


def test_a_field_in_text_changes_nothing_and_stores_no_trial(undry, shop):
    undry("render").ok()
    stored = sorted(undry.cache.rglob("*"))
    lines = undry("explain", "shop-prod", "deployment/shop", "spec.replicas").ok().stdout.splitlines()
    assert [line.split() for line in lines[1:] if line] == [
        ["is", "3"],
        ["set", "by", "environments/prod.yaml:3", "replicas", '"3"'],
        ["overrides", "charts/shop/values.yaml:2", "replicas", '"1"'],
    ]
    assert (shop.git("status", "--porcelain"), sorted(undry.cache.rglob("*"))) == ("", stored)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["shop-prd"], "did you mean 'shop-prod'"),
        (["shop"], "'shop' is an ApplicationSet"),
        (["shop-prod", "Deploymnet/shop", "kind"], "did you mean 'Deployment/shop'"),
        (["shop-prod", "Deployment/shop", "spec.replica"], "did you mean 'replicas'"),
        (["shop-prod", "Deployment/shop", IMAGE.replace("web", "wbe")], "did you mean 'name=web'"),
        (["shop-prod", "Deployment/shop", "spec.zzz"], "it has replicas, selector, template"),
        (["shop-prod", "Deployment/shop", "spec[oops"], "cannot read the field"),
        (["shop-prod", "Deployment/shop"], "KIND/NAME FIELD"),
    ],
)
def test_what_is_not_there_gets_the_nearest_names(undry, shop, args, said):
    result = undry("explain", *args, "-o", "json")
    assert (result.code, result.json()["chain"], len(result.json()["errors"])) == (2, [], 1)
    assert said in result.stderr


def test_an_app_that_fails_still_has_its_chain(undry, tmp_path):
    result = undry("explain", "web", "-o", "json", cwd=make_repo(tmp_path, {"web.yaml": application("web", "absent")}))
    assert (result.code, [link["name"] for link in result.json()["chain"]]) == (2, ["web"])
    assert "does not exist" in result.json()["errors"][0]["message"]


def test_one_name_in_two_instances(undry, tmp_path):
    instances = [{"name": name, "roots": [f"{name}.yaml"]} for name in ("dev", "prod")]
    files = {f"{name}.yaml": application("web", name) for name in ("dev", "prod")}
    files |= {f"{name}/map.yaml": config_map("web", env=name) for name in ("dev", "prod")}
    undry.cwd = make_repo(tmp_path, files | {"undry.yaml": {"instances": instances}})
    assert "choose one of dev/argocd/web, prod/argocd/web" in undry("explain", "web").stderr
    assert undry("explain", "prod/web", "ConfigMap/web", "data.env", "-o", "json").json()["value"] == "prod"
    assert undry("compare", "dev/web", "prod/web").code == 1


def test_secrets_stay_masked(undry, tmp_path):
    files = chart("chart", "url: db://{{ .Values.password }}@db", "password: old-swordfish\n")
    files["chart/templates/secret.yaml"] = (
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  password: {{ b64enc .Values.password }}\n"
    )
    files["web.yaml"] = app("path: chart\nhelm:\n  values: 'password: new-swordfish'")
    files["api.yaml"] = app("path: chart", "api")
    undry.cwd, said = make_repo(tmp_path, files), ""
    for args in (["Secret/db", "data.password"], ["ConfigMap/chart", "data.url"], ["Secret/db", "data"]):
        result = undry("explain", "web", *args, "-o", "json").ok()
        assert [it["file"] for it in result.json()["origins"]][:2] == ["web.yaml", "chart/values.yaml"]
        said += result.stdout + result.stderr
    said += undry("explain", "web").ok().stdout + undry("explain", "web", "Application/web", "spec.source").ok().stdout
    compared = undry("compare", "web", "api")
    assert (compared.code, "********" in compared.stdout) == (1, True)
    for secret in ("swordfish", *(base64.b64encode(b"%b-swordfish" % it).decode() for it in (b"old", b"new"))):
        assert secret not in said + compared.stdout


def test_a_generators_secret_parameter_stays_masked(undry, tmp_path):
    generators = "- list: {elements: [{login: swordfish, apiToken: hunter2222, zone: europe}]}"
    files = chart("chart", "a: b") | {
        "set.yaml": application_set(generators, "path: chart\nhelm: {values: 'a: {{ .login }}'}")
    }
    files["chart/templates/secret.yaml"] = (
        "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: {{ .Values.a }}}}"
    )
    said = undry("explain", "web", cwd=make_repo(tmp_path, files)).ok().stdout
    assert [word for word in ("swordfish", "hunter2222", "europe") if word in said] == ["europe"]


def test_a_plugin_never_runs_on_edited_files(undry, tmp_path):
    generate = {"command": ["sh", "-c", f"echo >> {tmp_path}/runs; cat map.yaml"]}
    plugin = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "cat"}}
    files = {"web.yaml": application("web", "web", source={"plugin": {"name": "cat"}})}
    files |= {"web/map.yaml": config_map("web", a="b"), "plugin.yaml": plugin | {"spec": {"generate": generate}}}
    result = undry("explain", "web", "ConfigMap/web", "data.a", "--allow-exec", cwd=make_repo(tmp_path / "repo", files))
    assert "The origin is unknown: a plugin" in result.ok().stdout
    assert (tmp_path / "runs").read_text() == "\n"


@pytest.mark.parametrize("words", ["explain shop-", "compare shop-dev shop-", "render --app shop-"])
def test_the_shell_completes_app_names(undry, shop, words):
    env = {"_UNDRY_COMPLETE": "bash_complete", "COMP_WORDS": f"undry {words}", "COMP_CWORD": len(words.split())}
    assert undry(env=env).ok().stdout.split() == ["plain,shop-dev", "plain,shop-prod"]


def test_images(undry, shop):
    assert undry("images", "-o", "json").ok().json() == {
        "images": [
            {"image": "postgres:17.2", "apps": ["database-dev", "database-prod"]},
            {"image": "registry.example.com/shop:1.4.0", "apps": ["shop-dev", "shop-prod"]},
        ],
        "errors": [],
    }
    assert undry("images", "--app", "database-p*").ok().stdout == "postgres:17.2  database-prod\n"
    shop.write({"database/base/database.yaml": "{"})
    result = undry("images", "-o", "json")
    assert (result.code, len(result.json()["images"]), len(result.json()["errors"])) == (2, 1, 2)


def test_the_python_api_gives_the_same_answers(undry, shop, monkeypatch):
    for name, value in undry.env.items():
        monkeypatch.setenv(name, value)
    options, field = library.Options(directory=shop.path), ("shop-prod", "Deployment/shop", IMAGE)
    assert library.explain_app(*field, options=options) == undry("explain", *field, "-o", "json").json()
    assert library.list_images(options=options) == undry("images", "-o", "json").json()
    compared = undry("compare", "shop-dev", "shop-prod", "-o", "json").json()
    assert library.compare_apps("shop-dev", "shop-prod", options=options) == compared
    using = library.list_apps(uses=["environments/dev.yaml"], options=options).apps
    assert [app.name for app in using] == undry("apps", "--uses", "environments/dev.yaml", "-o", "name").stdout.split()
    with pytest.raises(library.UndryError, match="no app 'typo'"):
        library.explain_app("typo", options=options)
