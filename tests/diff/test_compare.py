import json

import pytest

from tests.diff.manifests import changed_lines, compared, deployment, encoded, resource, secret
from undry.diff.compare import compare_app
from undry.diff.digest import digest_of
from undry.diff.masking.masker import DiffMasker, Side
from undry.golang.yaml.reader import load_all
from undry.golang.yaml.writer import dump_all
from undry.model.config.diff import NoiseRule
from undry.model.secrets import MASK, Masker


def config(name="web", **data):
    return resource("ConfigMap", name, data=data)


def only_diff(before, after):
    (change,) = compared(before, after).resources
    return change.diff


def test_order_of_objects_and_keys_is_no_change():
    before, after = [config(a="1", b="2"), deployment()], [deployment(), config(b="2", a="1")]
    assert compared(before, after) is None
    assert digest_of(before) == digest_of(after)


@pytest.mark.parametrize(("old", "new"), [(1, True), (0, False), (1, "1"), (None, ""), ({}, []), ("a", "a\n")])
def test_values_that_look_alike_differ(old, new):
    before, after = [resource("Thing", spec={"x": old})], [resource("Thing", spec={"x": new})]
    removed, added = ([line[1:] for line in changed_lines(only_diff(before, after)) if line[0] == s] for s in "-+")
    assert removed != added
    assert digest_of(before) != digest_of(after)


def test_hunk_names_its_field():
    assert only_diff([deployment()], [deployment(image="shop:2")]) == (
        "@@ spec.template.spec.containers[name=web].image @@\n"
        "     spec:\n"
        "       containers:\n"
        "         - name: web\n"
        "-          image: shop:1\n"
        "+          image: shop:2\n"
    )


def test_inserted_list_entry_leaves_its_neighbours_alone():
    diff = only_diff([deployment(env={"A": "a", "C": "c"})], [deployment(env={"A": "a", "B": "b", "C": "c"})])
    assert changed_lines(diff) == ["+- name: B", "+value: b"]
    assert "env[name=B]" in diff


def test_order_within_a_list_is_a_change():
    assert compared([deployment(env={"A": "a", "B": "$(A)"})], [deployment(env={"B": "$(A)", "A": "a"})])


def test_multi_line_text_is_compared_by_line():
    lines = [f"option{number} = on" for number in range(50)]
    edited = [*lines[:20], "option20 = off", *lines[21:]]
    diff = only_diff([config(**{"app.ini": "\n".join(lines)})], [config(**{"app.ini": "\n".join(edited)})])
    assert changed_lines(diff) == ["-option20 = on", "+option20 = off"]
    assert diff.startswith('@@ data["app.ini"] @@')
    assert len(diff.splitlines()) == 9


def test_json_on_one_line_is_spread_out():
    diff = only_diff([config(json='{"a":1,"b":{"c":2}}')], [config(json='{"a":1,"b":{"c":3}}')])
    assert changed_lines(diff) == ['-"c": 2', '+"c": 3']


def test_hash_suffixed_config_map_is_paired():
    app = compared([config("env-5g7gh5mgt5", a="1")], [config("env-k7m2c8b9fd", a="2")])
    assert [(change.name, change.change) for change in app.resources] == [("env-k7m2c8b9fd", "modified")]
    assert app.risks == []


def test_similar_names_are_not_paired():
    app = compared([config("env-production", a="1")], [config("env-staging123", a="1")])
    assert sorted(change.change for change in app.resources) == ["added", "removed"]


def test_overridden_duplicate_is_shown_as_such_and_is_no_risk():
    app = compared([config(a="1"), config(a="2")], [config(a="2")])
    (change,) = app.resources
    assert (change.change, changed_lines(change.diff)[-1], app.risks) == ("removed", '-a: "1"', [])
    assert change.diff.startswith("@@ a duplicate")


def test_nameless_objects_stay_apart():
    jobs = [{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"generateName": "m-"}, "spec": n} for n in "ab"]
    assert [(change.name, change.change) for change in compared(jobs, jobs[1:]).resources] == [("m-", "removed")]


