from tests.support.labs import unique
from tools.lab import wait
from tools.lab.cluster import collection
from undry.controller.cluster.informer import Informer, Query, key_of
from undry.controller.server import metrics
from undry.sources.kube import KubeClient, from_kubeconfig


class Delayed(KubeClient):
    """Its first watch starts late, and from a version that the server no longer has."""

    meanwhile = None

    def watch(self, *args, since, **options):
        if action := self.meanwhile:
            self.meanwhile, since = None, "1"
            action()
        return super().watch(*args, since=since, **options | {"seconds": 1})


def failed_watches():
    return metrics.REGISTRY.get_sample_value("undry_watch_failures_total", {"kind": "AppProject"}) or 0


def test_an_expired_watch_loses_no_change(lab_without_hydrator):
    lab, space, changes, failed_before = lab_without_hydrator, unique(), [], failed_watches()
    lab.ensure("Namespace", space)

    def create(name):
        head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject"}
        lab.kube("POST", collection("AppProject", space), head | {"metadata": {"name": name}, "spec": {}})

    create("goes")
    create("stays")
    with Delayed(from_kubeconfig(path=lab.kubeconfig)) as client:
        client.meanwhile = lambda: (lab.delete("AppProject", "goes", space), create("new"))
        query = Query("argoproj.io", "AppProject", space)
        informer = Informer(client, query, lambda it: key_of(it)[1], lambda *it: changes.append(it))
        thread = informer.start()
        try:
            wait("the changes", lambda: len(changes) >= 4)
            create("later")
            wait("the watch to go on", lambda: len(changes) >= 5)
        finally:
            informer.stop()
            thread.join()

    assert changes == [(None, "goes"), (None, "stays"), ("goes", None), (None, "new"), (None, "later")]
    assert failed_watches() == failed_before + 1
