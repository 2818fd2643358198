"""Record Argo CD's answers: `python -m tests.golang.template.record`. $ARGOCD_LAB_DIR names a running lab."""

import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.golang.template.cases import ANSWERS, all_expressions, ask_argo_cd
from tools.lab import Lab


@contextmanager
def running_lab():
    if folder := os.environ.get("ARGOCD_LAB_DIR"):
        yield Lab(Path(folder))
        return
    with tempfile.TemporaryDirectory(prefix="template-") as scratch:
        lab = Lab(Path(scratch, "lab"))
        try:
            lab.up(hydrator=False, controller=False)
            yield lab
        finally:
            lab.down()


def main():
    with running_lab() as lab:
        answers = {expression: ask_argo_cd(lab, expression) for expression in all_expressions()}
    lines = (json.dumps({expression: answer}, ensure_ascii=False)[1:-1] for expression, answer in answers.items())
    ANSWERS.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    print(f"{len(answers)} expressions, {sum('error' in answer for answer in answers.values())} of them errors")


if __name__ == "__main__":
    main()
