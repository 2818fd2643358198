"""An app is gone only on positive evidence. A mistake never passes for a removal, in a preview or on a branch."""

import base64
import json
import os
import random
import re

import pytest

from tests.hydrate.world import World, changes
from tests.support.charts import chart_files
from tests.support.documents import application, config_map
from tests.support.repos import URL, make_repo
from undry.fleet.changes import load_change
from undry.fleet.coverage import Coverage, Gone, lineage_of
from undry.fleet.execution.engine import Engine
from undry.golang.yaml.writer import dump_all
from undry.model.options import Options
from undry.sources.repo_view import RepoView
from undry.sources.services import Services

LABEL = "argocd.argoproj.io/secret-type"
TRIALS = int(os.environ.get("UNDRY_TRIALS", "60"))


def cluster(name):
    metadata = {"name": name, "namespace": "argocd", "labels": {LABEL: "cluster"}}
    data = {"name": name, "server": f"https://{name}.example.com"}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}


def application_set(name, generator, server="https://kubernetes.default.svc"):
    template = application(f"{name}-{{{{name}}}}", "web", destination={"server": server, "namespace": name})
    spec = {"generators": [generator], "template": {"metadata": {"name": template["metadata"]["name"]}}}
    spec["template"]["spec"] = template["spec"]
    return application(name) | {"kind": "ApplicationSet", "spec": spec}


PROJECT = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
PROJECT["namespaceResourceBlacklist"] = [{"group": "example.com", "kind": "Widget"}]
DOCUMENTS = {
    "root.yaml": [application("root", "apps", source={"directory": {"recurse": True}})],
    "solo.yaml": [application("solo", "web")],
    "apps/pair.yaml": [application("one", "web"), application("two", "web")],
    "apps/team/parent.yaml": [application("team", "team")],
    "team/child.yaml": [application("child", "web")],
    "apps/spread.yaml": [application_set("spread", {"clusters": {}}, "{{server}}")],
    "listed.yaml": [application_set("listed", {"list": {"elements": [{"name": "red"}, {"name": "blue"}]}})],
    "clusters/east.yaml": [cluster("east")],
    "clusters/west.yaml": [cluster("west")],
    "project.yaml": [application("default") | {"kind": "AppProject", "spec": PROJECT}],
}
TEXTS = {name: dump_all(documents) for name, documents in DOCUMENTS.items()}
FILES = TEXTS | {f"{folder}/map.yaml": config_map(folder) for folder in ("web", "team")}
FILES["undry.yaml"] = {"hydrate": {"rules": [{"branch": "env/dev"}]}}


def misspelt(file, right, wrong):
    assert right in TEXTS[file]
    return {file: TEXTS[file].replace(right, wrong, 1)}


