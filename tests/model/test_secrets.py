import base64
import json
from urllib.parse import quote

import pytest

from tests.diff.manifests import deployment, encoded, resource, secret
from undry.model.secrets import MASK, Masker, conceal, holds_secret_values

VALUE = "c0rrect/horse,battery'<staple>"


def masker(*values):
    made = Masker()
    made.add(list(values))
    return made


@pytest.mark.parametrize(
    "spelling",
    [
        pytest.param(VALUE, id="plain"),
        pytest.param(encoded(VALUE), id="base64"),
        pytest.param(quote(VALUE, safe=""), id="in-a-url"),
        pytest.param(VALUE.replace("'", "''"), id="single-quoted-yaml"),
        pytest.param(VALUE.replace(",", "\\,"), id="helm-parameter"),
        pytest.param(VALUE.replace("<", "\\u003c").replace(">", "\\u003e"), id="go-json"),
    ],
)
def test_each_spelling_is_scrubbed(spelling):
    assert masker(VALUE).scrub(f"before {spelling} after") == f"before {MASK} after"


@pytest.mark.parametrize("prefix", ["", "u", "u:", "me:"])
def test_value_inside_longer_base64_is_scrubbed_at_any_offset(prefix):
    scrubbed = masker(VALUE).scrub(encoded(f"{prefix}{VALUE}@host"))
    start, end = scrubbed.split(MASK)
    assert len(start) <= 4
    assert len(end) <= 12


def test_short_value_is_scrubbed_only_where_it_stands_alone():
    assert masker("pin").scrub("pin=pin_x spinach") == f"{MASK}={MASK}_x spinach"


def test_overlapping_values_leave_no_remainder():
    assert masker("abcdefgh", "efghijkl").scrub("<abcdefghijkl>") == f"<{MASK}>"


def test_multi_line_value_keeps_the_line_count_and_is_found_when_indented():
    key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0\n-----END KEY-----"
    assert masker(key).scrub(f"a\n{key}\nb") == f"a\n{MASK}\n{MASK}\n{MASK}\nb"
    assert "MIIE" not in masker(key).scrub(key.replace("\n", "\n    "))


def test_empty_value_masks_nothing():
    assert masker("", " ").scrub("some text") == "some text"


@pytest.mark.parametrize(
    "obj",
    [
        pytest.param(secret(password=VALUE), id="data"),
        pytest.param(resource("Secret", stringData={"password": VALUE}), id="string-data"),
        pytest.param(resource("Secret", data={"password": VALUE}), id="not-base64"),
        pytest.param(resource("Secret", data=VALUE), id="not-a-map"),
        pytest.param(resource("Secret", stringData={"password": {"deep": [VALUE]}}), id="not-a-string"),
        pytest.param(resource("Template", api="x/v1", objects=[secret(password=VALUE)]), id="nested"),
        pytest.param(
            resource("Secret", metadata={"annotations": {"kubectl.kubernetes.io/last-applied-configuration": VALUE}}),
            id="last-applied",
        ),
    ],
)
def test_secret_is_blanked_without_changing_the_input(obj):
    original = json.dumps(obj)
    shown = json.dumps(conceal([obj]))
    assert "horse" not in shown
    assert encoded(VALUE) not in shown
    assert json.dumps(obj) == original


def test_value_of_a_secret_is_hidden_in_its_neighbours():
    _, shown = conceal([secret(password=VALUE), deployment(env={"URL": f"pg://me:{VALUE}@db"})])
    assert f"pg://me:{MASK}@db" in json.dumps(shown)


def test_names_and_keys_survive_a_secret_that_repeats_them():
    objects = [secret(password="password", database="storefront"), deployment("storefront-web")]
    hidden, kept = conceal(objects)
    assert list(map(str, hidden["data"])) == ["password", "database"]
    assert json.dumps(kept) == json.dumps(objects[1])


def test_binary_data_is_blanked():
    binary = base64.b64encode(bytes(range(200, 240))).decode()
    assert binary not in json.dumps(conceal([resource("Secret", data={"key": binary})]))


def test_concealed_objects_compare_as_the_originals():
    assert conceal([secret(a="one")]) == conceal([secret(a="one")])
    assert conceal([secret(a="one")]) != conceal([secret(a="two")])


