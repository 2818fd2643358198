import re

import pytest

from tests.golang.template.campaign import disagreements
from tests.golang.template.cases import all_expressions, ask_argo_cd, ask_undry, recorded_answers, template_of
from undry.golang.sprig import APPSET_FUNCTIONS
from undry.golang.sprig.crypto import REFUSED
from undry.golang.template.builtins import BUILTINS
from undry.golang.template.syntax.lexer import tokenize

ANSWERS = recorded_answers()
# Go's reasons for these quote values that may be secret, speak of reflection, or come from another library.
OWN_WORDING = re.compile(
    r"(error calling (?:eq|len|index|call|substr|decryptAES|urlParse|semver\w*|\w*[rR]egex\w+|\w+Json|\w+Yaml\w*)): .*",
    re.DOTALL,
)


def comparable(answer):
    return answer | {"error": OWN_WORDING.sub(r"\1", answer["error"])} if "error" in answer else answer


@pytest.mark.parametrize("expression", ANSWERS, ids=lambda expression: expression[:60])
def test_expression_gives_what_argo_cd_gave(expression):
    assert comparable(ask_undry(expression)) == comparable(ANSWERS[expression])


def test_every_expression_is_recorded():
    assert list(ANSWERS) == all_expressions(), "run: python -m tests.golang.template.record"
    assert len(ANSWERS) >= 400


def test_every_function_is_in_a_recorded_expression_that_succeeds():
    working = (template_of(expression)[0] for expression, answer in ANSWERS.items() if "output" in answer)
    used = {token.text for text in working for token in tokenize(text, "{{", "}}") if token.kind == "identifier"}
    # Data holds no functions, so `call` can only fail. test_box.py covers the refusals.
    assert {*APPSET_FUNCTIONS, *BUILTINS} - used == {"call", *REFUSED}


@pytest.mark.lab
def test_recorded_answers_are_still_argo_cds(lab):
    sample = list(ANSWERS)[::10]
    assert {each: ask_argo_cd(lab, each) for each in sample} == {each: ANSWERS[each] for each in sample}


@pytest.mark.lab
def test_random_expressions_agree_with_argo_cd(lab):
    assert list(disagreements(lab, count=600, seed=1)) == []
