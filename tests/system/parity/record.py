"""Record Argo CD's answers to the parity cases."""

import argparse
import contextlib
import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from tests.system.parity.cases import FOLDER, all_cases, write_answers
from tests.system.parity.harness import ask_argo_cd
from tests.system.parity.scene import Scene
from tools.lab import Lab


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.system.parity.record", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="TOPIC[/CASE]", help="globs; default: all")
    parser.add_argument("--changed", action="store_true", help="only new and edited cases")
    args = parser.parse_args()
    cases = [c for c in all_cases() if any(fnmatch(str(c), p) or fnmatch(c.topic, p) for p in args.patterns)]
    if not cases:
        parser.error("no case matches")
    if args.changed:
        cases = [case for case in cases if not case.answer or case.answer["question"] != case.digest]
    running, surprises = os.environ.get("ARGOCD_LAB_DIR"), 0
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parity-")))
        private = Lab(scratch / "lab")
        stack.callback(private.down)
        for case in cases:
            lab = Lab(Path(running)) if running and not case.changes_lab else private
            if lab is private:
                private.up(hydrator=False)
            answer = ask_argo_cd(lab, Scene(case, scratch / "cases" / str(case)))
            write_answers(FOLDER / f"{case.topic}.yaml", {case.name: answer})
            surprising = ("error" in answer) != ("fails" in case.fields)
            surprises += surprising
            print(f"{'UNEXPECTED ' * surprising}{case}: {answer.get('error') or len(answer['objects'])}", flush=True)
    if surprises:
        print(f"{surprises} unexpected: a case has `fails` exactly if Argo CD fails", file=sys.stderr)
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
