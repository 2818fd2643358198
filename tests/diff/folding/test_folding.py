"""What a preview folds, what it must not, and that nothing goes uncounted."""

import copy
import json
import random

import pytest

from tests.diff.folding.accounting import counted, fields_by_visibility
from tests.diff.manifests import crd, deployment, resource, secret
from undry.diff.formats.markdown import format_markdown
from undry.diff.formats.text import format_text
from undry.diff.report import encode_report
from undry.diff.summary import compare_outputs


def preview(before, after, **options):
    return format_text(compare_outputs({"shop": (before, after)}), **options)


def said(text):
    return " ".join(text.split())


def labelled(obj, version):
    labels = {"helm.sh/chart": f"shop-{version}", "app.kubernetes.io/version": version}
    obj["metadata"]["labels"] = labels
    if obj["kind"] == "Deployment":
        obj["spec"]["template"]["metadata"]["labels"] = dict(labels)
    return obj


def test_upgrade_shows_the_real_change_and_counts_the_rest():
    def release(version, mode):
        web = deployment(image=f"shop:{version}", env={"MODE": mode}, annotations={"checksum/config": version[2] * 64})
        return [labelled(obj, version) for obj in (web, *(resource("Service", f"port{n}") for n in range(20)))]

    sides = release("1.1.0", "safe"), release("1.2.0", "permissive")
    text = preview(*sides)
    assert text.startswith("Causes\n  CHART   shop 1.1.0 → 1.2.0\n")
    assert "shop:1.1.0 → shop:1.2.0" in text
    assert [line[1:].strip() for line in text.splitlines() if line.startswith(("+", "-"))] == [
        "value: safe",
        "value: permissive",
    ]
    assert "Folded in 21 resources: 44 version labels, 1 checksum, 1 image named above." in said(text)
    assert "replace the pods of 1 workload" in said(text)
    full = preview(*sides, full=True)
    assert "+    helm.sh/chart: shop-1.2.0" in full
    assert "Service port19" in full
    assert "Folded" not in full


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_saved_report_is_folded_and_full_unfolds_it(undry, form):
    saved = encode_report(compare_outputs({"shop": [[labelled(resource("Service"), it)] for it in ("1.0.0", "2.0.0")]}))
    folded, full = (undry("diff", "--report", "-", "-o", form, *more, stdin=saved) for more in ([], ["--full"]))
    assert folded.code == full.code == 1
    assert "helm.sh/chart" not in folded.stdout
    assert "+    helm.sh/chart: shop-2.0.0" in full.stdout


def test_hash_suffix_is_folded_where_it_is_used():
    def generated(suffix, colour):
        web = deployment()
        web["spec"]["template"]["spec"]["volumes"] = [{"name": "settings", "configMap": {"name": f"settings-{suffix}"}}]
        return [web, resource("ConfigMap", f"settings-{suffix}", data={"colour": colour})]

    text = preview(generated("2456789bcd", "red"), generated("fghkmt2456", "blue"))
    assert "+  colour: blue" in text
    assert "Deployment" not in text
    assert "2 hash suffixes" in text


def at(path, value):
    *parents, key = path
    return at(parents, {key: value}) if parents else {key: value}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (("spec", "selector", "app.kubernetes.io/version"), "v1", "v2"),
        (("spec", "template", "metadata", "labels", "version"), "v1", "v2"),
        (("spec", "volumeClaimTemplates", "metadata", "labels", "helm.sh/chart"), "a-1", "a-2"),
        (("spec", "metadata", "annotations", "upstream-hash-by"), "cookie", "address"),
        (("spec", "metadata", "annotations", "git-commit"), "a" * 40, "b" * 40),
        (("spec", "checksum"), "a" * 64, "b" * 64),
        (("spec", "configMap", "name"), "one-2456789bcd", "other-fghkmt2456"),
        (("spec", "image"), "shop:1", "elsewhere/shop:2"),
        (("spec", "description"), "first", "second"),
    ],
)
def test_what_only_looks_mechanical_is_shown(path, old, new):
    before, after = (
        [labelled(resource("Thing", **at(path, value)), version)] for value, version in ((old, "1"), (new, "2"))
    )
    assert any(line.startswith("+") and line.endswith(new) for line in preview(before, after).splitlines())


def test_image_that_is_the_whole_change_keeps_its_lines():
    assert "+          image: shop:2" in preview([deployment()], [deployment(image="shop:2")])