def test_changed_secret_key_is_named_but_not_shown():
    diff = only_diff([secret(a="same-value", b="old-value", c="x")], [secret(a="same-value", b="new-value", d="x")])
    assert changed_lines(diff) == [f"-b: {MASK}", f"+b: {MASK}  # changed", f"-c: {MASK}", f"+d: {MASK}"]


def test_no_hash_depends_on_a_secret_value():
    def app(pin, suffix, checksum):
        pod = deployment(annotations={"checksum/secret": checksum * 64}, env={"FROM": f"db-{suffix}"})
        return [secret(f"db-{suffix}", pin=pin), pod]

    change = compared(app("1234", "5g7gh5mgt5", "a"), app("9999", "k7m2c8b9fd", "b"))
    assert change.before == change.after
    assert [(item.kind, item.change) for item in change.resources] == [
        ("Deployment", "modified"),
        ("Secret", "modified"),
    ]
    for leak in ("5g7gh5mgt5", "k7m2c8b9fd", "aaaa", "bbbb"):
        assert leak not in repr(change)


def test_checksum_is_shown_where_there_is_no_secret():
    before, after = ([deployment(annotations={"checksum/config": digit * 64})] for digit in "ab")
    assert "b" * 64 in only_diff(before, after)


def test_looked_up_value_is_masked_wherever_it_lands_and_still_counts_as_a_change():
    masker = Masker()
    masker.add(["first-token", "second-token"])
    before, after = ([config(ini=f"a={a}\nt={t}\n")] for a, t in ((1, "first-token"), (2, "second-token")))
    (change,) = compared(before, after, masker).resources
    assert changed_lines(change.diff) == ["-a=1", f"-t={MASK}", "+a=2", f"+t={MASK}"]


def test_digest_survives_hydration():
    rendered = [resource("Thing", metadata={"annotations": {}}, spec={"ratio": 1.0, "on": "yes"}), secret(a="b")]
    hydrated = [resource("Thing", spec={"ratio": 1, "on": "yes"}), secret(a="b")]
    assert digest_of(load_all(dump_all(hydrated))) == digest_of(rendered)
    assert digest_of(hydrated[:1]) != digest_of(rendered)


def test_image_changes_are_listed():
    app = compared([deployment(), deployment("old", "gone:1")], [deployment(image="shop:2")])
    assert [(image.before, image.after) for image in app.images] == [("gone:1", None), ("shop:1", "shop:2")]


@pytest.mark.parametrize(
    ("rule", "hidden"),
    [
        pytest.param(NoiseRule(annotations=("checksum/*",)), 1, id="annotation-at-any-depth"),
        pytest.param(NoiseRule(json_pointers=("/spec/*/metadata/annotations/checksum~1config",)), 1, id="pointer"),
        pytest.param(NoiseRule(json_pointers=("/**/annotations",)), 1, id="whole-map"),
        pytest.param(NoiseRule(labels=("checksum/*",)), 0, id="labels-are-not-annotations"),
        pytest.param(NoiseRule(annotations=("*",), kind="StatefulSet"), 0, id="other-kind"),
        pytest.param(NoiseRule(annotations=("*",), app="billing"), 0, id="other-app"),
    ],
)
def test_noise_rule_hides_and_counts_only_what_it_names(rule, hidden):
    old = Side(None, [deployment(annotations={"checksum/config": "a"})])
    new = Side(None, [deployment(image="shop:2", annotations={"checksum/config": "b"})])
    found = compare_app("shop", old, new, DiffMasker(), [rule])
    assert found.hidden.total() == hidden
    assert len(changed_lines(found.resources[0].diff)) == 4 - 2 * hidden


def test_noise_rule_hides_a_label_that_brings_its_map():
    new = Side(None, [resource("Service", metadata={"labels": {"helm.sh/chart": "a-2"}})])
    found = compare_app(
        "shop", Side(None, [resource("Service")]), new, DiffMasker(), [NoiseRule(labels=("helm.sh/chart",))]
    )
    assert (found.resources, found.hidden) == ([], {"helm.sh/chart": 1})


