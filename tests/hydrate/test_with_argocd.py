"""Against real Argo CD: the same branches as its hydrator writes, and branches that it syncs."""

import json
import os
import subprocess
import sys

import pytest

from tests.hydrate.world import NOTES, World, changes, chart, content, hydrated_app, plain
from tests.support.charts import publish
from tests.support.documents import application, config_map
from tests.support.labs import unique, unique_url
from tests.support.repos import Repo, make_bare
from tools.lab import wait
from undry.golang.yaml.reader import load, load_all

MESSAGES = {
    "plain": "One line",
    "references": (
        'Bump <shop> & "cart"\nover two lines\n\nA body, \u2028é.  \n\n\n# Not a comment\n\n'
        "Signed-off-by: A <a@example.com>\n"
        "Argocd-reference-commit-author: Zoë O'Neil <zoe@example.com>\n"
        "Argocd-reference-commit-date: 2026-01-02T03:04:05.5+01:00\n"
        "Argocd-reference-commit-subject: Fix it\n"
        'Argocd-reference-commit-body: "Two\\nlines"\n'
        "Argocd-reference-commit-sha: NOT-A-SHA\n"
        "Argocd-reference-commit-repourl: https://git.example.com/acme/shop\n"
    ),
    "no-author": "Subject\n\nArgocd-reference-commit-sha: abcdef1\nArgocd-reference-commit-author: nobody\n",
    "not-last": "Subject\n\nArgocd-reference-commit-author: A. B <a@example.com>\n\nText after it",
}


def tree(repo, branch):
    """Mode and blob id by path."""
    lines = (line.split(maxsplit=3) for line in repo.git("ls-tree", "-r", branch).splitlines())
    return {path: (mode, blob) for mode, _, blob, path in lines}


def manifests(repo, branch):
    return {path: entry for path, entry in tree(repo, branch).items() if path.endswith("/manifest.yaml")}


@pytest.fixture
def in_lab(lab):
    """Runs Argo CD's hydrator, and removes the Applications afterwards."""
    created = []

    def hydrate(apps):
        created.extend(app["metadata"]["name"] for app in apps)
        return lab.hydrate(apps)

    yield hydrate
    for name in set(created):
        if lab.get("Application", name):
            lab.delete("Application", name)


def applications(repo):
    return [load(file.read_text()) for file in sorted((repo / "apps").iterdir())]


def test_the_branches_are_those_of_argocds_hydrator(lab, in_lab, undry, tmp_path):
    url, files = unique_url(), {}
    for case in MESSAGES:
        place = {"branch": f"env/{case}", "url": url, "targetRevision": case}
        files |= plain(unique(), staging="env/next" if case == "plain" else None, **place)
    place = {"branch": "env/references", "url": url, "targetRevision": "references"}
    files |= chart(unique(), helm={"values": "colour: red", "parameters": [{"name": "a", "value": "b c"}]}, **place)
    odd, overlay = unique(), unique()
    files |= plain(odd, **place) | {
        f"src/{odd}/map.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: a, annotations: {}}"
    }
    files |= plain(overlay, kustomize={"namePrefix": "p-"}, **place)
    world = World(undry, tmp_path, files | {f"src/{overlay}/kustomization.yaml": "resources: [map.yaml]"}, url)
    for case, message in MESSAGES.items():
        world.work.branch(case, "main")
        world.merge({}, message)
    lab.map(url, (theirs := world.server.bare(tmp_path / "theirs.git")).path)
    in_lab(applications(world.work))
    world.push()

    assert world.server.refs().keys() == theirs.refs().keys()
    for branch in ("env/next", *(f"env/{case}" for case in MESSAGES)):
        ours = tree(world.server, branch)
        for path, entry in tree(theirs, branch).items():
            mode = ours.pop(path)[0]
            if not path.endswith("README.md"):
                assert (mode, world.server.read(branch, path)) == (entry[0], theirs.read(branch, path)), path
        assert set(ours) == (set() if branch == "env/plain" else {"undry.index"})
        log = ("log", f"--notes={NOTES}", "--format=%B%x00%N%x00", branch)
        assert world.server.run(*log) == theirs.run(*log)

    world.flags = ["--repo-map", f"{url}={theirs}"]
    world.work.switch("main")
    assert {app["status"] for app in world.run("verify", "env/references", "-o", "json").ok().json()["apps"]} == {"ok"}
    assert set(changes(world.push()).values()) == {"unchanged"}


def test_either_hydrator_takes_over_from_the_other(lab, in_lab, undry, tmp_path):
    url, shop, cart = unique_url(), unique(), unique()
    world = World(undry, tmp_path, chart(shop, url=url) | plain(cart, url=url), url)
    world.push()
    written, tip = manifests(world.server, "env/dev"), world.server.sha("env/dev")
    sha = world.merge({"README": "A new dry commit, so that Argo CD really renders"})
    lab.map(url, world.server.path)
    assert {(it["drySHA"], it["hydratedSHA"]) for it in in_lab(applications(world.work))} == {(sha, tip)}
    assert world.note() == {"drySha": sha}

    sha = world.merge(content(cart, "two"))
    for name in (shop, cart):
        lab.delete("Application", name)
    assert {it["drySHA"] for it in in_lab(applications(world.work))} == {sha}
    assert manifests(world.server, "env/dev")[f"{shop}/manifest.yaml"] == written[f"{shop}/manifest.yaml"]
    world.run("verify", "env/dev").ok()
    assert set(changes(world.push()).values()) == {"unchanged"}
    world.edit("env/dev", {f"{cart}/manifest.yaml": "kind: Pod\n", "undry.index": None})
    assert world.run("verify", "env/dev").code == 1