MISTAKES = {
    "kind": misspelt("solo.yaml", "kind: Application", "kind: Aplication"),
    "kind in lower case": misspelt("team/child.yaml", "kind: Application", "kind: application"),
    "group": misspelt("listed.yaml", "argoproj.io", "argoproj.oi"),
    "version": misspelt("solo.yaml", "v1alpha1", "v1alpah1"),
    "metadata": misspelt("solo.yaml", "  name: solo", "  nmae: solo"),
    "separator": misspelt("apps/pair.yaml", "---\n", ""),
    "line ends": {"apps/pair.yaml": TEXTS["apps/pair.yaml"].replace("\n", "\r")},
    "label": misspelt("clusters/west.yaml", "secret-type", "secret-typ"),
    "label's value": misspelt("clusters/west.yaml", ": cluster", ": clutser"),
    "labels": misspelt("clusters/west.yaml", "labels:", "lables:"),
    "cluster's key": misspelt("clusters/west.yaml", "  server:", "  sever:"),
    "cluster's kind": misspelt("clusters/west.yaml", "Secret", "Secert"),
    "cluster's syntax": misspelt("clusters/west.yaml", "stringData:", "stringData: ["),
    "first line": misspelt("clusters/west.yaml", "apiVersion", "  apiVersion"),
    "project": misspelt("project.yaml", "Blacklist", "BlackList"),
    "moved and cut": {"solo.yaml": None, "shop/other.yaml": json.dumps(DOCUMENTS["solo.yaml"][0])[:-20]},
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_fails_with_its_place_and_removes_nothing(undry, tmp_path, mistake):
    repo = make_repo(tmp_path / "repo", FILES)
    repo.write(MISTAKES[mistake])
    listed, preview = (undry(command, "--offline", "-o", "json", cwd=repo) for command in ("apps", "diff"))
    assert (listed.code, preview.code) == (2, 2)
    assert re.search(rf"{[*MISTAKES[mistake]][-1]}:\d+: .*\n  hint: ", listed.stderr)
    assert "removed" not in {app["change"] for app in preview.json()["apps"]}


@pytest.mark.parametrize(
    "document",
    [
        {"apiVersion": "app.k8s.io/v1beta1", "kind": "Application", "spec": {"selector": {}}},
        {"apiVersion": "argoproj.io/v1alpha1", "kind": "AnalysisRun", "spec": {"metrics": []}},
        {"apiVersion": "bitnami.com/v1alpha1", "kind": "SealedSecret", "metadata": {"labels": {LABEL: "cluster"}}},
        cluster("repo") | {"metadata": {"name": "repo", "labels": {LABEL: "repository"}}},
        application("roles") | {"kind": "AppProject", "spec": PROJECT | {"roles": [], "signatureKeys": []}},
    ],
)
def test_a_resource_of_another_kind_is_no_mistake(undry, tmp_path, document):
    repo = make_repo(tmp_path / "repo", FILES | {"other.yaml": document, "apps/other.yaml": document})
    assert undry("apps", "--offline", "-o", "json", cwd=repo).ok().json()["errors"] == []


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        (MISTAKES["label"], "spread-west"),
        (misspelt("clusters/west.yaml", f"  labels:\n    {LABEL}: cluster\n", ""), "spread-west"),
        (misspelt("listed.yaml", "elements", "elemnts"), "listed-red"),
        ({"team/child.yaml": "kind: [\n"}, "child"),
        ({"solo.yaml": None, "moved/solo.yaml": "{{{"}, "solo"),
    ],
)
def test_a_mistake_prunes_nothing(undry, tmp_path, edit, path):
    world = World(undry, tmp_path, FILES)
    world.push()
    world.merge(edit)
    assert changes(world.push("--prune", "--keep-going", "--allow-empty", code=2))[path] == "failed"
    assert "ConfigMap" in world.manifest(path)


def test_only_a_run_that_is_told_of_a_cluster_prunes_its_apps(undry, tmp_path):
    world = World(undry, tmp_path, {name: text for name, text in FILES.items() if not name.startswith("clusters/")})
    given, other = tmp_path / "clusters.yaml", tmp_path / "east.yaml"
    given.write_text(dump_all([cluster("east"), cluster("west")]))
    other.write_text(dump_all([cluster("east")]))
    world.push("--clusters", given)
    for flags in [], ["--clusters", other]:
        assert changes(world.push("--prune", "--keep-going", *flags, code=2))["spread-west"] == "failed"
    given.write_text(other.read_text())
    assert changes(world.push("--prune", "--clusters", given))["spread-west"] == "pruned"


@pytest.mark.parametrize(("right", "wrong"), [("\n", "\r"), ("---\n", "")])
def test_a_file_of_clusters_that_would_lose_one_is_refused(undry, tmp_path, right, wrong):
    given = tmp_path / "clusters.yaml"
    given.write_bytes(dump_all([cluster("north"), cluster("south")]).replace(right, wrong).encode())
    result = undry("apps", "--offline", "--clusters", given, cwd=make_repo(tmp_path / "repo", FILES))
    assert result.code == 2 and re.search(r"clusters.yaml:\d+: .*(ignored|lost)", result.stderr)


def test_a_child_in_base64_is_found_without_no_skip(undry, tmp_path):
    encoded = base64.b64encode(json.dumps(application("shop", "web")).encode()).decode()
    files = chart_files("root", folder="root") | {
        "root.yaml": application("root", "root"),
        "web/a.yaml": config_map("a"),
    }
    files |= {"root/templates/child.yaml": f'{{{{ "{encoded}" | b64dec }}}}\n'}
    assert undry("apps", "-o", "name", cwd=make_repo(tmp_path, files)).ok().stdout.split() == ["root", "shop"]


def test_a_new_tracking_method_shows_in_the_preview_and_is_hydrated(undry, tmp_path):
    settings = config_map("{{ .Release.Name }}-cm", **{"application.resourceTrackingMethod": "{{ .Values.method }}"})
    labelled = config_map("web") | {"metadata": {"name": "web", "labels": {"app.kubernetes.io/instance": "solo"}}}
    files = chart_files("argocd", folder="argocd") | {"argocd.yaml": application("argocd", "argocd")}
    files |= {"argocd/templates/cm.yaml": json.dumps(settings), "argocd/values.yaml": "method: annotation"}
    files |= {"solo.yaml": FILES["solo.yaml"], "undry.yaml": FILES["undry.yaml"], "web/map.yaml": labelled}
    world = World(undry, tmp_path, files)
    world.push()
    world.work.write({"argocd/values.yaml": "method: label"})
    assert re.search(r"(?m)^\s*-.*app.kubernetes.io/instance: solo", world.run("diff").stdout)
    world.merge({})
    world.push()
    assert "app.kubernetes.io/instance" not in world.manifest("solo")


POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'4d' * 32}\nsize 48213\n"
FROM_FILE = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: {{ .Files.Get `big.csv` | sha1sum }}}\n"


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"web/kustomization.yaml": "configMapGenerator: [{name: a, files: [big.csv]}]", "web/big.csv": POINTER}, 2),
        ({"web/big.yaml": POINTER, "web/map.yaml": config_map("a")}, 2),
        (chart_files("web", folder="web") | {"web/big.csv": POINTER, "web/templates/a.yaml": FROM_FILE}, 2),
        (chart_files("web", folder="web") | {"web/logo.png": POINTER}, 0),
    ],
)
def test_an_lfs_pointer_is_never_taken_for_its_file(undry, tmp_path, files, code):
    result = undry("render", "--offline", cwd=make_repo(tmp_path, files | {"app.yaml": application("web", "web")}))
    assert (result.code, "Git LFS" in result.stderr) == (code, code == 2)


def garbled(rng, text):
    at = rng.choice([found.start() for found in re.finditer(r"\w\w", text)])
    middle = rng.choice([text[at + 1] + text[at], text[at], text[at : at + 2].swapcase(), "[" + text[at], '"'])
    return text[:at] + middle + text[at + 2 :]


def random_edit(rng):
    """The edit, and the apps that it can be said to remove, by what its files and lines mean."""
    file = rng.choice(sorted(TEXTS))
    lines = TEXTS[file].splitlines(keepends=True)
    number = rng.randrange(len(lines))
    line, action = lines[number], rng.choice(["garble", "garble", "drop line", "indent", "drop file", "move", "cut"])
    if action == "drop file":
        return {file: None}, DEFINED_IN.get(file, set())
    if action in ("move", "cut"):
        folder, _, name = file.rpartition("/")
        place = f"{rng.choice([folder or '.', 'elsewhere'])}/{rng.choice([name, 'renamed.yaml'])}".removeprefix("./")
        return {file: None, place: TEXTS[file] + ("" if action == "move" else 'broken: "[\n')}, set()
    changed = {"drop line": "", "indent": f"  {line}"}.get(action) if action != "garble" else None
    changed = (garbled(rng, line) if re.search(r"\w\w", line) else "--\n") if changed is None else changed
    # Another name or namespace makes another app, and a list's element stands for one.
    naming = re.fullmatch(r" *(- )?(name|namespace): .*\n", line)
    is_renamed = naming and action == "garble" and changed.startswith(line.partition(": ")[0] + ": ")
    is_dropped = action == "drop line" and line.lstrip().startswith(("- name:", "namespace:"))
    edit = {file: "".join([*lines[:number], changed, *lines[number + 1 :]])}
    return edit, DEFINED_IN.get(file, set()) if is_renamed or is_dropped else set()


DEFINED_IN = {
    "root.yaml": {"root"},
    "solo.yaml": {"solo"},
    "apps/pair.yaml": {"one", "two"},
    "apps/team/parent.yaml": {"team"},
    "team/child.yaml": {"child"},
    "apps/spread.yaml": {"spread-east", "spread-west", "spread-in-cluster"},
    "listed.yaml": {"listed-red", "listed-blue"},
    "clusters/east.yaml": {"spread-east"},
    "clusters/west.yaml": {"spread-west"},
}


@pytest.mark.slow
def test_no_random_slip_passes_for_a_removal(tmp_path):
    repo, rng, removals = make_repo(tmp_path / "repo", FILES, url=URL), random.Random(14), 0
    for _ in range(TRIALS):
        edit, may_go = random_edit(rng)
        repo.write(edit)
        with Services(Options(directory=repo.path, cache_dir=tmp_path / "cache", offline=True)) as services:
            base, head = load_change(Engine(services), RepoView.preview(services), None)
            # As a preview asks, and as pruning does.
            for coverage in Coverage(head, base), Coverage(head):
                gone = {app.id.name for app in base.apps if coverage.of(app.id, lineage_of(app, base)) == Gone()}
                assert gone <= may_go, edit
                if [*edit.values()] == [None]:
                    assert gone == may_go, edit
                removals += len(gone)
        repo.write({name: FILES.get(name) for name in edit})
    assert removals
