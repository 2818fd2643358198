"""Keeping generated values, on what Helm really generates."""

import base64
import hashlib
import subprocess

import bcrypt
import pytest

from tests.support.programs import program
from undry.diff.digest import digest_of
from undry.golang.yaml.reader import load_all
from undry.model.generated.fields import Generated
from undry.model.generated.keeping import keep

pytestmark = pytest.mark.slow


def manifest(kind, name, body):
    return f"---\napiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{body}\n"


def secret(name="db", **values):
    return manifest(
        "Secret", name, "data:\n" + "".join(f"  {key}: {{{{ {it} | b64enc }}}}\n" for key, it in values.items())
    )


def settings(text, name="web"):
    return manifest("ConfigMap", name, "data:\n  text: |\n" + "".join(f"    {line}\n" for line in text.split("\n")))


def pod(annotations, volume="none"):
    return manifest(
        "Pod", "web", f"  annotations: {{{annotations}}}\nspec: {{volumes: [{{configMap: {{name: {volume}}}}}]}}"
    )


@pytest.fixture
def render(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("apiVersion: v2\nname: web\nversion: 1.0.0\n")

    def render(template, times=1):
        """One process gives all the renders."""
        body = "".join(
            f"{{{{ with 1 }}}}{template}\n{{{{ end }}}}".replace("kind: ", f"turn: {n}\nkind: ") for n in range(times)
        )
        (tmp_path / "templates/all.yaml").write_text(body)
        objects = load_all(
            subprocess.run([program("helm"), "template", tmp_path], capture_output=True, check=True).stdout
        )
        turns = [obj.pop("turn") for obj in objects]
        return [[obj for obj, turn in zip(objects, turns, strict=True) if turn == n] for n in range(times)]

    return render


@pytest.fixture
def change(render):
    def change(before, after, *, rotate="", passwords=()):
        [old], renders = render(before), render(after, 2)
        return old, keep(Generated(*renders, lambda: passwords), old, lambda found: found.name == rotate)

    return change


def value(objects, key, name="db"):
    [data] = (obj["data"] for obj in objects if obj["metadata"]["name"] == name)
    return data[key] if key == "text" else base64.b64decode(data[key]).decode()


def annotations(objects):
    return next(obj["metadata"]["annotations"] for obj in objects if obj["kind"] == "Pod")


PASSWORD = "{{ $password := randAlphaNum 20 }}\n"
CA = '{{ $ca := genCAWithKey "ca" 9 (genPrivateKey "ecdsa") }}\n'


def certificate(variable, host):
    return f'{{{{ {variable} := genSignedCertWithKey "web" nil (list "{host}") 9 $ca (genPrivateKey "ecdsa") }}}}\n'


def tls(host="web.svc"):
    return (
        CA
        + certificate("$own", host)
        + secret("tls", crt="$own.Cert", key="$own.Key")
        + settings("{{ $ca.Cert | nindent 4 }}")
    )


KINDS = {
    "letters": secret(a="randAlphaNum 16"),
    "any-characters": secret(a="randAscii 24"),
    "bytes": secret(a="randBytes 24"),
    "uuid": settings("id={{ uuidv4 }}"),
    "in-a-url": secret(a='printf "pg://shop:%s@db/shop" (randAlphaNum 16)'),
    "two-in-a-line": settings('{"first":"{{ randBytes 20 }}","port":80,"second":"{{ randAlphaNum 9 }}"}'),
    "number": manifest("Service", "web", "spec: {ports: [{name: web, nodePort: {{ randInt 1 2000000000 }} }]}"),
    "name": manifest("Job", "migrate-{{ randAlphaNum 12 | lower }}", "spec: {}"),
    "clock": settings("built: {{ now }}"),
    "certificates": tls(),
}


@pytest.mark.parametrize("template", KINDS.values(), ids=KINDS)
def test_same_inputs_keep_every_byte_and_have_one_outline(render, template):
    renders = render(template, 12)
    for old, first, second in zip(renders, renders[1:], renders[2:], strict=False):
        kept = keep(Generated(first, second), old)
        assert (kept.objects, kept.new, kept.conflicts) == (old, [], [])
        assert Generated(old, first).outline() == Generated(first, second).outline()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param("password=%s\nport=80", "password=%s\nport=81", id="other-line"),
        pytest.param("password=%s", "level=debug\npassword=%s\nport=81", id="new-lines"),
        pytest.param("url=pg://shop:%s@old/shop", "url=pg://shop:%s@new/shop", id="same-line"),
        pytest.param("password=%s,port=80", "password=%s", id="text-removed"),
    ],
)
def test_edit_beside_a_generated_value_is_taken_and_the_value_kept(change, render, before, after):
    templates = [settings(text % "{{ randAlphaNum 20 }}") for text in (before, after)]
    old, kept = change(*templates)
    start = before.index("%s")
    assert (value(kept.objects, "text", "web"), kept.conflicts) == (
        after % value(old, "text", "web")[start : start + 20] + "\n",
        [],
    )
    assert Generated(*render(templates[0], 2)).outline() != Generated(*render(templates[1], 2)).outline()


