"""The answers of other versions of Argo CD. A file in versions/ spells out only those that are not the default's."""

import json
from functools import cache
from pathlib import Path

from tests.appset import cases as stock
from tests.system.parity.cases import Case, all_cases, format_answer
from tests.system.parity.harness import as_text
from tools.lab.builds import BUILDS, DEFAULT_VERSION

FOLDER = Path(__file__).parent / "versions"
SETS = "stock-sets"


@cache
def set_cases() -> list[Case]:
    """The stock ApplicationSets of tests/appset, in the form of parity cases."""
    cases = []
    for name, document in stock.stock_cases().items():
        case = Case(SETS, name, {"appset": document["spec"]}, None)
        cases.append(Case(SETS, name, case.fields, set_answer(case, stock.answers()[name])))
    return cases


def set_answer(case: Case, said: dict) -> dict:
    return {"question": case.digest} | ({"objects": said["applications"]} if "applications" in said else said)


def every_case() -> list[Case]:
    return [*all_cases(), *set_cases()]


def recorded_versions() -> list[str]:
    return [version for version in BUILDS if version == DEFAULT_VERSION or (FOLDER / f"{version}.json").exists()]


@cache
def recording(version: str) -> dict[str, dict]:
    file = FOLDER / f"{version}.json"
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def answer_of(version: str, case: Case) -> dict | None:
    """None if the case was not put to that version as it now is."""
    entry = case.answer if version == DEFAULT_VERSION else recording(version).get(str(case))
    if not entry or entry["question"] != case.digest:
        return None
    return entry if entry.keys() & {"error", "objects"} else case.answer


def gist(version: str, case: Case, answer: dict) -> tuple[bool, str]:
    """What must be equal in two answers. The wording of errors need not be."""
    return "error" in answer, as_text(case, answer.get("objects", []), version)


def differs(version: str, case: Case, answer: dict) -> bool:
    return gist(version, case, answer) != gist(version, case, case.answer)


def save(version: str, case: Case, answer: dict) -> None:
    entries = recording(version)
    entries[str(case)] = answer if differs(version, case, answer) else {"question": case.digest}
    FOLDER.mkdir(exist_ok=True)
    lines = [format_answer(name, entry) for name, entry in sorted(entries.items())]
    (FOLDER / f"{version}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def is_special(version: str, case: Case) -> bool:
    answer = answer_of(version, case)
    return not answer or differs(version, case, answer)


def can_be_asked(version: str, case: Case) -> bool:
    """Before 3.4, the API renders a `sourceHydrator` app's hydrated branch, and not its dry source."""
    return (
        version in (DEFAULT_VERSION, "3.5")
        or not BUILDS[version].has_hydrator
        or "sourceHydrator" not in case.get("spec", {})
    )
