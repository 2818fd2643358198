"""The unchanged lines that a report keeps, so that the page can show a whole resource."""

from tests.diff.manifests import deployment, secret
from tests.support.documents import application
from undry.diff.compare import compare_app
from undry.diff.masking.masker import DiffMasker, Side


def compare(old, new):
    masker = DiffMasker()
    masker.learn(old, new)
    return compare_app("shop", old, new, masker)


def with_values(name, replicas):
    values = {"aPhrase": "correct-horse", **{f"key{number}": number for number in range(9)}, "replicas": replicas}
    return application(name, name, source={"helm": {"valuesObject": values}})


def test_own_application_is_whole_and_masked():
    sides = (Side(with_values("shop", count), [secret(phrase="correct-horse")]) for count in (1, 2))
    assert "aPhrase: ********\n" in compare(*sides).application.context[0]


def test_inline_values_that_may_be_secrets_of_other_apps_are_left_out():
    found = compare(*(Side(with_values("root", n), [with_values("child", n), deployment(replicas=n)]) for n in (1, 2)))
    assert "horse" not in repr(found)
    assert [bool(change.context) for change in (found.application, *found.resources)] == [False, False, True]