def test_field_that_differs_between_renders_is_marked():
    old = Side(None, [config(a="1", nonce="x")])
    new = Side(None, [config(a="2", nonce="y")], again=[config(a="2", nonce="z")])
    (change,) = compare_app("shop", old, new, DiffMasker()).resources
    assert change.unstable == ["data.nonce"]
    assert change.diff.startswith("@@ data.a, data.nonce (differs on every render) @@")


@pytest.mark.parametrize(
    "helm",
    [
        pytest.param(lambda value: {"values": f"level: info\nauth:\n  pin: {value}\n"}, id="values"),
        pytest.param(lambda value: {"valuesObject": {"level": "info", "pin": value}}, id="valuesObject"),
        pytest.param(lambda value: {"parameters": [{"name": "pin", "value": value}], "values": "info"}, id="parameter"),
    ],
)
@pytest.mark.parametrize(("first", "second"), [("k9z1", "q7x3"), ("first-marked", "second-marked")])
@pytest.mark.parametrize("fails", [False, True])
def test_inline_value_bound_for_a_secret_is_masked_in_the_application(helm, first, second, fails):
    def side(value, fails=False):
        document = resource("Application", api="argoproj.io/v1alpha1", spec={"source": {"helm": helm(value)}})
        return Side(document, None if fails else [secret(file=f"user=me\npin={value}\n")])

    old, new, masker = side(first), side(second, fails), DiffMasker()
    masker.learn(old, new)
    diff = compare_app("shop", old, new, masker).application.diff
    assert first not in diff
    assert second not in diff
    assert "pin" in diff
    assert MASK in json.dumps(changed_lines(diff))


def inline(**values):
    return resource("Application", api="argoproj.io/v1alpha1", spec={"source": {"helm": {"valuesObject": values}}})


def test_encoded_or_transformed_inline_values_are_masked_but_names_are_not():
    values = inline(pin=encoded("1234"), signingKey="seed-of-a-key", existingSecret="shared-tls", level="info")
    new = Side(values, [secret(pin="1234", derived="something else"), deployment(env={"TLS": "shared-tls"})])
    masker = DiffMasker()
    masker.learn(None, new)
    lines = changed_lines(compare_app("shop", None, new, masker).application.diff)
    assert lines[-4:] == ["+existingSecret: shared-tls", "+level: info", f"+pin: {MASK}", f"+signingKey: {MASK}"]


def test_public_hash_of_a_parent_does_not_depend_on_a_childs_inline_password():
    assert digest_of([inline(dbPassword="1234")]).public == digest_of([inline(dbPassword="9999")]).public
    assert digest_of([inline(maxToken=1024)]).public != digest_of([inline(maxToken=4096)]).public


@pytest.mark.parametrize(
    "output",
    [
        pytest.param(lambda it: [secret(password=it)], id="secret"),
        pytest.param(lambda it: [inline(apiKey=it)], id="inline-password"),
        pytest.param(lambda it: [config(url=f"pg://me:{it}@db")], id="url"),
        pytest.param(lambda it: [secret(a="shop:1.0", b="shop:2.0"), deployment(image=it)], id="image-in-a-secret"),
    ],
)
def test_digest_covers_what_is_masked(output):
    one, other = digest_of(output("shop:1.0")), digest_of(output("shop:2.0"))
    assert one.public == other.public
    assert one != other


def test_masked_images_are_still_told_apart():
    known = secret(a="shop:1.0", b="shop:2.0")
    app = compared([known, deployment(image="shop:1.0")], [known, deployment(image="shop:2.0")])
    assert [(image.before, image.after) for image in app.images] == [(MASK, MASK)]


def test_masked_change_in_json_on_one_line_is_marked():
    before, after = ([config(json=json.dumps({"a": a, "url": f"pg://me:{it}@db"}))] for a, it in ((1, "x1"), (2, "y2")))
    assert f'+"url": "pg://me:{MASK}@db"' in changed_lines(only_diff(before, after))


def test_a_childs_likely_credential_is_masked_where_no_render_can_tell():
    diff = only_diff([inline(database="summer24", tag="2024a1b2")], [inline(database="winter25", tag="2025c3d4")])
    assert changed_lines(diff) == [
        f"-database: {MASK}",
        f"+database: {MASK}  # changed",
        "-tag: 2024a1b2",
        "+tag: 2025c3d4",
    ]
