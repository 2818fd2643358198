"""`undry init --hydrate`, and moving a running fleet to hydration and back."""

import pytest

from tests.fleet.test_lost_apps import application_set
from tests.hydrate.test_with_argocd import synced
from tests.hydrate.world import World
from tests.support.documents import application, config_map
from tests.support.labs import unique, unique_url
from tools.lab import wait
from tools.lab.controllers import SET_CONTROLLER
from undry.golang.yaml.reader import load_all

SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "hunter2-2"}}


def labelled(name, path, env):
    return application(name, path) | {"metadata": {"name": name, "namespace": "argocd", "labels": {"env": env}}}


FILES = {"apps.yaml": [labelled("web-dev", "web", "dev"), labelled("db", "db", "prod"), application("tool", "web")]}
FILES |= {"web/a.yaml": config_map("a"), "db/secret.yaml": SECRET}


@pytest.mark.parametrize("existing", [{}, {"undry.yaml": "# Ours.\r\nversion: 1"}])
def test_init_proposes_rules_that_work_and_says_what_is_left(undry, tmp_path, existing):
    world = World(undry, tmp_path, FILES | existing)
    apps = {app["name"]: app for app in world.run("init", "--hydrate", "-o", "json").ok().json()["apps"]}
    assert (apps["web-dev"]["liveChanges"], apps["tool"]["liveChanges"]) == ([], [])
    assert "action: omit" in apps["db"]["error"] and "hunter2" not in apps["db"]["error"]
    assert (world.work.path / "undry.yaml").read_text().startswith("# Ours." if existing else "# Configuration")
    assert "2 of 3 apps are ready" in world.run("init", "--hydrate").ok().stdout
    world.merge({})
    branches = {it["branch"]: it["status"] for it in world.push(code=2)["branches"]}
    assert branches == {"env/dev": "pushed", "env/prod": "failed", "hydrated": "pushed"}


def test_a_parent_with_a_cluster_generator_moves_there_and_back_unnoticed(private_lab, undry, tmp_path):
    lab, url, name = private_lab, unique_url(), unique()
    spread = application_set(name, {"clusters": {}}, "{{server}}")
    spread["spec"]["template"]["spec"]["source"]["repoURL"] = url
    root = application("root", "apps", url=url)
    files = {"root.yaml": root, "apps/set.yaml": spread, "web/a.yaml": config_map("a", colour="red")}
    known = {"clusters": [{"name": "in-cluster", "labels": {"env": "dev"}}]}
    world = World(undry, tmp_path, files | {"undry.yaml": known}, url)
    lab.map(url, world.server.path)
    lab.ensure("Namespace", name)
    # Argo CD has this cluster, and undry is never told.
    other = {"name": "other", "server": "https://127.0.0.1:1"}
    metadata = {"name": "other", "namespace": "argocd", "labels": {"argocd.argoproj.io/secret-type": "cluster"}}
    lab.apply({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": other})
    lab.start(SET_CONTROLLER)

    def deploy(parent, revision):
        synced(lab, parent)
        child = f"{name}-in-cluster"

        def source():
            return (lab.get("Application", child) or {}).get("spec", {}).get("source", {}).get("targetRevision")

        wait("the child", lambda: source() == revision and lab.get("Application", f"{name}-other"))
        synced(
            lab,
            {key: lab.get("Application", child)[key] for key in ("apiVersion", "kind", "spec")}
            | {"metadata": {"name": child, "namespace": "argocd"}},
        )
        live = lab.get("ConfigMap", "a", name)["metadata"]
        kept = [lab.get("Application", it)["metadata"]["uid"] for it in (child, f"{name}-other")]
        return live["uid"], live["resourceVersion"], kept

    before = deploy(root, "HEAD")
    world.merge({"undry.yaml": known | {"hydrate": {"rules": [{"branch": "hydrated"}]}}})
    world.push()
    assert deploy(load_all(world.run("compile", "root.yaml").ok().stdout)[0], "hydrated") == before
    assert deploy(root, "HEAD") == before
