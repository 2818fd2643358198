"""What one API server cannot show: other versions of Kubernetes, and input that is not even of the right type."""

import pytest

from tools.differential.mutations import mutations, read_seeds
from undry.check.apiserver.field import Field, Target
from undry.check.apiserver.kinds import refusals
from undry.check.apiserver.metadata import object_metadata
from undry.model.kubernetes.immutable import refused_edits


def pod(**container):
    return {"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [{"name": "web", "image": "web", **container}]}}


# The releases are those in which Kubernetes turned each feature gate on by default.
@pytest.mark.parametrize(
    ("obj", "since"),
    [(pod(env=[{"name": "1st value"}]), 32), (pod(restartPolicy="Never"), 35)],
    ids=["RelaxedEnvironmentVariableValidation", "ContainerRestartRules"],
)
def test_a_rule_that_kubernetes_relaxed(obj, since):
    assert refusals(obj, Target(since - 1))
    assert not refusals(obj, Target(since))


def with_each_value(value, wrong):
    """Copies with one value, at any depth, replaced."""
    for step in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for new in (wrong, *with_each_value(value[step], wrong)):
            copy = value.copy()
            copy[step] = new
            yield copy


@pytest.mark.slow
@pytest.mark.parametrize("wrong", [None, 1.5, "text", [None, [1]], {"a": {}}], ids=repr)
def test_a_value_of_any_type_is_survived(wrong):
    refused = 0
    for seed in read_seeds():
        for obj in with_each_value(seed, wrong):
            refused += bool([*refusals(obj, Target(34)), *object_metadata(Field(obj, Target(34)))])
            refused_edits(seed, obj)
            refused_edits(obj, seed)
    assert refused > 100


def test_no_message_quotes_a_value_of_a_secret():
    secrets = [seed for seed in read_seeds() if seed["kind"] == "Secret"]
    judged = [(it.obj, refusal) for it in mutations(secrets, 150, 0) for refusal in refusals(it.obj, Target(34))]
    assert judged
    for obj, refusal in judged:
        values = [value for key in ("data", "stringData") for value in (obj.get(key) or {}).values()]
        assert not [value for value in values if len(str(value)) > 3 and str(value) in refusal.message + refusal.hint]
