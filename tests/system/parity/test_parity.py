import pytest

from tests.system.parity.cases import all_cases
from tests.system.parity.harness import ask_argo_cd, check_undry, same_objects
from tests.system.parity.scene import Scene

CASES = all_cases()


def sample():
    """The first success and the first failure of each topic."""
    usable = (case for case in reversed(CASES) if not case.changes_lab)
    return sorted({(case.topic, "fails" in case.fields): case for case in usable}.values(), key=str)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_undry_gives_argo_cds_answer(case, undry, tmp_path):
    check_undry(undry, Scene(case, tmp_path))


@pytest.mark.parametrize("case", sample(), ids=str)
def test_the_recording_is_current(case, lab, tmp_path):
    live = ask_argo_cd(lab, Scene(case, tmp_path))
    assert live.keys() == case.answer.keys(), live
    same_objects(case, live.get("objects", []), case.answer.get("objects", []))


def test_cases_expect_a_failure_exactly_where_argo_cd_fails():
    assert [str(case) for case in CASES if ("fails" in case.fields) != ("error" in (case.answer or {}))] == []