def test_value_that_cannot_be_found_again_is_a_conflict(change):
    _, kept = change(settings("password={{ randAlphaNum 20 }}"), settings("[login]\nphrase: {{ randAlphaNum 20 }}"))
    assert kept.conflicts == [
        "the text around the generated value in ConfigMap web data.text has changed too much to find it"
    ]


def test_new_copies_and_hashes_get_the_kept_value(change):
    copies = secret("copy", url='printf "pg://shop:%s@db" $password') + pod("checksum: {{ sha256sum $password }}")
    old, kept = change(PASSWORD + secret(a="$password"), PASSWORD + secret(a="$password", b="randAlpha 9") + copies)
    password = value(old, "a")
    assert (value(kept.objects, "a"), value(kept.objects, "url", "copy")) == (password, f"pg://shop:{password}@db")
    assert annotations(kept.objects) == {"checksum": hashlib.sha256(password.encode()).hexdigest()}
    assert [str(field) for field in kept.new] == ["Secret db data.b"]


def test_given_value_replaces_a_generated_one(change):
    _, kept = change(secret(a="randAlphaNum 9", b="randAlphaNum 9"), secret(a='"chosen"', b="randAlphaNum 9"))
    assert value(kept.objects, "a") == "chosen"


def test_fields_that_come_to_share_a_value_are_a_conflict(change):
    _, kept = change(secret(a="randAlphaNum 9", b="randAlphaNum 9"), PASSWORD + secret(a="$password", b="$password"))
    assert "now shares its value" in kept.conflicts[0]


@pytest.mark.parametrize(
    ("user", "text", "restarts"), [("a", "one", set()), ("b", "one", {"secret", "all"}), ("a", "two", {"all"})]
)
def test_checksum_changes_only_with_what_it_may_cover(change, user, text, restarts):
    def chart(user, text):
        sums = "secret: {{ randAlphaNum 9 | sha256sum }}, all: {{ randAlphaNum 9 | sha256sum }}"
        return secret(a="randAlphaNum 9", user=f'"{user}"') + settings(text, "conf") + pod(sums, "conf")

    old, kept = change(chart("a", "one"), chart(user, text))
    assert {key for key, it in annotations(kept.objects).items() if it != annotations(old)[key]} == restarts


def test_rotation_renews_one_object_with_its_copies(change):
    chart = PASSWORD + secret(a="$password") + secret("other", a="randAlphaNum 9") + settings("pass={{ $password }}")
    old, kept = change(chart, chart, rotate="db")
    assert value(kept.objects, "text", "web") == f"pass={value(kept.objects, 'a')}\n" != value(old, "text", "web")
    assert value(kept.objects, "a", "other") == value(old, "a", "other")


def test_rotating_a_certificate_renews_its_key_and_authority_but_no_password(change):
    chart = tls() + secret(a="randAlphaNum 9")
    old, kept = change(chart, chart, rotate="tls")
    assert sorted(map(str, kept.new)) == ["ConfigMap web data.text", "Secret tls data.crt", "Secret tls data.key"]
    assert (value(kept.objects, "a"), kept.conflicts) == (value(old, "a"), [])


def test_certificate_for_other_names_is_a_conflict(change):
    assert "must now be for CN=web, shop.svc from CN=ca" in change(tls(), tls("shop.svc"))[1].conflicts[0]


def test_new_certificate_from_a_kept_authority_is_a_conflict(change):
    _, kept = change(tls(), tls() + certificate("$more", "more.svc") + secret("more", crt="$more.Cert"))
    assert kept.conflicts == ["Secret more data.crt is new, and belongs with a key or a certificate that is kept"]


def test_salted_hash_follows_its_password(change, render):
    first, second = (secret(a=f'htpasswd "me" "{it}"') for it in ("first", "second"))
    old, kept = change(first, first, passwords=["first"])
    assert kept.objects == old
    _, kept = change(first, second, passwords=["second"])
    assert bcrypt.checkpw(b"second", value(kept.objects, "a").removeprefix("me:").encode())
    assert "unknown value" in keep(Generated(kept.objects, old), old).conflicts[0]
    outlines = (
        Generated(it, other, lambda: ["first", "second"]).outline()
        for it, other in ((old, kept.objects), (kept.objects, old))
    )
    assert len(set(map(digest_of, outlines))) == 2


def test_edited_job_gets_a_new_name(change):
    old, kept = change(*(manifest("Job", "migrate-{{ randAlphaNum 12 | lower }}", f"spec: {{v: {n}}}") for n in (1, 2)))
    assert kept.objects[0]["metadata"]["name"] != old[0]["metadata"]["name"]


@pytest.mark.parametrize("form", [list, ",".join])
def test_reordered_values_are_kept_until_they_change(form):
    def output(text):
        return [{"kind": "Thing", "spec": form(text.split())}]

    generated = Generated(output("one two six"), output("six one two"))
    assert keep(generated, output("two six one")).objects == output("two six one")
    assert keep(generated, output("two ten one")).objects == output("one two six")


def test_varying_structure_is_a_conflict():
    first, second = ([{"kind": "ConfigMap", "metadata": {"name": "web"}, "data": {key: "x"}}] for key in "ab")
    assert keep(Generated(first, second), first).conflicts == [
        "ConfigMap web data changes its structure on every render"
    ]
