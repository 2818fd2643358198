"""What `undry explain` costs for one field, as a ratio to a plain loop of helm and kustomize in the same run.

    python -m bench.explain [--apps 1000] [--runs 5]

The exit status is 1 if a figure is over its bound. It needs Linux, and a machine that is doing nothing else.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from bench.fleet import Bench, median, row, table

BOUND = 0.05
IMAGE = "spec.template.spec.containers[name=main].image"
# An image is made of several lines, and so takes more trial renders than most fields.
QUESTIONS = {
    "`explain`, a Helm app's image": ("svc0000-dev", "Deployment/svc0000-dev", IMAGE),
    "`explain`, a Kustomize app's image": ("svc0005-dev", "Deployment/svc0005", IMAGE),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--apps", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="undry-bench-") as folder:
        bench = Bench(Path(folder), args.apps)
        bench.undry("render")
        loop = bench.loop()
        costs = {
            name: median([bench.undry("explain", *question, cold=False) for _ in range(args.runs)])
            for name, question in QUESTIONS.items()
        }
    table(f"Work, {args.apps:,} apps, warm cache", "× loop", "Bound", "Seconds", "Peak MB")
    row("loop", 1, "", f"{loop.seconds:.2f}", "")
    for name, cost in costs.items():
        row(name, f"{cost.seconds / loop.seconds:.3f}", BOUND, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}")
    return int(any(cost.seconds / loop.seconds > BOUND for cost in costs.values()))


if __name__ == "__main__":
    sys.exit(main())
