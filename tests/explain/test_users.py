"""`undry apps --uses`."""

import shutil
from pathlib import Path

import pytest

import undry as library
from tests.explain.fleets import PARENT, SIZE, app, application_set, chart
from tests.support.documents import application, config_map
from tests.support.repos import Symlink, make_repo

pytestmark = pytest.mark.slow
SHOPS, DATABASES = {"shop-dev", "shop-prod"}, {"database-dev", "database-prod"}


def users(given, *paths):
    return {app.name for app in library.list_apps(uses=paths, options=given).apps}


def test_the_example(options, tmp_path):
    given = options({"undry.yaml": "urls: [https://git.example.com/acme/shop.git]"})
    shutil.copytree(Path(__file__).parents[2] / "examples/shop", given.directory, dirs_exist_ok=True)
    expected = {
        "charts/shop/values.yaml": SHOPS,
        "charts": SHOPS,
        "environments/prod.yaml": {"shop-prod"},
        "database/base/database.yaml": DATABASES,
        "database/dev": {"database-dev"},
        "apps/shop.yaml": {"root", *SHOPS},
        "apps/project.yaml": {"root"},
        "root.yaml": {"root", *SHOPS, *DATABASES},
        "undry.yaml": {"root", *SHOPS, *DATABASES},
    }
    assert {path: users(given, path) for path in expected} == expected


def test_through_a_parent_chart(options):
    given = options(PARENT)
    assert users(given, "parent/tags/web") == {"root", "web"}
    assert users(given, "parent/values.yaml") == users(given, "parent/tags") == {"root", "web", "api"}


def test_a_file_that_every_child_could_be_in(options):
    template = PARENT["parent/templates/apps.yaml"].replace('(printf "tags/%s" .name)', '"tags/all"')
    template = template.replace("| fromYaml).tag", "| fromYaml | pluck .name | first)")
    given = options(PARENT | {"parent/templates/apps.yaml": template, "parent/tags/all": "web: v1\n"})
    assert users(given, "parent/tags/all") == {"root", "web", "api"}


def test_grandchildren(options):
    files = {"root.yaml": application("root", "top"), "top/a.yaml": application("a", "a")}
    files |= {"top/b.yaml": application("b", "leaf"), "a/c.yaml": application("c", "leaf")}
    assert users(options(files | {"leaf/map.yaml": config_map("x")}), "top/a.yaml") == {"root", "a", "c"}


def test_value_files_of_other_apps_in_a_charts_folder(options):
    files = chart("chart", SIZE) | {f"chart/values-{env}.yaml": "size: 1" for env in ("dev", "prod")}
    files |= {
        f"{env}.yaml": app(f"path: chart\nhelm: {{valueFiles: [values-{env}.yaml]}}", env) for env in ("dev", "prod")
    }
    given = options(files | {"README.md": "Text."})
    assert (users(given, "chart/values-dev.yaml"), users(given, "README.md")) == ({"dev"}, set())


def test_clusters_shared_values_settings_and_symlinks(options):
    labels = {"argocd.argoproj.io/secret-type": "cluster"}
    files = chart("chart", SIZE) | {"set.yaml": application_set("- clusters: {}", "path: plain", '"{{ .name }}"')}
    for name in ("eu", "us"):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": labels}}
        files[f"{name}.yaml"] = secret | {"stringData": {"name": name, "server": f"https://{name}.example.com"}}
    shared = {"apiVersion": "undry.dev/v1alpha1", "kind": "ApplicationValues", "metadata": {"name": "common"}}
    files |= {"shared.yaml": shared | {"spec": {"values": {"size": 1}}}, "cm.yaml": config_map("argocd-cm", a="b")}
    files |= {"web.yaml": app("path: chart\nhelm: {valuesRef: {name: common}}"), "real.yaml": config_map("x")}
    given = options(files | {"plain/link.yaml": Symlink("../real.yaml")})
    assert (users(given, "eu.yaml"), users(given, "shared.yaml")) == ({"eu"}, {"web"})
    assert users(given, "real.yaml") == {"eu", "us", "in-cluster"}
    assert users(given, "cm.yaml") == {"eu", "us", "in-cluster", "web"}


def test_apps_that_cannot_be_resolved_are_never_passed_over_in_silence(undry, tmp_path):
    files = chart("chart", SIZE) | {"web.yaml": app("path: chart\nhelm: {valueFiles: [absent.yaml]}")}
    repo = make_repo(tmp_path, files | {"far.yaml": application("far", "x", url="https://git.example.com/far.git")})
    result = undry("apps", "--uses", "values.yaml", "-o", "name", "--offline", cwd=repo / "chart")
    assert (result.code, result.stdout) == (2, "web\n")
    assert "may use it too: far" in result.stderr
    assert "did you mean 'values.yaml'" in undry("apps", "--uses", "chart/value.yaml", "--offline", cwd=repo).stderr
    assert "outside the repository" in undry("apps", "--uses", "..", "--offline", cwd=repo).stderr
