"""Decisions about Secrets, and generated values, from the preview to the branch."""

import json
import textwrap

import pytest

from tests.hydrate.test_refusals import errors
from tests.hydrate.test_review import review, squash
from tests.hydrate.world import changes, hydrated_app, plain
from tests.model.test_generated import PASSWORD, pod, secret, settings, tls, value
from tests.system.safety import carriers
from undry.golang.yaml.reader import load, load_all

pytestmark = pytest.mark.slow


def shop(template, values="# Size\nsize: 1\n"):
    files = {f"src/shop/{path}": text for path, text in carriers.chart(template, values).items()}
    return files | {"apps/shop.yaml": hydrated_app("shop")}


def decide(**actions):
    entries = [{"app": "shop", "name": name, "action": action} for name, action in actions.items()]
    return {"undry.yaml": {"hydrate": {"secrets": entries}}}


def objects(world):
    return load_all(world.manifest("shop"))


def test_the_lines_of_a_refusal_decide_and_are_a_risk_in_the_preview(make_world):
    own = "{{ if not .Values.auth.existingSecret }}\n" + secret(password='"hunter2-x9"') + "{{ end }}"
    world = make_world(shop(own + settings("size={{ .Values.size }}"), "auth: {existingSecret: ''}\nsize: 1"))
    error = errors(world.push(code=2))["shop"]
    assert "or set the chart's auth.existingSecret" in error
    config = load(textwrap.dedent(error[error.index("    hydrate:") :]))
    assert config == decide(db="omit")["undry.yaml"]
    world.merge({"undry.yaml": config})
    world.push()
    assert [obj["kind"] for obj in objects(world)] == ["ConfigMap"]
    world.run("verify", "env/dev").ok()

    report = review(world, "pr", decide(db="commit"))
    shown = json.loads(report.read_text())
    assert "secret-decision" in [risk["rule"] for risk in shown["risks"]]
    assert [(it["kind"], it["change"]) for it in shown["apps"][0]["resources"]] == [("Secret", "added")]
    squash(world, "pr")
    world.push("--expect", report)
    assert value(objects(world), "password") == "hunter2-x9"


def test_a_copy_of_an_omitted_value_is_refused(make_world):
    world = make_world(
        shop(PASSWORD + secret(password="$password") + settings("login={{ $password }}")) | decide(db="omit")
    )
    assert "ConfigMap web would put a value of an omitted Secret" in errors(world.push(code=2))["shop"]


def test_a_certificate_is_not_committed_without_its_key(make_world):
    world = make_world(shop(tls()) | decide(tls="omit"))
    assert "in a Secret that is omitted" in errors(world.push("--allow-varying", "shop", code=2))["shop"]


def test_a_generated_password_outside_a_secret_is_refused(make_world):
    world = make_world(shop(settings("password={{ randAlphaNum 20 }}")))
    assert "would put a generated secret" in errors(world.push(code=2))["shop"]


def test_the_repository_cannot_allow_what_comes_from_a_vault(make_world, tmp_path):
    from tests.system.safety.test_secrets import vault_plugin

    world = make_world(carriers.CARRIERS["plugin"]("shop", "") | {"undry.yaml": {"hydrate": {"allowSecrets": ["*"]}}})
    (tmp_path / "vault").write_text("me")
    assert "what a plugin fills into ConfigMap web" in errors(world.push(*vault_plugin(tmp_path), code=2))["shop"]


def test_a_childs_value_may_go_to_the_parents_branch_once_its_secret_is_configuration(make_world):
    child, files = carriers.parent("shop", "db.example.com")
    world = make_world(plain("shop") | files | {"src/shop/child.yaml": child})
    assert "Application argocd/shop-child would put a secret inline value" in errors(world.push(code=2))["shop"]
    world.merge({"undry.yaml": {"hydrate": {"secrets": [{"app": "shop-child", "name": "db", "action": "commit"}]}}})
    world.push()


def test_generated_values_are_kept_in_preview_and_on_the_branch_until_rotated(make_world):
    template = PASSWORD + secret(password="$password") + secret("other", key="randAlphaNum 9")
    template += settings("size={{ .Values.size }}") + pod("checksum/secret: {{ sha256sum $password }}")
    world = make_world(shop(template) | decide(db="commit", other="commit"))
    world.push()
    first, tip = objects(world), world.server.sha("env/dev")
    assert json.loads(review(world, "comment", shop(template, "# In GiB\nsize: 1\n")).read_text())["apps"] == []
    squash(world, "comment")
    assert changes(world.push()) == {"shop": "unchanged"} and world.server.sha("env/dev") == tip

    report = review(world, "size", shop(template, "size: 2"))
    assert [it["kind"] for it in json.loads(report.read_text())["apps"][0]["resources"]] == ["ConfigMap"]
    squash(world, "size")
    world.merge(shop(template, "size: 3"))
    world.push("--expect", report, code=2)
    world.merge(shop(template, "size: 2"))
    world.push("--expect", report)
    assert [obj["kind"] for obj in objects(world) if obj not in first] == ["ConfigMap"]
    world.run("verify", "env/dev").ok()

    assert "names no hydrated app" in world.run("hydrate", "--rotate", "shpo").stderr
    world.push("--rotate", "shop:db", "--expect", report)
    assert {obj["metadata"]["name"] for obj in objects(world) if obj not in first} == {"db", "web"}
    assert value(objects(world), "password") != value(first, "password")


def test_what_cannot_be_kept_is_a_risk_and_is_refused_until_rotated(make_world):
    world = make_world(shop(tls()) | decide(tls="commit"))
    assert "expires on" in str(world.push()["branches"][0]["warnings"])
    [app] = json.loads(review(world, "pr", shop(tls("other.svc"))).read_text())["apps"]
    assert "generated-value" in [risk["rule"] for risk in app["risks"]]
    squash(world, "pr")
    assert "must now be for CN=web, other.svc" in errors(world.push(code=2))["shop"]
    assert changes(world.push("--rotate", "shop:tls")) == {"shop": "modified"}
