"""Rules of the design that neither the type checker nor import-linter can state."""

import re
from collections import Counter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src/undry"
MODULES = {str(file.relative_to(SOURCE)): file.read_text() for file in SOURCE.rglob("*.py")}


@pytest.mark.parametrize(
    ("pattern", "homes"),
    [
        (r"\bfresh=True", ("fleet/variation.py", "hydrate/inspect/verify.py")),
        (r"(?<!case )\bGone\(\)", ("fleet/coverage.py",)),
        (r"\btime\.sleep\b", ("sources/retry.py", "controller/")),
        (r"\bBOM_UTF16", ("golang/text.py",)),
    ],
)
def test_a_rule_has_one_home(pattern, homes):
    found = [name for name, text in MODULES.items() if re.search(pattern, text)]
    assert found
    assert [name for name in found if not name.startswith(homes)] == []


@pytest.mark.parametrize("pattern", [r'" in [\w.]+\.(message|hint)\b', r"argocd_version *[<>]"])
def test_nothing_branches_on_wording_or_on_a_version_number(pattern):
    assert [name for name, text in MODULES.items() if re.search(pattern, text)] == []


def test_no_folder_is_crowded():
    sizes = Counter(name.rpartition("/")[0] for name in MODULES if not name.endswith("__init__.py"))
    assert {folder for folder, size in sizes.items() if size > 15} <= {"cli/commands", "operations", "golang/sprig"}
