"""undry against the recorded answers of other versions of Argo CD.

The oldest gets every case, and the others those where their answer is not the default's. With PARITY_VERSION set,
that version alone gets every case.
"""

import os
import re

import pytest

from tests.appset.cases import cluster_resources, make_repository, stock_cases
from tests.appset.conftest import ORIGIN, context_for
from tests.system.parity import versions
from tests.system.parity.harness import as_text, check_undry
from tests.system.parity.scene import Scene
from tools.conda import CHECKOUT
from tools.lab.builds import BUILDS, DEFAULT_VERSION
from undry.appset import expand
from undry.fleet.app import define_app
from undry.model.objects import Resource

OTHERS = [version for version in versions.recorded_versions() if version != DEFAULT_VERSION]
CHOSEN = os.environ.get("PARITY_VERSION")
STOCK = stock_cases()


def chosen(cases):
    return [
        pytest.param(version, case, id=f"{version}/{case}")
        for version in OTHERS
        for case in cases
        if CHOSEN in (None, version) and versions.can_be_asked(version, case)
        if version == (CHOSEN or OTHERS[0]) or versions.is_special(version, case)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(("version", "case"), chosen(versions.all_cases()))
def test_undry_gives_that_versions_answer(version, case, undry, tmp_path):
    check_undry(undry, Scene(case, tmp_path), versions.answer_of(version, case), version)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return make_repository(tmp_path_factory.mktemp("fleet")).path


@pytest.mark.parametrize(("version", "case"), chosen(versions.set_cases()))
def test_a_set_gives_that_versions_applications(version, case, fleet):
    answer = versions.answer_of(version, case)
    assert answer, f"run `python -m tests.system.parity.record --version {version} {case}`"
    with context_for(fleet, cluster_resources(), offline=True, argocd_version=BUILDS[version].argocd) as context:
        expansion = expand(Resource(STOCK[case.name], ORIGIN), context)
        ours = [define_app(Resource(it.document, ORIGIN), context).document for it in expansion.applications]
    assert bool(expansion.errors) == ("error" in answer), (expansion.errors, answer.get("error"))
    assert as_text(case, ours) == as_text(case, answer.get("objects", []))


@pytest.mark.parametrize("version", versions.recorded_versions())
def test_the_manual_has_the_counts(version):
    row = re.search(rf"(?m)^\| {BUILDS[version].argocd} \|.*", (CHECKOUT / "docs/compatibility.md").read_text())
    asked = [case for case in versions.every_case() if versions.can_be_asked(version, case)]
    special = sum(versions.is_special(version, case) for case in asked)
    assert f"| {len(asked)} | {special} |" in row[0]
