"""Record Argo CD's answers to the parity cases."""

import argparse
import contextlib
import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

from tests.appset import cases as stock
from tests.system.parity import versions
from tests.system.parity.cases import FOLDER, Case, all_cases, write_answers
from tests.system.parity.harness import ask_argo_cd
from tests.system.parity.scene import Scene
from tools.lab import Lab
from tools.lab.builds import BUILDS, DEFAULT_VERSION
from tools.lab.services import CONTROLLER


def record(lab: Lab, case: Case, scratch: Path) -> bool:
    """Whether the answer is of the kind that the case expects."""
    answer = ask_argo_cd(lab, Scene(case, scratch / "cases" / str(case)))
    expected = lab.version != DEFAULT_VERSION or ("error" in answer) == ("fails" in case.fields)
    if lab.version == DEFAULT_VERSION:
        write_answers(FOLDER / f"{case.topic}.yaml", {case.name: answer})
    else:
        versions.save(lab.version, case, answer)
    print(f"{'' if expected else 'UNEXPECTED '}{case}: {answer.get('error') or len(answer['objects'])}", flush=True)
    return expected


def record_sets(lab: Lab, cases: list[Case], scratch: Path) -> None:
    said = stock.ask_all(lab, scratch)
    for case in cases:
        versions.save(lab.version, case, versions.set_answer(case, said[case.name]))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.system.parity.record", description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="TOPIC[/CASE]", help="globs; default: all")
    parser.add_argument("--changed", action="store_true", help="only new and edited cases")
    parser.add_argument("--version", choices=BUILDS, default=DEFAULT_VERSION, help="default: %(default)s")
    args = parser.parse_args()
    known = all_cases() if args.version == DEFAULT_VERSION else versions.every_case()
    cases = [c for c in known if any(fnmatch(str(c), p) or fnmatch(c.topic, p) for p in args.patterns)]
    if not cases:
        parser.error("no case matches")
    if args.changed:
        cases = [case for case in cases if not versions.answer_of(args.version, case)]
    running, surprises = os.environ.get("ARGOCD_LAB_DIR") if args.version == DEFAULT_VERSION else None, 0
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="parity-")))
        private = Lab(scratch / "lab")
        stack.callback(private.down)
        for case in (case for case in cases if case.topic != versions.SETS):
            lab = Lab(Path(running)) if running and not case.changes_lab else private
            if lab is private:
                private.up(hydrator=False, version=args.version)
            surprises += not record(lab, case, scratch)
        if sets := [case for case in cases if case.topic == versions.SETS]:
            private.up(hydrator=False, controller=False, version=args.version)
            private.stop(CONTROLLER)
            record_sets(private, sets, scratch)
    if surprises:
        print(f"{surprises} unexpected: a case has `fails` exactly if Argo CD fails", file=sys.stderr)
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
