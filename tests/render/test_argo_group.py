import pytest

from undry.render.sandbox.mentions import DISCOVERY, mentions_in

WORKFLOW = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\n"


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        pytest.param(WORKFLOW, False, id="workflow"),
        pytest.param('rules:\n  - apiGroups: ["argoproj.io"]\n', False, id="role"),
        pytest.param("apiVersion: argoproj.io/v1alpha1\nkind: {{ .Values.type }}\n", True, id="templated-kind"),
        pytest.param(f"{WORKFLOW}---\nkind: {{{{ .x }}}}\napiVersion: argoproj.io/v1alpha1\n", True, id="both"),
    ],
)
def test_only_argo_cds_use_of_the_group_needs_discovery(text, needed):
    assert bool(mentions_in(text.encode()) & DISCOVERY) == needed
