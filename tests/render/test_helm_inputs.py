import shutil

import pytest

from tests.support.charts import chart_files, helm, publish, repository_secret, tar_of
from tests.support.documents import application, config_map
from tests.support.labs import unique, unique_url
from tests.support.rendering import data, failure, objects, render
from tests.support.repos import make_repo, write_files
from undry.golang.yaml.reader import load_all


def chart_repo(tmp_path, dependencies, files=None, **source):
    chart = chart_files("shop", folder="shop", dependencies=dependencies)
    return make_repo(
        tmp_path / "repo", {"app.yaml": application("shop", "shop", source=source), **chart, **(files or {})}
    )


def remote_chart(url, version="1.x", **helm_options):
    app = application(unique(), "")
    app["spec"]["source"] = {"repoURL": url, "chart": "web", "targetRevision": version, "helm": helm_options}
    return app


def test_dependencies_of_every_kind_equal_helms_own_build(undry, tmp_path, site):
    dependencies = [
        {"name": "web", "version": "~1.2.0", "repository": site.url},
        {"name": "web", "version": "1.0.0", "repository": site.url, "alias": "old", "condition": "old.enabled"},
        {
            "name": "db",
            "version": "0.x",
            "repository": "@stable",
            "tags": ["a<b"],
            "import-values": [{"child": "a", "parent": "b"}],
        },
        {"name": "common", "version": "1.x", "repository": "file://../common"},
        {"name": "inside", "version": "1.0.0"},
    ]
    files = chart_files("common", folder="common") | chart_files("inside", folder="shop/charts/inside")
    files["shop/charts/web-2.0.0.tgz"] = (site.folder / "web-2.0.0.tgz").read_bytes()
    repo = chart_repo(tmp_path, dependencies, files)
    helm("repo", "add", "stable", site.url, home=undry.home)
    built = shutil.copytree(repo.path, tmp_path / "built") / "shop"
    helm("dependency", "build", built, home=undry.home)
    expected = load_all(helm("template", "shop", built))
    assert len(expected) == 6

    assert objects(undry, repo) == expected

    # With the lock that Helm wrote, a newer release changes nothing.
    shutil.copy(built / "Chart.lock", repo / "shop")
    publish(site.folder, "web-1.2.9")
    assert objects(undry, repo) == expected
    (repo / "shop/Chart.lock").unlink()
    assert data(undry, repo)["web"]["version"] == "1.2.9"


def test_a_dependency_from_a_registry_works_offline_once_fetched(undry, tmp_path, registry):
    repo = chart_repo(tmp_path, [{"name": "web", "version": "1.x", "repository": f"oci://{registry.host}/charts"}])
    assert f"oci://{registry.host}/charts/web is not in the cache" in failure(undry, repo, "--offline")
    assert data(undry, repo)["web"]["version"] == "1.2.5"
    assert data(undry, repo, "--offline", "--no-cache")["web"]["version"] == "1.2.5"


def test_a_lock_that_is_out_of_sync_fails_as_in_helm(undry, tmp_path, site):
    dependency = {"name": "web", "version": "1.x", "repository": site.url}
    repo = chart_repo(tmp_path, [dependency])
    helm("dependency", "update", repo / "shop")
    shutil.rmtree(repo / "shop/charts")
    repo.write(chart_files("shop", folder="shop", dependencies=[dependency | {"version": "2.x"}]))
    assert "shop/Chart.lock: Chart.lock is out of sync with Chart.yaml" in failure(undry, repo)


def test_vendored_dependencies_need_no_network(undry, tmp_path, site):
    vendored = {"shop/charts/web-1.0.0.tgz": (site.folder / "web-1.0.0.tgz").read_bytes()}
    repo = chart_repo(tmp_path, [{"name": "web", "version": "1.x", "repository": site.url}], vendored)
    assert data(undry, repo)["web"]["version"] == "1.0.0"
    assert site.requests == []


def test_a_named_repository_is_found_in_a_secret_in_git(undry, tmp_path, site):
    repo = chart_repo(tmp_path, [{"name": "web", "version": "1.0.0", "repository": "alias:stable"}])
    assert "helm repo add stable" in failure(undry, repo)
    repo.write({"repository.yaml": repository_secret(site.url, name="stable")})
    assert "web" in data(undry, repo)


def test_requirements_yaml_declares_dependencies_too(undry, tmp_path, site):
    requirements = {"dependencies": [{"name": "web", "version": "1.0.0", "repository": site.url}]}
    old = {"shop/Chart.yaml": "apiVersion: v1\nname: shop\nversion: 1.0.0\n", "shop/requirements.yaml": requirements}
    assert set(data(undry, chart_repo(tmp_path, [], old))) == {"shop", "web"}


