"""How expanding one matrix scales, for each kind of template, beside real Argo CD.

    python -m bench.appsets [--apps 10000] [--lab DIR | --no-lab]

Times are of the expansion alone. undry's are the least processor time of several runs, in its one thread; Argo CD's
are the elapsed time of one call of its API. The exit status is 1 if ten times the apps take over twelve times as long.
"""

import argparse
import gc
import sys
import tempfile
import time
from pathlib import Path

from tools.lab import Lab, LabError
from undry.appset import expand
from undry.cli.main import collect_rarely
from undry.model.config.file import Instance
from undry.model.objects import Resource
from undry.model.options import Options
from undry.model.problems import Origin
from undry.sources.catalog import Catalog
from undry.sources.context import InstanceContext
from undry.sources.repo_view import RepoView
from undry.sources.services import Services

CLUSTERS = 20
GREATEST_RATIO = 12
UNTYPED = """\
metadata:
  name: {{ .app }}-{{ .cluster }}
  labels:
    team: {{ .team }}
spec:
  project: default
  destination:
    server: {{ .server }}
    namespace: {{ .app }}
  source:
    repoURL: https://git.example.com/fleet.git
    path: apps/{{ .app }}
    helm:
      valueFiles:
        - values.yaml
        - values-{{ .cluster }}.yaml
  {{- if .team }}
  syncPolicy:
    automated:
      prune: true
  {{- end }}
"""


def template(tag):
    app, cluster, team, server = (tag % name for name in ("app", "cluster", "team", "server"))
    source = {"repoURL": "https://git.example.com/fleet.git", "path": f"apps/{app}"}
    spec = {
        "project": "default",
        "destination": {"server": server, "namespace": app},
        "source": source | {"helm": {"valueFiles": ["values.yaml", f"values-{cluster}.yaml"]}},
        "syncPolicy": {"automated": {"prune": True}},
    }
    return {"template": {"metadata": {"name": f"{app}-{cluster}", "labels": {"team": team}}, "spec": spec}}


# For each kind: its part of the spec, and the set's annotations.
KINDS = {
    "flat": (template("{{%s}}"), {}),
    "Go": (template("{{ .%s }}") | {"goTemplate": True}, {}),
    "${{ }}": (template("${{ .%s }}"), {"undry.dev/expressions": "true"}),
    "untypedTemplate": ({"untypedTemplate": UNTYPED}, {}),
}
STOCK = ("flat", "Go")


def application_set(kind, count):
    apps = [{"app": f"app-{number}", "team": f"team-{number % 7}"} for number in range(count // CLUSTERS)]
    clusters = [{"cluster": f"c{number}", "server": f"https://c{number}.example.com"} for number in range(CLUSTERS)]
    matrix = {"matrix": {"generators": [{"list": {"elements": apps}}, {"list": {"elements": clusters}}]}}
    spec, annotations = KINDS[kind]
    metadata = {"name": "bench", "namespace": "argocd", "annotations": annotations}
    head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": metadata}
    return head | {"spec": spec | {"generators": [matrix]}}


def best_times(generate, documents, runs, clock):
    """The sizes take turns, so that a busy moment does not fall on one alone. Also gives the last result."""
    best = [float("inf")] * len(documents)
    for _ in range(runs):
        for index, document in enumerate(documents):
            result = None
            gc.collect()
            start = clock()
            result = generate(document)
            best[index] = min(best[index], clock() - start)
    return best, sorted(result, key=lambda application: application["metadata"]["name"])


def measure(context, lab, sizes, runs):
    def ours(document):
        return [one.document for one in expand(Resource(document, Origin("bench.yaml")), context).applications]

    print(f"{'':16}{sizes[0]:>9,}{sizes[1]:>9,}{'ratio':>7}   Argo CD{sizes[0]:>9,}{sizes[1]:>9,}")
    wanted, worst = None, 0
    for kind in KINDS:
        documents = [application_set(kind, size) for size in sizes]
        (small, large), applications = best_times(ours, documents, runs, time.process_time)
        wanted = wanted or applications
        assert len(applications) == sizes[1] and applications == wanted, f"{kind} yields other Applications"
        line = f"{kind:16}{small:8.3f}s{large:8.3f}s{large / small:7.1f}"
        if lab and kind in STOCK:
            try:
                times, theirs = best_times(lab.generate, documents, 1, time.perf_counter)
                assert theirs == wanted, f"Argo CD yields other Applications for {kind}"
                line += f"{'':10}{times[0]:8.3f}s{times[1]:8.3f}s"
            except (LabError, TimeoutError) as refusal:
                line += f"   {refusal}"
        print(line, flush=True)
        worst = max(worst, large / small)
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--apps", type=int, default=10_000, help="the larger size, a multiple of 200")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--lab", type=Path, help="the state directory of a running lab; by default one is started")
    parser.add_argument("--no-lab", action="store_true", help="leave out Argo CD, which takes a minute or more")
    arguments = parser.parse_args()
    # As the command does.
    collect_rarely()
    with tempfile.TemporaryDirectory() as folder, Services(Options(directory=Path(folder, "empty"))) as services:
        Path(folder, "empty").mkdir()
        context = InstanceContext(services, RepoView.preview(services), Instance("default"), Catalog())
        lab = None if arguments.no_lab else Lab(arguments.lab or Path(folder, "lab"))
        try:
            if lab and not arguments.lab:
                lab.up(hydrator=False, controller=False)
            worst = measure(context, lab, (arguments.apps // 10, arguments.apps), arguments.runs)
        finally:
            if lab and not arguments.lab:
                lab.down()
    return int(worst > GREATEST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
