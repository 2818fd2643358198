"""Prometheus metrics. No label names an app or a branch, so their number stays fixed."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _counter(name: str, text: str, label: str) -> Counter:
    return Counter(f"undry_{name}", text, [label], registry=REGISTRY)


HYDRATIONS = _counter("hydrations", "Finished hydrations of a branch.", "result")
POLLS = _counter("polls", "Finished polls of a repository.", "result")
WEBHOOKS = _counter("webhooks", "Webhook deliveries, by HTTP status.", "code")
WRITES = _counter("kubernetes_writes", "Write requests to Kubernetes.", "kind")
WATCH_FAILURES = _counter("watch_failures", "Lists and watches that failed.", "kind")
DURATION = Histogram(
    "undry_hydration_seconds",
    "From taking a branch's Lease to having pushed it or failed.",
    buckets=(0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600),
    registry=REGISTRY,
)
APPLICATIONS = Gauge("undry_applications", "Applications by hydration phase.", ["phase"], registry=REGISTRY)
BRANCHES = Gauge("undry_branches", "Branches that are hydrated.", registry=REGISTRY)
RUNNING = Gauge("undry_hydrations_running", "Branches that this replica is working on.", registry=REGISTRY)
STANDING_BACK = Gauge("undry_standing_back", "1 while Argo CD's own hydrator is on.", registry=REGISTRY)