def test_a_value_file_by_url_is_part_of_the_key(undry, tmp_path, site):
    url = f"{site.url}/values.yaml?token=not-for-output"
    repo = chart_repo(tmp_path, [], helm={"valueFiles": [url], "ignoreMissingValueFiles": True})
    stderr = failure(undry, repo)
    assert f"{site.url}/values.yaml answered HTTP 404" in stderr
    assert "not-for-output" not in stderr
    for colour in "red", "blue":
        write_files(site.folder, {"values.yaml": f"colour: {colour}"})
        assert data(undry, repo)["shop"]["colour"] == colour
    site.requests.clear()
    assert data(undry, repo, "--offline")["shop"]["colour"] == "blue"
    assert site.requests == []


@pytest.mark.parametrize("relative", [False, True])
def test_a_schema_that_refers_to_a_url_is_not_fetched_offline(undry, tmp_path, site, relative):
    schema = {"$id": f"{site.url}/own.json", "$ref": "schema.json" if relative else f"{site.url}/schema.json"}
    write_files(site.folder, {"schema.json": {"required": ["absent"]}})
    repo = chart_repo(tmp_path, [], {"shop/values.schema.json": schema})
    app = render(undry, repo, "--offline")
    assert (app["status"], site.requests) == ("ok", [])
    assert "the values are not validated" in app["stderr"]
    assert "absent" in failure(undry, repo)


@pytest.mark.parametrize("start", ["file:///", "/", ""])
def test_a_schema_may_not_refer_to_a_file_on_this_machine(undry, tmp_path, start):
    write_files(tmp_path, {"outside.json": {}})
    repo = chart_repo(tmp_path, [], {"shop/values.schema.json": {"$ref": start + str(tmp_path / "outside.json")[1:]}})
    assert "refers to the file" in failure(undry, repo)


def test_an_artifact_is_rendered_from_its_path(undry, tmp_path, registry):
    name = unique()
    manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: packed}}"
    registry.push_artifact(name, "1.0.0", tar_of({"prod/map.yaml": f"---\n{manifest}", "dev/map.yaml": "{}"}))
    app = application("shop", "prod", url=f"oci://{registry.host}/{name}", source={"targetRevision": "1.x"})
    assert objects(undry, make_repo(tmp_path / "repo", {"app.yaml": app})) == [config_map("packed")]


@pytest.mark.parametrize("kind", ["chart", "dependency"])
def test_equals_argo_cd(undry, tmp_path, lab, published, kind):
    charts, url = unique_url().removesuffix(".git"), unique_url()
    app = remote_chart(charts, "~1.2", parameters=[{"name": "colour", "value": "$ARGOCD_APP_REVISION"}])
    if kind == "dependency":
        app = application(unique(), "shop", url=url)
    chart = chart_files("shop", folder="shop", dependencies=[{"name": "web", "version": "<2", "repository": charts}])
    repo = make_repo(tmp_path / "repo", {"app.yaml": app, **chart}, url=url)
    lab.map(charts, published)
    lab.map(url, repo.path)
    expected = {obj["metadata"]["name"]: obj["data"] for obj in lab.manifests(app)}
    assert expected["web"]["version"] == "1.2.5"
    assert data(undry, repo, "--offline", "--repo-map", f"{charts}={published}") == expected


@pytest.mark.parametrize("packed", [False, True])
def test_schemas_on_the_web_validate_but_lead_to_no_file(undry, tmp_path, site, packed):
    private = tmp_path / "private.json"
    private.write_text('{"const": "plum-7Gx2"}')
    write_files(site.folder, {"a/root.json": {"properties": {"colour": {"$ref": "../colour.json#/$defs/it"}}}})
    schema = f'{{"$ref": "{site.url}/a/root.json"}}'
    inner = {"Chart.yaml": "{name: inner, version: 1.0.0}", "values.yaml": "colour: blue", "values.schema.json": schema}
    archive = tar_of({f"inner/{name}": text for name, text in inner.items()})
    files = {"shop/charts/inner-1.0.0.tgz": archive} if packed else {"shop/values.schema.json": schema}
    repo = chart_repo(tmp_path, [], files)
    write_files(site.folder, {"colour.json": {"$defs": {"it": {"$ref": "#/$defs/red"}, "red": {"const": "red"}}}})
    assert "value must be 'red'" in failure(undry, repo)
    assert len(site.requests) == 2
    write_files(site.folder, {"colour.json": {"$defs": {"it": {"$ref": private.as_uri()}}}})
    error = failure(undry, repo)
    assert "refers to the file" in error and "plum" not in error
