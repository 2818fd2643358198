"""Planning and pushing as separate library calls, for Applications that no repository defines."""

import io

from tests.hydrate.world import content, hydrated_app, note_of, plain, statuses
from tests.support.repos import URL, make_repo
from undry import hydrate_apps
from undry.fleet.execution.engine import Engine
from undry.fleet.load import load_fleet
from undry.hydrate.blobs import Blobs
from undry.hydrate.planning.planner import plan_hydration
from undry.hydrate.planning.policy import Policy
from undry.hydrate.planning.scope import HydrationScope
from undry.hydrate.publishing.bundle import read_bundle, write_bundle
from undry.hydrate.publishing.push import push_plan
from undry.hydrate.remote.dry import DryRepoView
from undry.hydrate.remote.servers import Servers
from undry.model.objects import Resource
from undry.model.options import Options
from undry.model.problems import Origin, Problem
from undry.sources.services import Services


def hydrate(options, applications, **policy):
    stream = io.BytesIO()
    with Services(options) as services, Blobs() as blobs:
        view = DryRepoView.current(services, Servers(services, read=services.credentials), url=URL)
        fleet = load_fleet(Engine(services), view, resources=[Resource(app, Origin("cluster")) for app in applications])
        plan, _ = plan_hydration(HydrationScope(fleet, view, owner="cluster"), Policy(**policy), blobs)
        write_bundle(stream, plan, blobs)
    with Services(options) as services, Blobs() as blobs:
        servers = Servers(services, read=services.credentials)
        return push_plan(services, servers, read_bundle(io.BytesIO(stream.getvalue()), blobs), blobs).branches


def test_each_branch_has_its_own_outcome_and_projects_keep_their_paths(tmp_path):
    server = make_repo(tmp_path / "dry", content("shop", "1") | content("bank", "1")).bare(tmp_path / "dry.git")
    (tmp_path / "nowhere").mkdir()
    options = Options(directory=tmp_path / "nowhere", repo_map={URL: server.path}, cache_dir=tmp_path / "cache")

    def objection(app):
        return Problem("not permitted") if app.id.name == "bank" else None

    dev, prod = hydrate(options, [hydrated_app("shop"), hydrated_app("bank", "env/prod")], objection=objection)
    assert (dev.status, dev.dry_sha, dev.hydrated_sha) == ("pushed", server.sha("main"), server.sha("env/dev"))
    assert note_of(server, "env/dev") == {"drySha": server.sha("main")}
    assert (prod.status, prod.temporary, prod.apps[0].problem.message) == ("failed", False, "not permitted")

    intruder = hydrated_app("bank", at="shop")
    intruder["spec"]["project"] = "other"
    [dev] = hydrate(options, [intruder], guard_projects=True)
    assert dev.status == "failed" and "belongs to default/argocd/shop" in dev.apps[0].problem.message


def test_the_public_function_pushes_only_when_asked(make_world, tmp_path):
    world = make_world(plain("shop"))
    options = Options(directory=world.work.path, repo_map={URL: world.server.path}, cache_dir=tmp_path / "cache")
    outcomes = [statuses(hydrate_apps(push=push, options=options))["env/dev"] for push in (False, True, False)]
    assert outcomes == ["pending", "pushed", "current"]