@pytest.mark.slow
@pytest.mark.timeout(3000)
def test_a_generated_fleet_has_the_same_blobs_and_modes(lab, in_lab, undry, tmp_path, pytestconfig):
    """HYDRATE_FLEET_APPS=200 makes this the full comparison. Twelve apps stand for each source type otherwise."""
    count = int(os.environ.get("HYDRATE_FLEET_APPS", 0))
    tool = pytestconfig.rootpath / "tools/make-fleet"
    subprocess.run([sys.executable, tool, tmp_path / "fleet", "--apps", str(count or 40)], check=True)
    work, url, prefix = Repo(tmp_path / "fleet"), unique_url(), unique()[-6:]
    old_url = work.git("remote", "get-url", "origin")
    for file in (work / "apps").iterdir():
        file.write_text(file.read_text().replace(old_url, url).replace("{name: svc", f"{{name: t{prefix}svc"))
        if not count and not file.name.startswith(("svc0000", "svc0005", "svc0009")):
            file.unlink()
    work.commit()
    work.git("remote", "set-url", "origin", url)
    ours, theirs = work.bare(tmp_path / "ours.git"), work.bare(tmp_path / "theirs.git")
    lab.map(url, theirs.path)
    apps = applications(work)
    # Argo CD renders all apps of a branch at once, and on a small machine its own time limits then end them.
    for batch in (apps[start : start + 25] for start in range(0, len(apps), 25)):
        work.commit()
        work.push(theirs, "main")
        in_lab(batch)
        for app in batch:
            lab.delete("Application", app["metadata"]["name"])
    undry("hydrate", "--push", "--repo-map", f"{url}={ours}", cwd=work.path, timeout=1200).ok()
    found = [
        {k: v for it in ("dev", "staging", "prod") for k, v in manifests(repo, f"env/{it}").items()}
        for repo in (ours, theirs)
    ]
    assert found[0] == found[1] and len(found[0]) == (count or 12)


def synced(lab, app):
    """Apply and sync an Application, and return its live ConfigMaps."""
    name = app["metadata"]["name"]
    lab.ensure("Namespace", name)
    lab.apply(app)
    lab.refresh(name)
    before = lab.get("Application", name)["status"].get("history", [])
    lab.api(f"v1/applications/{name}/sync", {"prune": True})

    def status():
        found = lab.get("Application", name)["status"]
        assert found.get("operationState", {}).get("phase") not in ("Error", "Failed"), found["operationState"]
        return found.get("history", []) != before and found["operationState"]["phase"] == "Succeeded"

    wait("the sync", status)
    return json.loads(lab.kubectl("get", "configmaps", "-n", name, "-ojson"))["items"]


def test_stock_argocd_syncs_what_undry_hydrated(lab_without_hydrator, undry, tmp_path):
    lab, url, name = lab_without_hydrator, unique_url(), unique()
    world = World(undry, tmp_path, chart(name, url=url), url)
    world.push()
    # Were Argo CD to render the dry source, it would find this.
    world.merge({f"src/{name}/values.yaml": "colour: never-hydrated"})
    lab.map(url, world.server.path)
    assert [it["data"]["colour"] for it in synced(lab, hydrated_app(name, url=url))] == ["grey"]
    assert lab.get("Application", name)["status"]["sync"]["revision"] == world.server.sha("env/dev")
    lab.delete("Application", name)


def test_an_ordinary_app_moves_to_another_repository_and_back_unnoticed(lab_without_hydrator, undry, tmp_path):
    lab, name, url, target_url = lab_without_hydrator, unique(), unique_url(), unique_url()
    charts = f"https://charts.example.com/{name}"
    sources = [
        {"repoURL": charts, "chart": "web", "targetRevision": "1.0.0", "helm": {"valueFiles": ["$own/values.yaml"]}},
        {"repoURL": url, "targetRevision": "main", "ref": "own", "path": "extra"},
    ]
    app = application(name, sources=sources)
    world = World(
        undry,
        tmp_path,
        {"apps/web.yaml": app, "values.yaml": "colour: red", "extra/a.yaml": config_map("a", b="c")},
        url,
    )
    publish(tmp_path / "charts", "web-1.0.0")
    lab.map(url, world.server.path)
    for address, folder in (
        (charts, tmp_path / "charts"),
        (target_url, (target := make_bare(tmp_path / "target.git")).path),
    ):
        lab.map(address, folder)
        world.map(address, folder)
    original = synced(lab, app)
    assert len(original) == 2

    def compiled():
        [document] = load_all(world.run("compile", "apps/web.yaml").ok().stdout)
        return document

    world.merge({"undry.yaml": {"hydrate": {"rules": [{"repoURL": target_url, "branch": "live"}]}}})
    world.push()
    # The same uid and resourceVersion show that nothing was even rewritten.
    assert synced(lab, compiled()) == original
    assert lab.get("Application", name)["status"]["sync"]["revision"] == target.sha("live")
    world.merge({"undry.yaml": None})
    assert compiled()["spec"] == app["spec"] and synced(lab, compiled()) == original
    lab.delete("Application", name)
