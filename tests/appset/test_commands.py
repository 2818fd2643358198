"""Sets as a user meets them."""

import json

import pytest

from tests.appset import services
from tests.appset.cases import URL, application_set, cluster_resources
from tests.appset.test_outside import plugin_config
from tests.appset.typed_cases import untyped_set
from tests.support.documents import application, config_map
from tests.support.forges.server import serve
from tests.support.repos import make_repo, write_files

FOLDERS = {"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": "apps/*"}]}}


def set_of(generator, app, name="fleet", path="apps/shop"):
    template = {"metadata": {"name": app}, "spec": {"source": {"repoURL": URL, "path": path}}}
    return application_set({"generators": [generator], "template": template}, name)


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / "repo", {"apps/shop/config.yaml": config_map("shop")}, url=URL)


def names(result):
    return [app["name"] for app in result.json()["apps"]]


def test_a_folder_in_the_working_tree_gives_a_new_app(undry, repo):
    repo.commit({"set.yaml": set_of(FOLDERS, "{{path.basename}}", path="{{path}}")}, "Add the set")
    write_files(repo.path, {"apps/blog/config.yaml": config_map("blog")})
    rendered = undry("render", "-o", "json", cwd=repo).ok().json()["apps"]
    assert [app["objects"][0]["metadata"]["name"] for app in rendered] == ["blog", "shop"]
    assert names(undry("apps", "--rev", "HEAD", "-o", "json", cwd=repo).ok()) == ["shop"]
    assert '"path.basename": "blog"' in undry("apps", "-v", cwd=repo).ok().stdout


def test_a_failing_set_is_in_errors_and_other_sets_go_on(undry, repo):
    source = f"source: {{repoURL: {URL}, path: {{{{ .path.path }}}}}}"
    good, bad = untyped_set(source, [FOLDERS], name="{{ .path.basename }}"), set_of({"lists": {}}, "x", "bad")
    write_files(repo.path, {"good.yaml": good, "bad.yaml": bad})
    result = undry("apps", "-o", "json", cwd=repo)
    (error,) = result.json()["errors"]
    assert (result.code, names(result)) == (2, ["shop"])
    assert (error["file"], error["line"], error["hint"]) == ("bad.yaml", 10, "did you mean 'list'?")


@pytest.mark.parametrize("origin", ["flag", "held", "rendered"])
def test_clusters_come_from_the_caller_or_the_repository(undry, repo, tmp_path, origin):
    write_files(
        repo.path, {"set.yaml": set_of({"clusters": {"selector": {"matchLabels": {"env": "prod"}}}}, "{{name}}")}
    )
    secrets, flags = cluster_resources()[:3], ()
    if origin == "flag":
        write_files(tmp_path, {"clusters.yaml": secrets})
        flags = ("--clusters", tmp_path / "clusters.yaml")
    elif origin == "held":
        write_files(repo.path, {"clusters.yaml": secrets})
    else:
        chart = {
            "chart/Chart.yaml": {"apiVersion": "v2", "name": "clusters", "version": "1.0.0"},
            "chart/templates/secrets.yaml": "".join(
                f"---\n{json.dumps(secret)}\n".replace('"env": "prod"', '"env": "{{ lower "PROD" }}"')
                for secret in secrets
            ),
        }
        write_files(repo.path, chart | {"app.yaml": application("clusters", "chart", source={"repoURL": URL})})
    found = names(undry("apps", "-o", "json", *flags, cwd=repo).ok())
    assert [name for name in found if name != "clusters"] == ["prod-1", "prod-2"]


def test_a_plugin_is_found_through_its_config_map_or_answered_from_a_file(undry, repo):
    with serve(services.plugin) as service:
        document = set_of({"plugin": {"configMapRef": {"name": "p"}}}, "{{name}}")
        write_files(repo.path, {"set.yaml": document, "plugin.yaml": plugin_config("p", service.url)[0]})
        flags = ("--token", f"{service.url}=PLUGIN_TOKEN")
        assert names(undry("apps", "-o", "json", *flags, cwd=repo, env={"PLUGIN_TOKEN": "plugin-token"}).ok()) == [
            "one"
        ]
    write_files(repo.path, {"results.json": '[{"name": "two"}]'})
    assert names(undry("apps", "-o", "json", "--generator-results", "fleet=results.json", cwd=repo).ok()) == ["two"]


def test_a_cluster_decision_is_read_from_the_repository(undry, repo):
    document = set_of({"clusterDecisionResource": {"configMapRef": "placements", "name": "shop"}}, "{{name}}")
    write_files(repo.path, {"all.yaml": [document, *cluster_resources()]})
    assert names(undry("apps", "all.yaml", "-o", "json", cwd=repo).ok()) == ["in-cluster", "prod-1"]
    assert names(undry("apps", "-o", "json", cwd=repo).ok()) == ["in-cluster", "prod-1"]


def test_the_lock_answers_for_a_forge_that_is_gone(undry, repo):
    with serve(services.github) as service:
        github = {"api": service.url, "owner": "acme", "repo": "gitops", "labels": ["preview"]}
        write_files(repo.path, {"set.yaml": set_of({"pullRequest": {"github": github}}, "pr-{{number}}")})
        undry("lock", cwd=repo).ok()
    assert names(undry("apps", "--offline", "-o", "json", cwd=repo).ok()) == ["pr-131"]
