"""The APIs that a fleet's CRDs add to each cluster. They are looked for only where a chart or a plugin asks."""

from collections import defaultdict
from collections.abc import Iterable

from undry.fleet.app import App
from undry.fleet.execution.engine import Engine
from undry.fleet.execution.schedule import in_parallel
from undry.render.sandbox.mentions import CRDS
from undry.sources.catalog import Catalog, InstalledApis


def installed_apis(engine: Engine, catalog: Catalog, apps: Iterable[App]) -> dict[str, InstalledApis]:
    """What `catalog` has stays, or a chart that installs a CRD only where it is missing would never settle."""
    by_cluster: dict[str, list[App]] = defaultdict(list)
    for app in apps:
        by_cluster[catalog.cluster_key(app.application.spec.destination)].append(app)
    installed: dict[str, InstalledApis] = {}
    for cluster, its_apps in by_cluster.items():
        answers = (source.request.answers for app in its_apps for source in engine.plan(app).sources)
        if not (asking := next((it for it in answers if it and it.needs_installed_apis), None)):
            continue
        providers = [app for app in its_apps if engine.problem(app) or engine.plan(app).mentions(CRDS)]
        with engine.expecting(providers):
            results = [apis for _, apis in in_parallel(engine.installed_by, providers, engine.services.jobs)]
        apis = catalog.installed_apis.get(cluster, InstalledApis()).apis.union(*filter(None, results))
        # Without a list, all other APIs are unknown anyway.
        found = InstalledApis(apis, None in results and asking.cluster.listed is not None)
        installed |= {cluster: found} if any(found) else {}
    return installed