@pytest.mark.parametrize(
    ("key", "value", "is_hidden"),
    [
        ("token", "7Gx2q", True),
        ("x", "k9z1", True),
        ("pin", "42", True),
        ("user", "admin", False),
        ("tls", "true", False),
    ],
)
def test_short_value_is_hidden_in_neighbours_unless_it_is_a_setting(key, value, is_hidden):
    _, shown = conceal([secret(**{key: value}), deployment(env={"LOGIN": f"shop {value} db"})])
    assert (f"shop {MASK} db" in json.dumps(shown)) == is_hidden


@pytest.mark.parametrize(
    "text",
    [
        "see postgres://shop:%s@db:5432/shop",
        "redis://:%s@cache",
        "http://ci:%s@proxy:3128",
        "https://%s-and-longer@github.com/acme/fleet.git",
        "https://gitlab.com/values.yaml?ref=main&private_token=%s",
        "amqp://me:a@%s@queue",
        "mysql://me:a/%s@db",
    ],
)
def test_credentials_in_a_url_need_not_be_known(text):
    assert "plum7Gx2" not in Masker().scrub(text % "plum7Gx2")


@pytest.mark.parametrize(
    "url",
    [
        "ssh://git@example.com:22/fleet.git",
        "oci://registry:5000/shop@sha256:0a",
        "pg://me:$(PASSWORD)@db",
        "pg://me:${PASSWORD}@db",
        "pg://me:<path:kv/db#password>@db",
        "https://example.com/a@b?page=2",
    ],
)
def test_url_without_credentials_stays(url):
    assert Masker().scrub(url) == url


WRAPPED = {
    "nested-list": resource("List", items=[resource("List", items=[secret(password=VALUE)])]),
    "secret-list": resource("SecretList", items=[{"metadata": {"name": "db"}, "stringData": {"password": VALUE}}]),
    "yaml-text": resource("ConfigMap", data={"all.yaml": f"kind: Secret\ndata:\n  password: {encoded(VALUE)}\n"}),
    "json-text": resource("ConfigMap", data={"all.json": json.dumps(secret(password=VALUE))}),
}


@pytest.mark.parametrize("obj", WRAPPED.values(), ids=WRAPPED)
def test_secret_is_found_in_a_wrapper(obj):
    shown = json.dumps(conceal([obj]))
    assert holds_secret_values([obj])
    assert "horse" not in shown and encoded(VALUE) not in shown


@pytest.mark.parametrize(
    ("value", "is_secret"),
    [
        ("", False),
        ("<path:secret/data/db#password>", False),
        ("<path:secret/data/db#password#2 | base64encode>\n", False),
        ("ref+vault://secret/db#/password", False),
        ("vault:secret/data/db#password", False),
        ("op://shop/db/password", False),
        ("${DB_PASSWORD}", False),
        ('{{hub fromSecret "shop" "db" "password" hub}}', False),
        ("ref+echo://hunter2", True),
        ("${DB_PASSWORD:-hunter2}", True),
        ("user=<path:secret/data/db#user> password=hunter2", True),
        ('{{ "hunter2" | base64enc }}', True),
        ("<hunter2>", True),
        ("$ECRET", True),
    ],
)
def test_secret_of_references_holds_no_secret(value, is_secret):
    assert holds_secret_values([secret(password=value)]) == is_secret
    assert holds_secret_values([resource("Secret", stringData={"password": value})]) == is_secret


def test_reference_counts_only_where_something_outside_resolves_it():
    annotated = resource(
        "Secret", metadata={"annotations": {"avp.kubernetes.io/path": "kv/db"}}, data={"a": "<password>"}
    )
    template = resource(
        "Template", objects=[secret(a="${PASSWORD}")], parameters=[{"name": "PASSWORD", "value": VALUE}]
    )
    assert not holds_secret_values([annotated])
    assert holds_secret_values([template])


def test_sensitive_annotation_counts_as_data():
    obj, known = resource("Secret", metadata={"annotations": {"example.com/token": VALUE, "team": "shop"}}), Masker()
    known.add_annotations(["example.com/token"])
    assert holds_secret_values([obj], known.annotations)
    shown = json.dumps(conceal([obj, deployment(env={"COPY": VALUE})], known))
    assert "horse" not in shown and '"team": "shop"' in shown