def test_crd_is_summarised():
    common = [f"option{number}" for number in range(50)]
    before = crd(v1alpha1=common, v1=[*common, "legacyTimeout"])
    after = crd(required=["option7"], v1=[*common, "retryBudget"], v2=common)
    version = after["spec"]["versions"][0]
    version["served"] = False
    version["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["option3"]["type"] = "integer"
    after["spec"]["scope"] = "Cluster"
    lines = preview([before], [after]).splitlines()
    assert lines[lines.index("- version v1alpha1") :][:6] == [
        "- version v1alpha1",
        "+ version v2: served, 51 fields",
        "! v1 served: true → false",
        "- v1 removed: spec.legacyTimeout",
        "! v1 newly required: spec.option7",
        "+ v1 added: spec.retryBudget; changed: spec.option3 (type)",
    ]
    assert "+  scope: Cluster" in lines
    assert len(lines) < 40


def test_new_crd_is_summarised():
    text = preview([], [crd(v1=[f"option{number}" for number in range(50)])])
    assert "+ version v1: served, 51 fields" in text
    assert "scope: Namespaced" in text
    assert "option7" not in text


@pytest.mark.parametrize("spec", [None, [], {"versions": "v1"}, {"versions": [None, {"name": 1, "schema": []}]}])
def test_malformed_crd_is_still_previewed(spec):
    whole = crd(v1=list("abcdefghij"))
    assert "routes.example.com" in preview([whole], [whole | {"spec": spec}])
    assert "routes.example.com" in preview([whole | {"spec": spec}], [whole])


def dashboard(indent, **changed):
    panels = {f"panel{number}": {"title": str(number), "width": 6} for number in range(40)}
    return [resource("ConfigMap", data={"a.json": json.dumps(panels | changed, indent=indent)})]


def test_large_file_is_told_by_its_keys():
    text = preview(dashboard(2), dashboard(4, panel3={"title": "3", "width": 12}))
    assert '! data["a.json"]: 160 lines added, 160 removed\n!   panel3.width: 6 → 12\n' in text
    assert "panel4" not in text
    assert "only formatting or comments differ" in preview(dashboard(2), dashboard(4))
    assert "+   added: extra0, extra1" in preview(dashboard(2), dashboard(2, **{f"extra{n}": [n] for n in range(20)}))


def test_small_edit_to_a_large_file_is_shown():
    assert '+        "width": 12' in preview(dashboard(2), dashboard(2, panel3={"title": "3", "width": 12}))


@pytest.mark.parametrize("before", [[], [resource("ConfigMap")], [resource("ConfigMap", data={"b": "b"})]])
def test_new_large_file_is_told_by_its_size(before):
    text = preview(before, dashboard(2))
    assert '+ data["a.json"]: 162 lines' in text
    assert "panel4" not in text


def test_changes_that_are_summarised_alike_are_not_called_the_same():
    def rules(word):
        return [resource("ConfigMap", data={"a": f"{word}\n" * 50})]

    text = format_text(compare_outputs({"a": (rules("one"), rules("two")), "b": (rules("one"), rules("three"))}))
    assert "The same change" not in text


def test_long_preview_has_one_line_for_each_field_and_no_secret():
    def objects(password, number):
        webs = [deployment(f"web{n}", env={"N": str(number + n), "URL": f"db://{password}@db"}) for n in range(6)]
        return [*webs, secret(password=password)]

    text = preview(objects("correct-horse", 10), objects("battery-staple", 20))
    assert '! spec.template.spec.containers[name=web3].env[name=N].value: "13" → "23"\n' in text
    assert "env[name=URL].value: db://********@db  # changed\n" in text
    assert "horse" not in text
    assert "staple" not in text


def edit_at_random(objects, chance):
    def visit(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            is_identity = key in ("apiVersion", "kind", "name")
            if isinstance(value[key], dict | list):
                visit(value[key])
            elif not is_identity and chance.random() < rate:
                token = f"{chance.getrandbits(64):016x}"
                value[key] = f"{token}\n" * 60 if key == "file" else token
        if isinstance(value, dict) and "kind" not in value and chance.random() < rate / 4:
            value[f"new{chance.getrandbits(32)}"] = {"nested": chance.getrandbits(32)}

    rate, edited = chance.choice([0.03, 0.2, 0.6]), copy.deepcopy(objects)
    visit(edited)
    return edited


@pytest.mark.parametrize("seed", range(40))
def test_every_changed_field_is_shown_or_counted(seed):
    checksums = {"checksum/a": "a" * 16, "checksum/b": "b" * 16}
    before = [
        deployment(f"web{n}", env={"A": "a", "B": "b"}, annotations=dict(checksums), replicas=n) for n in range(3)
    ]
    before += [resource("ConfigMap", data={"file": "line\n" * 60, "small": "s"}), crd(v1=list("abcdefghijkl"))]
    before = [labelled(obj, "1.0.0") for obj in before]
    after = edit_at_random(before, random.Random(seed))
    report = compare_outputs({"shop": (before, after)})
    markdown = format_markdown(report)
    shown, unseen = fields_by_visibility(before, after, markdown)
    assert len(unseen) == counted(markdown), unseen
    assert fields_by_visibility(before, after, format_markdown(report, full=True))[1] == []
    assert shown or unseen or not report.apps


def test_image_that_moves_to_another_resource_is_no_cause():
    assert "IMAGE" not in preview([deployment("old")], [deployment("new")])
