"""Plugins that only fill in secrets, variables for real plugins, and sources that SOPS decrypts."""

import json

import pytest

from tests.hydrate.world import World, hydrated_app
from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from undry.golang.yaml.reader import load_all

PLACEHOLDER = "<path:secret/data/shop#password>"
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": PLACEHOLDER}}
DECLARED = {"name": "avp-helm", "renders": "helm", "filledBy": "avp", "helmArgs": "HELM_ARGS"}
VAULT = {"name": "AVP_SECRET", "value": "vault-shop"}


def fleet(arguments="-f prod.yaml --set size=2,tags={a,b}", declared=DECLARED, env=VAULT):
    plugin = {"name": "avp-helm", "env": [{"name": "HELM_ARGS", "value": arguments}, env]}
    shown = config_map("shown", all="{{ .Values.colour }} {{ .Values.size }} {{ .Values.tags }}")
    files = {name: it for name, it in chart_files("shop", folder="shop").items() if "templates" not in name}
    files |= {"shop/templates/all.yaml": [shown, SECRET], "shop/prod.yaml": "colour: red"}
    files["undry.yaml"] = {"plugins": [declared], "hydrate": {"rules": [{"branch": "env/dev"}]}}
    return files | {"app.yaml": application("shop", "shop", source={"plugin": plugin})}


def test_a_declared_plugin_runs_no_code_and_still_fills_in_on_the_cluster(undry, tmp_path):
    world = World(undry, tmp_path, fleet())
    world.push()
    assert load_all(world.manifest("shop")) == [SECRET, config_map("shown", all="red 2 [a b]")]
    [compiled] = load_all(world.run("compile", "app.yaml").ok().stdout)
    assert compiled["spec"]["source"]["plugin"] == {"name": "avp", "env": [VAULT]}
    assert compiled["spec"]["source"]["targetRevision"] == "env/dev"


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        (fleet("--post-renderer ./run"), "cannot follow the helm argument '--post-renderer'"),
        (fleet(env={"name": "RELEASE", "value": "other"}), "does not say what the plugin 'avp-helm' does with RELEASE"),
        (fleet(declared=DECLARED | {"filledBy": ""}), "under `filledBy`"),
        (fleet() | {"app.yaml": hydrated_app("shop", path="shop", plugin={"name": "avp-helm"})}, "by a rule"),
    ],
)
def test_what_a_declaration_does_not_account_for_is_refused(undry, tmp_path, files, complaint):
    result = World(undry, tmp_path, files).run("render")
    assert result.code == 2 and complaint in result.stderr


def real_plugin(script, files):
    definition = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "own"}}
    definition["spec"] = {"generate": {"command": ["sh", "-c", script]}}
    return files | {"plugin.yaml": definition, "app.yaml": hydrated_app("shop", plugin={"name": "own"})}


def test_a_plugin_gets_only_the_variables_that_the_caller_names(undry, tmp_path):
    script = f"cat <<END\n{json.dumps(config_map('a', named='$NAMED', other='[$OTHER]'))}\nEND"
    world = World(undry, tmp_path, real_plugin(script, {"src/shop/README.md": "Nothing."}))
    flags, env = ("--allow-exec", "--plugin-env", "NAMED"), {"NAMED": "token-of-the-vault", "OTHER": "another"}
    assert load_all(world.run("render", *flags, env=env).ok().stdout)[0]["data"] == {
        "named": env["NAMED"],
        "other": "[]",
    }
    refused = world.run("hydrate", "--push", *flags, env=env)
    assert refused.code == 2 and "secret data" in refused.stderr and env["NAMED"] not in refused.stderr + refused.stdout
    assert "NAMED that --plugin-env names is not set" in world.run("render", *flags).stderr


ENCRYPTED = {"src/shop/secret.yaml": SECRET | {"stringData": {"password": "ENC[AES256_GCM,data:AAAA,type:str]"}}}
DECRYPTING = real_plugin(f"echo '{json.dumps(SECRET | {'stringData': {'password': 'in-the-clear'}})}'", ENCRYPTED)
KSOPS = {"src/shop/kustomization.yaml": "generators: [ksops.yaml]", "app.yaml": hydrated_app("shop")}
KSOPS["src/shop/ksops.yaml"] = "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: a}\nfiles: [secret.yaml]\n"
HELM_SECRETS = {"app.yaml": hydrated_app("shop", helm={"valueFiles": ["secrets://secret.yaml"]})}


@pytest.mark.parametrize(
    ("files", "flags"),
    [
        (DECRYPTING, []),
        (DECRYPTING, ["--allow-exec"]),
        (ENCRYPTED | KSOPS, []),
        (ENCRYPTED | HELM_SECRETS | chart_files("shop", folder="src/shop"), []),
    ],
)
def test_every_way_of_using_sops_gets_the_same_hint(undry, tmp_path, files, flags):
    result = World(undry, tmp_path, files).run("hydrate", "--push", *flags)
    assert result.code == 2 and "hint: have it decrypted on the cluster" in result.stderr
