"""`undry cmp` against the lab's cluster. Its repo server reaches no plugin socket, so the tests call the command."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.compile.scenes import (
    EDGE,
    apps_of,
    at_url,
    documents,
    dynamic,
    every_form,
    given,
    helm_app,
    project,
    ref,
    shared,
)
from tests.support.documents import IN_CLUSTER, application, config_map
from tests.support.labs import unique, unique_url
from undry.golang.yaml.reader import load, load_all
from undry.model.objects import with_metadata

GUIDE = Path(__file__).parents[2] / "docs/sidecar.md"
ALLOWLIST = [{"kind": "ConfigMap"}, {"kind": "Secret", "name": "db"}]
PASSWORD = dynamic("password", ref(".data.password", "Secret", "db"))


def from_guide(kind):
    blocks = re.findall(r"```yaml\n(.*?)```", GUIDE.read_text(), re.DOTALL)
    return next(it for block in blocks for it in load_all(block) if it.get("kind") == kind)


@pytest.fixture
def sidecar(undry, repo, lab, tmp_path_factory):
    """Runs the guide's command for an Application, as `getPluginEnvs` and the plugin server would."""
    _, *command = load(from_guide("ConfigMap")["data"]["plugin.yaml"])["spec"]["generate"]["command"]

    def generate(app):
        lab.kubectl("create", "--dry-run=server", "--validate=strict", "-f", "-", stdin=json.dumps(app))
        copy, spec, source = tmp_path_factory.mktemp("copy"), app["spec"], app["spec"]["source"]
        shutil.copytree(repo.path, copy, ignore=shutil.ignore_patterns(".git"), dirs_exist_ok=True)
        env = {
            "KUBECONFIG": lab.kubeconfig,
            "KUBE_VERSION": "1.34.3",
            "KUBE_API_VERSIONS": "apps/v1,v1",
            "ARGOCD_APP_NAME": app["metadata"]["name"],
            "ARGOCD_APP_NAMESPACE": spec["destination"]["namespace"],
            "ARGOCD_APP_PROJECT_NAME": spec["project"],
            "ARGOCD_APP_REVISION": repo.sha(),
            "ARGOCD_APP_SOURCE_REPO_URL": source["repoURL"],
            "ARGOCD_APP_SOURCE_PATH": source["path"],
            "ARGOCD_APP_SOURCE_TARGET_REVISION": source["targetRevision"],
            "ARGOCD_APP_PARAMETERS": json.dumps(source["plugin"].get("parameters")),
        }
        return undry(*command, cwd=copy / source["path"], env=env)

    return generate


@pytest.fixture
def publish(undry, repo, lab):
    """Commits files, with the repository's URL in them changed to one that the lab serves."""
    url = unique_url()
    repo.git("remote", "set-url", "origin", url)
    lab.map(url, repo.path)

    def commit(files):
        repo.commit({name: at_url(content, url) for name, content in files.items()})
        return url

    return commit


def create_project(undry, lab, **spec):
    name = unique("plugin")
    lab.apply(*documents(undry("compile", "-", stdin=json.dumps(project(name, **spec)))))
    return name


def test_lookups_left_to_the_plugin_give_what_undry_renders(undry, lab, namespace, sidecar, publish):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": "m4rked"}}
    lab.apply(*(with_metadata(it, namespace=namespace) for it in (EDGE, secret)))
    owner = create_project(undry, lab, namespaceReadOnlyAllowlist=ALLOWLIST, allowLiveParameters=True)
    spec = {"project": owner, "destination": {"server": IN_CLUSTER, "namespace": namespace}}
    forms, _ = every_form(spec, f"{namespace}-")
    declared = spec | {"dynamicParameters": [dynamic("domain", ref(".data.dollars"))]}
    apps = [
        forms[3],
        forms[-1],
        helm_app(f"{namespace}-secret", spec, dynamicParameters=[PASSWORD], valuesRef={"name": "base"}),
        application(f"{namespace}-overlay", "overlay", source={"substitute": True}, **declared),
    ]
    publish({"apps.yaml": [*apps, shared("base", a=1), project(owner, namespaceReadOnlyAllowlist=ALLOWLIST)]})
    ours = apps_of(undry("render", "--live", "-ojson", env={"KUBECONFIG": lab.kubeconfig}).ok())
    assert given(ours[f"{namespace}-secret"]["objects"]) == {"a": 1, "password": "m4rked"}

    compiled = [it for it in documents(undry("compile", "--plugin")) if it["kind"] == "Application"]
    theirs = {it["metadata"]["name"]: documents(sidecar(it)) for it in compiled}
    assert theirs == {name: app["objects"] for name, app in ours.items()}


def test_an_app_of_apps_gets_compiled_children_and_no_secret_in_them(undry, repo, lab, sidecar, publish, cluster):
    owner = create_project(undry, lab, namespaceReadOnlyAllowlist=ALLOWLIST)
    spec = {"project": owner}
    pinned = helm_app("pinned", spec, valuesRef={"name": "base"}, dynamicParameters=[dynamic("d", ref(".data.d"))])
    root = application(unique("root"), "apps", source={"plugin": {"name": "undry"}})
    url = publish({"root.yaml": root, "apps/a.yaml": [pinned, shared("base", a=1)]})
    undry("lock", *cluster(config_map("edge", d="eu"))).ok()
    publish({"apps/b.yaml": helm_app("secret", spec, dynamicParameters=[PASSWORD])})

    children = documents(sidecar(at_url(root, url)))
    assert children == apps_of(undry("render", "-ojson"))[root["metadata"]["name"]]["objects"]
    assert [child["spec"]["source"].get("plugin", {}).get("name") for child in children] == [None, "undry"]
    assert given(lab.manifests(with_metadata(children[0], name=unique("child")))) == {"a": 1, "d": "eu"}


def test_only_the_clusters_projects_decide_what_the_plugin_reads(undry, lab, namespace, sidecar, publish):
    lab.apply(with_metadata(config_map("edge", d="eu"), namespace=namespace))
    generous = {"namespaceReadOnlyAllowlist": ALLOWLIST, "allowLiveParameters": True}
    trusted, tenant = create_project(undry, lab, **generous), create_project(undry, lab)
    destination = {"destination": {"server": IN_CLUSTER, "namespace": namespace}}
    lookups = [dynamic("d", ref(".data.d"))]
    own = helm_app(unique("own"), destination | {"project": tenant}, dynamicParameters=lookups)
    child = helm_app("child", destination | {"project": trusted}, dynamicParameters=lookups)
    url = publish({"own.yaml": own, "claimed.yaml": project(tenant, **generous), "apps/child.yaml": child})

    def parent(owner):
        source = {"plugin": {"name": "undry"}}
        return application(unique("root"), "apps", url=url, source=source, project=owner)

    assert "does not allow reading ConfigMap" in sidecar(documents(undry("compile", "own.yaml", "--plugin"))[0]).stderr
    refused = sidecar(parent(tenant))
    assert (refused.code, refused.stdout) == (2, "") and "of the parent app, does not allow reading" in refused.stderr
    assert documents(sidecar(parent(trusted)))[0]["spec"]["source"]["helm"]["parameters"][0]["value"] == "eu"


def test_outside_argo_cd_it_says_what_it_is_for(undry):
    result = undry("cmp")
    assert result.code == 2 and "build environment is not set" in result.stderr
