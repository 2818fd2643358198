"""A unique secret in each kind of carrier reaches no output of any command, and no object of a hydrated branch."""

import base64
import html
import json
import os
import random
import shutil
import string
import subprocess
import sys
from urllib.parse import quote

import pytest

from tests.hydrate.world import World, statuses
from tests.support.documents import config_map
from tests.support.repos import write_files
from tests.system.safety.carriers import ANNOTATION, CARRIERS, PLACEHOLDER
from undry.check.formats import FORMATS as CHECK_FORMATS
from undry.diff.formats import FORMATS as DIFF_FORMATS

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("SECRET_TRIALS", "1")))
COMMANDS = [
    *(("diff", "HEAD~1", "-o", name) for name in DIFF_FORMATS),
    *(("check", "-o", name) for name in CHECK_FORMATS),
    *(("apps", "-o", name) for name in ("tree", "name", "yaml", "json")),
    *((command, "-o", name) for command in ("hydrate", "status") for name in ("text", "json")),
    ("verify", "env/parameter"),
    ("verify", "env/omitted", "-o", "json"),
    ("lock",),
    ("images",),
    *(("explain", name, "-o", "json") for name in ("child-child", "repository-url", "parameter")),
    ("explain", "copies", "ConfigMap/web", "data.login"),
    ("explain", "child-child", "Secret/db", "stringData.dsn"),
    ("explain", "child", "Application/child-child", "spec.source.helm.valuesObject.database"),
    ("compare", "copies", "plugin"),
    ("compare", "child", "omitted"),
    ("compare", "parameter", "repository-url", "-o", "json"),
    ("rollback", "env/omitted", "--app", "omitted"),
    ("status", "--app", "*"),
    ("hold", "env/parameter", "--app", "parameter", "--push"),
]


def new_secret(chance):
    """Its middle is letters and digits, which look the same however the rest is escaped."""
    middle = "".join(chance.choices(string.ascii_letters, k=chance.randrange(5, 16))) + str(chance.randrange(10, 99))
    return middle, chance.choice(["", "&", "é", "x'", "a,"]) + middle + chance.choice(["", "!", "/+", '"z', "<b>"])


def spellings(middle, value):
    yield from (middle, quote(value, safe=""), html.escape(value), middle.encode().hex())
    for offset in range(3):
        yield base64.b64encode(b"x" * offset + middle.encode()).decode()[
            (0, 2, 3)[offset] : (offset + len(middle)) * 4 // 3
        ]


def vault_plugin(folder):
    script = f"print(open('a.yaml').read().replace({PLACEHOLDER!r}, open({str(folder / 'vault')!r}).read()))"
    spec = {"generate": {"command": [sys.executable, "-ISc", script]}}
    plugin = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ConfigManagementPlugin", "metadata": {"name": "vault"}}
    write_files(folder, {"plugin.yaml": plugin | {"spec": spec}})
    return "--allow-exec", "--plugin", folder / "plugin.yaml"


def hydrated_objects(server):
    names = server.git("rev-list", "--objects", "--no-object-names", "--all", "--not", "main")
    return subprocess.run(
        ["git", "-C", server, "cat-file", "--batch"], input=names.encode(), capture_output=True
    ).stdout


@pytest.mark.parametrize("seed", SEEDS)
def test_no_planted_secret_is_found_anywhere(undry, tmp_path, schema_cache, seed):
    shutil.copytree(schema_cache, undry.cache / "schemas")
    chance, planted, seen = random.Random(seed), {}, {}

    def edition():
        secrets = {name: new_secret(chance) for name in CARRIERS}
        planted.update({spelling: name for name, it in secrets.items() for spelling in spellings(*it)})
        (tmp_path / "vault").write_text(secrets["plugin"][0])
        return {path: text for name, make in CARRIERS.items() for path, text in make(name, secrets[name][1]).items()}

    def run(*args):
        result = world.run(*args, "-v")
        assert result.stdout or args[0] in ("lock", "images", "rollback"), result.stderr
        seen[f"{len(seen)}: {args}"] = result.stdout + result.stderr
        return result

    settings = config_map("argocd-cm", **{"resource.sensitive.mask.annotations": ANNOTATION})
    config = {"hydrate": {"secrets": [{"app": "omitted", "name": "db", "action": "omit"}]}}
    world = World(undry, tmp_path, edition() | {"argocd/settings.yaml": settings, "undry.yaml": config})
    world.flags += ["--offline", *vault_plugin(tmp_path)]
    pushed = {name for name, it in statuses(run("hydrate", "--push", "-o", "json").json()).items() if it == "pushed"}
    assert pushed == {f"env/{name}" for name in ("omitted", "parameter", "inline-values", "repository-url")}
    world.merge(edition())
    for command in COMMANDS:
        result = run(*command)
        if command == ("diff", "HEAD~1", "-o", "json"):
            assert {app["name"] for app in result.json()["apps"]} >= CARRIERS.keys() - {"plugin"}
    run("hydrate", "--bundle", tmp_path / "bundle")
    run("push", tmp_path / "bundle")
    cached = (file for part in undry.cache.iterdir() if part.name != "schemas" for file in part.rglob("*"))
    files = [tmp_path / "bundle", *world.work.path.glob("undry.lock"), *cached]
    for file in filter(os.path.isfile, files):
        seen[str(file)] = file.read_text(errors="replace")
    seen["git"] = hydrated_objects(world.server).decode(errors="replace")
    assert "kind: ConfigMap" in seen["git"] and any("/renders/" in place for place in seen)
    assert {
        (name, place) for place, text in seen.items() for spelling, name in planted.items() if spelling in text
    } == set()
    rendered = json.dumps(world.run("render", "--app", "data", "--app", "plugin").stdout)
    assert {name for spelling, name in planted.items() if spelling in rendered} == {"data", "plugin"}
