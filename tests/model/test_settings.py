import pytest

from tests.support.documents import application, config_map
from undry.model.objects import Resource
from undry.model.problems import Origin
from undry.model.settings.argocd_cm import Settings, read_settings
from undry.model.settings.build_options import split_build_options


def read(*objects):
    resources = [Resource(obj, Origin(f"{index}.yaml")) for index, obj in enumerate(objects)]
    settings, problems = read_settings(resources, allow_exec=False)
    return settings, [str(problem) for problem in problems]


def argocd_cm(data):
    return config_map("argocd-cm", **data)


def chart_app(**helm):
    return application(
        "argocd", "", url="https://argoproj.github.io/argo-helm", source={"chart": "argo-cd", "helm": helm}
    )


OPTIONS = {"kustomize.buildOptions": "--enable-helm"}


@pytest.mark.parametrize(
    "holder",
    [
        argocd_cm(OPTIONS),
        {"configs": {"cm": OPTIONS}},
        {"server": {"config": OPTIONS}},
        chart_app(valuesObject={"configs": {"cm": OPTIONS}}),
        chart_app(values="configs: {cm: {kustomize.buildOptions: --enable-helm}}"),
        chart_app(parameters=[{"name": r"configs.cm.kustomize\.buildOptions", "value": "--enable-helm"}]),
        {"apiVersion": "argoproj.io/v1beta1", "kind": "ArgoCD", "spec": {"kustomizeBuildOptions": "--enable-helm"}},
        {"apiVersion": "argoproj.io/v1beta1", "kind": "ArgoCD", "spec": {"extraConfig": OPTIONS}},
    ],
)
def test_build_options_are_read_wherever_they_are_kept(holder):
    settings, problems = read(holder)
    assert (settings.kustomize_build_options, problems) == (("--enable-helm",), [])


def test_reads_each_setting():
    data = {
        "kustomize.path.v4.5.7": "/custom-tools/kustomize",
        "helm.valuesFileSchemes": "s3, https,",
        "application.resourceTrackingMethod": "label",
        "application.instanceLabelKey": "example.com/app",
        "jsonnet.enable": "false",
        "sourceHydrator.commitMessageTemplate": "Deploy",
        "url": "https://argocd.example.com",
    }
    assert read(argocd_cm(data))[0] == Settings(
        kustomize_versions=("v4.5.7",),
        value_file_schemes=("s3", "https"),
        tracking_method="label",
        instance_label_key="example.com/app",
        disabled_types=("Jsonnet",),
        commit_message_template="Deploy",
    )


@pytest.mark.parametrize(
    ("text", "kept", "dropped"),
    [
        (
            "--load-restrictor LoadRestrictionsNone --enable-helm",
            "--load-restrictor LoadRestrictionsNone --enable-helm",
            (),
        ),
        ("--load_restrictor=LoadRestrictionsNone", "--load_restrictor=LoadRestrictionsNone", ()),
        ("--helm-command ./run.sh --enable-helm", "--enable-helm", ("--helm-command ./run.sh",)),
        ("--enable-exec -o out", "", ("--enable-exec", "-o out")),
        ("other/folder --reorder", "", ("other/folder", "--reorder")),
    ],
)
def test_build_options_pass_an_allowlist(text, kept, dropped):
    assert split_build_options(text, allow_exec=False) == (tuple(kept.split()), dropped)


def test_allow_exec_keeps_only_the_plugin_switches():
    text = "--enable-alpha-plugins --enable-exec --helm-command=x"
    assert split_build_options(text, allow_exec=True) == (
        ("--enable-alpha-plugins", "--enable-exec"),
        ("--helm-command=x",),
    )


@pytest.mark.parametrize(
    ("data", "warning"),
    [
        ({"kustomize.buildOptions": "--enable-exec"}, "--allow-exec"),
        ({"application.resourceTrackingMethod": "labels"}, "did you mean 'label'"),
        ({"resource.exclusions": "kinds: ["}, "resource.exclusions is not valid"),
        ({"plugin.yaml": "kind: ConfigManagementPlugin\nspec: {generate: {}}"}, "a plugin has no name"),
    ],
)
def test_warns(data, warning):
    (problem,) = read(argocd_cm(data))[1]
    assert problem.startswith("0.yaml: ")
    assert warning in problem


def test_argocd_cm_beats_chart_values_and_rivals_are_reported():
    by_label, by_both = ({"application.resourceTrackingMethod": it} for it in ("label", "annotation+label"))
    assert read(argocd_cm(by_label), {"configs": {"cm": by_both}})[0].tracking_method == "label"
    assert "is also set in 0.yaml" in read(argocd_cm(by_label), argocd_cm(by_both))[1][0]


def test_exclusions_beat_inclusions_which_apply_by_cluster():
    data = {
        "resource.exclusions": "[{apiGroups: ['*.cilium.io']}]",
        "resource.inclusions": "[{kinds: [Pod, Policy], clusters: ['https://prod*']}]",
    }
    excludes = read(argocd_cm(data))[0].excludes
    assert excludes("net.cilium.io", "Policy", "https://prod")
    assert excludes("", "Service", "https://prod")
    assert excludes("coordination.k8s.io", "Lease", "https://dev")
    assert not excludes("", "Pod", "https://prod")
    assert not excludes("", "Service", "https://dev")
