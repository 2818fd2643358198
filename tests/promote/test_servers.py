"""With a real forge and a real Argo CD."""

import pytest

from tests.hydrate.test_forges import Hosted
from tests.hydrate.test_with_argocd import synced
from tests.hydrate.world import World, content, hydrated_app, plain
from tests.promote.by_hand import LIVE, STAGING
from tests.support.labs import unique, unique_url
from tools.lab import wait

pytestmark = pytest.mark.slow


@pytest.mark.xdist_group("gitea")
def test_a_protected_branch_is_changed_through_pull_requests_however_they_are_merged(undry, gitea, tmp_path):
    def files(url):
        return plain("cart", LIVE, staging=STAGING, url=url) | plain("till", LIVE, staging=STAGING, url=url)

    def ship(value):
        repo.merge(content("cart", value) | content("till", value))
        repo.run("hydrate", "--push").ok()

    def propose(*args):
        return repo.run(*args, "--pr", "-o", "json").ok().json()["branches"][0]["pullRequest"]

    def merge(address, way):
        path = f"{repo.api}/pulls/{address.rpartition('/')[2]}"
        wait("the forge's check", lambda: gitea.api("GET", path)["mergeable"])
        gitea.api("POST", f"{path}/merge", {"Do": way})
        fetched = repo.fetched()
        return [
            fetched.read(LIVE, f"{app}/manifest.yaml").partition("value: ")[2].split()[0] for app in ("cart", "till")
        ]

    repo = Hosted(undry, gitea, tmp_path, files)
    ship("one")
    gitea.api("POST", f"{repo.api}/branch_protections", {"rule_name": LIVE})
    refused = repo.run("promote", LIVE, "--push")
    assert refused.code == 2 and "the branch is protected" in refused.stderr and "--pr" in refused.stderr
    assert merge(propose("promote", LIVE), "rebase") == ["one", "one"]
    ship("two")
    assert merge(propose("promote", LIVE), "rebase") == ["two", "two"]
    rollback = propose("rollback", LIVE, "--app", "cart")
    assert propose("rollback", LIVE, "--app", "cart") == rollback
    assert merge(rollback, "squash") == ["one", "two"]
    ship("three")
    assert merge(propose("hydrate", "--push"), "squash") == ["one", "three"]
    repo.run("verify", LIVE, write=None).ok()
    assert merge(propose("hold", LIVE, "--app", "cart", "--release"), "merge") == ["one", "three"]
    assert merge(propose("promote", LIVE, "--app", "cart"), "rebase") == ["three", "three"]
    history = repo.run("status", "--app", "cart", "-o", "json", write=None).ok().json()["branches"][0]["apps"][0]
    assert len(history["history"]) == 4 and history["live"]["current"] and not history["edited"]


def test_argocd_syncs_one_apps_rollback_while_its_neighbour_moves_forward(lab_without_hydrator, undry, tmp_path):
    lab, url, (cart, till) = lab_without_hydrator, unique_url(), (unique(), unique())
    place = {"staging": STAGING, "url": url}
    world = World(undry, tmp_path, plain(cart, LIVE, **place) | plain(till, LIVE, **place), url)
    lab.map(url, world.server.path)

    def ship(value):
        world.merge(content(cart, value) | content(till, value))
        world.push()
        world.run("promote", LIVE, "--push").ok()

    def running():
        return [it["data"]["value"] for name in (cart, till) for it in synced(lab, hydrated_app(name, LIVE, **place))]

    ship("one")
    ship("two")
    assert running() == ["two", "two"]
    world.run("rollback", LIVE, "--app", cart, "--push").ok()
    ship("three")
    assert running() == ["one", "three"]
    for name in (cart, till):
        lab.delete("Application", name)
