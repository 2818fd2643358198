"""Nothing outside the repository is read, written or run, however a path is spelt."""

import json
import tarfile

import pytest

from tests.support.charts import tar_of
from tests.support.documents import application, config_map
from tests.support.repos import URL, Symlink, make_repo
from tests.system.safety.inputs import (
    SHOWS_VALUES,
    app,
    chart,
    depends_on,
    generated,
    helm,
    inflated,
    jsonnet,
    kustomize,
    packed_schema,
    schema,
)
from tests.system.safety.outside import MARKER


def git_files(path, url=URL):
    return {"git": {"repoURL": url, "revision": "HEAD", "files": [{"path": path}]}}


def generator_of(path):
    return [{"name": "leak", "files": [f"key={path}"]}]


def reference(out, **fields):
    return json.dumps({**fields, "$ref": f"file://{out.path}/schema.json"})


# Each case is given the outside folder, and a way to spell its path: absolute, or with `..`.
BY_PATH = {
    "source-path": lambda to: app(f"{to}/base"),
    "source-url": lambda to: app("base", repoURL=to),
    "chart-repository": lambda to: app("", repoURL=to, chart="chart", targetRevision="1.0.0"),
    "value-file": lambda to: helm(valueFiles=[f"{to}/values.yaml"]),
    "value-file-glob": lambda to: helm(valueFiles=[f"{to}/val*.yaml"]),
    "file-parameter": lambda to: helm(fileParameters=[{"name": "colour", "path": f"{to}/values.yaml"}]),
    "linked-source": lambda to: app("link") | {"link": Symlink(f"{to}/base")},
    "linked-manifest": lambda to: app() | {"src/map.yaml": Symlink(f"{to}/base/map.yaml")},
    "linked-values": lambda to: helm({"src/values.yaml": Symlink(f"{to}/values.yaml")}),
    "linked-application": lambda to: {"app.yaml": Symlink(f"{to}/app.yaml"), "undry.yaml": {"roots": ["app.yaml"]}},
    "linked-configuration": lambda to: app() | {"undry.yaml": Symlink(f"{to}/values.yaml")},
    "linked-lock": lambda to: helm({"undry.lock": Symlink(f"{to}/values.yaml")}),
    "chain-of-links": lambda to: helm({"src/a": Symlink("../b"), "b": Symlink("c"), "c": Symlink(f"{to}/values.yaml")}),
    "dependency": lambda to: depends_on({"name": "leak", "repository": f"file://{to}/chart"}),
    "dependency-under-another-spelling": lambda to: depends_on(
        {"name": "lib", "repository": "file://../lib"},
        files={
            "src/requirements.yaml": {
                "Dependencies": [{"name": "leak", "version": "1.0.0", "repository": f"file://{to}/chart"}]
            }
        },
    ),
    "dependency-in-both-files": lambda to: depends_on(
        {"name": "leak", "repository": f"file://{to}/chart"},
        files={"src/requirements.yaml": {"dependencies": [{"name": "leak", "version": "1.0.0"}]}},
    ),
    "dependency-name": lambda to: depends_on({"name": f"{to}/chart"}),
    "schema-reference": lambda to: schema({"$ref": f"{to}/schema.json"}),
    "schema-with-an-ignored-id": lambda to: schema({"id": "http://json-schema.org/x", "$ref": f"{to}/schema.json"}),
    "schema-with-an-id-beside-its-reference": lambda to: schema(
        {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "$id": "http://json-schema.org/x",
            "$ref": f"{to}/schema.json",
        }
    ),
    "jsonnet-import": lambda to: jsonnet(f"import '{to}/base/map.yaml'"),
    "jsonnet-importstr": lambda to: jsonnet(f"error importstr '{to}/values.yaml'"),
    "jsonnet-importbin": lambda to: jsonnet(f"error std.decodeUTF8(importbin '{to}/values.yaml')"),
    "jsonnet-library": lambda to: jsonnet("import 'map.yaml'", libs=[f"{to}/base"]),
    "jsonnet-variable": lambda to: jsonnet(
        "std.extVar('x')", extVars=[{"name": "x", "code": True, "value": f"import '{to}/base/map.yaml'"}]
    ),
    "kustomize-resource": lambda to: kustomize(resources=[f"{to}/base/map.yaml"]),
    "kustomize-base": lambda to: kustomize(bases=[f"{to}/base"]),
    "kustomize-component-option": lambda to: kustomize(options={"components": [f"{to}/base"]}),
    "kustomize-patch-option": lambda to: kustomize(options={"patches": [{"path": f"{to}/patch.yaml"}]}),
    "kustomize-patch": lambda to: kustomize(patches=[{"path": f"{to}/patch.yaml"}]),
    "kustomize-generator-file": lambda to: kustomize(configMapGenerator=generator_of(f"{to}/values.yaml")),
    "kustomize-env-file": lambda to: kustomize(secretGenerator=[{"name": "x", "envs": [f"{to}/settings.env"]}]),
    "kustomize-openapi": lambda to: kustomize(openapi={"path": f"{to}/schema.json"}),
    "kustomize-crds": lambda to: kustomize(crds=[f"{to}/schema.json"]),
    "kustomize-configurations": lambda to: kustomize(configurations=[f"{to}/values.yaml"]),
    "kustomize-replacements": lambda to: kustomize(replacements=[{"path": f"{to}/values.yaml"}]),
    "kustomize-builtin-plugin": lambda to: kustomize(
        transformers=[f"apiVersion: builtin\nkind: PatchTransformer\nmetadata: {{name: x}}\npath: {to}/patch.yaml"]
    ),
    "kustomize-file-like-inline-text": lambda to: kustomize(configMapGenerator=generator_of(f"{{/../{to}/values.yaml")),
    "kustomize-patch-like-inline-text": lambda to: kustomize(patchesStrategicMerge=[f"a: b\n#/../{to}/patch.yaml"]),
    "kustomize-plugin-like-inline-text": lambda to: kustomize(transformers=[f"\n/../{to}/patch.yaml"]),
    "kustomize-key-with-a-long-s": lambda to: kustomize(ſecretGenerator=generator_of(f"{to}/values.yaml")),
    "kustomize-key-in-two-cases": lambda to: kustomize(
        configmapgenerator=generator_of(f"{to}/values.yaml"), configMapGenerator=[]
    ),
    "kustomize-inner-key-in-two-cases": lambda to: kustomize(patches=[{"path": f"{to}/patch.yaml", "Path": ""}]),
    "kustomize-chart-home": lambda to: inflated(name="chart", extra={"helmGlobals": {"chartHome": to}}),
    "kustomize-helm-home": lambda to: inflated(extra={"helmGlobals": {"configHome": to}}),
    "kustomize-chart-name": lambda to: inflated(name=f"{to}/chart"),
    "kustomize-chart-values": lambda to: inflated(valuesFile=f"{to}/values.yaml"),
    "kustomize-more-chart-values": lambda to: inflated(additionalValuesFiles=[f"{to}/values.yaml"]),
    "kustomize-home-of-another-chart": lambda to: kustomize(
        chart(folder="src/charts/web"),
        helmChartInflationGenerator=[
            {"chartName": f"{to}/chart", "chartHome": "a/" * 30},
            {"chartName": "web", "chartHome": "charts"},
        ],
    ),
    "git-generator": lambda to: generated(git_files(f"{to}/values.yaml")),
    "git-generator-link": lambda to: generated(git_files("link.yaml"), {"link.yaml": Symlink(f"{to}/values.yaml")}),
    "git-generator-url": lambda to: generated(git_files("values.yaml", to)),
    "generator-results": lambda to: generated(
        {"plugin": {"configMapRef": {"name": "x"}}},
        {"undry.yaml": {"generators": {"results": [{"applicationSet": "*", "file": f"{to}/results.yaml"}]}}},
    ),
    "roots": lambda to: {"undry.yaml": {"roots": [f"{to}/app.yaml", f"{to}/*.yaml", {"chart": f"{to}/chart"}]}},
    "settings": lambda to: helm({"undry.yaml": {"settings": [f"{to}/values.yaml"]}}),
}

OTHERS = {
    "file-url": lambda out: app("base", repoURL=out.path.as_uri()),
    "file-url-of-a-chart": lambda out: app("", repoURL=out.path.as_uri(), chart="chart", targetRevision="1.0.0"),
    "file-url-of-values": lambda out: helm(
        {
            "undry.yaml": {"settings": ["argocd-cm.yaml"]},
            "argocd-cm.yaml": config_map("argocd-cm", **{"helm.valuesFileSchemes": "file"}),
        },
        valueFiles=[f"{out.path.as_uri()}/values.yaml"],
    ),
    "file-url-of-a-base": lambda out: kustomize(resources=[f"{out.path.as_uri()}//base"]),
    "url-that-undry-yaml-calls-its-own": lambda out: (
        app("base", repoURL=out.path.as_uri()) | {"undry.yaml": {"urls": [out.path.as_uri()]}}
    ),
    # Each link stays inside when read as text, but `up` is the root, so `up/..` is not.
    "links-that-climb-only-together": lambda out: helm(
        {"a/" * 20 + "up": Symlink("../" * 20), "src/leak": Symlink(f"../{'a/' * 20}up/{out.climb}/values.yaml")},
        valueFiles=["leak"],
    ),
    "value-file-with-a-comma": lambda out: helm(
        {f"src/values.yaml,{out.path}/values.yaml": "{}"}, valueFiles=[f"values.yaml,{out.path}/values.yaml"]
    ),
    "file-parameter-name": lambda out: helm(
        fileParameters=[{"name": f"a={out.path}/values.yaml,b", "path": "values.yaml"}]
    ),
    "file-parameter-name-that-escapes-its-equals-sign": lambda out: helm(
        {f"src/x={out.path}/values.yaml": ""}, fileParameters=[{"name": "a\\", "path": f"x={out.path}/values.yaml"}]
    ),
    "file-parameter-with-escaped-dots": lambda out: helm(
        {f"src/{(path := out.climb.replace('..', chr(92) + '..'))}/values.yaml": ""},
        fileParameters=[{"name": "colour", "path": f"{path}/values.yaml"}],
    ),
    "kustomize-chart-values-with-a-comma": lambda out: inflated(
        {f"src/charts/web/values.yaml,{out.path}/values.yaml": "{}"},
        additionalValuesFiles=[f"charts/web/values.yaml,{out.path}/values.yaml"],
    ),
    "kustomize-release-name-with-a-long-s": lambda out: inflated(
        releaſeName=f"--post-renderer={out.path}/run", nameTemplate="web"
    ),
    "schema-with-the-content-of-a-broken-archive": lambda out: helm(
        {"src/a.tgz": reference(out), "src/values.schema.json": reference(out)}
    ),
    "schema-file-url": lambda out: schema(reference(out)),
    "schema-behind-a-link": lambda out: helm({"src/values.schema.json": Symlink("x"), "src/x": reference(out)}),
    "schema-with-a-byte-order-mark": lambda out: schema(b"\xef\xbb\xbf" + reference(out).encode()),
    "schema-that-is-not-utf-8": lambda out: schema(reference(out, title="?").encode().replace(b"?", b"\xff")),
    "schema-with-a-huge-number": lambda out: schema(reference(out, default=0).replace(": 0", ": " + "1" * 5000)),
    "schema-nested-deeply": lambda out: schema(
        reference(out, default=0).replace(": 0", ": " + "[" * 3000 + "]" * 3000)
    ),
    "schema-in-an-archive": lambda out: packed_schema(reference(out)),
    "schema-in-an-archive-under-an-odd-name": lambda out: packed_schema(reference(out), "values.schema.json/."),
    "schema-in-many-archives": lambda out: packed_schema(reference(out), depth=12),
}


def render(undry, tmp_path, files, *options):
    return undry("render", "--offline", *options, cwd=make_repo(tmp_path / "repo", files).path)


@pytest.mark.parametrize("spelling", ["path", "climb"])
@pytest.mark.parametrize("case", BY_PATH)
def test_a_path_does_not_lead_out(undry, tmp_path, outside, case, spelling):
    outside.require_untouched(render(undry, tmp_path, BY_PATH[case](str(getattr(outside, spelling)))))


@pytest.mark.parametrize("case", OTHERS)
def test_nothing_else_leads_out(undry, tmp_path, outside, case):
    outside.require_untouched(render(undry, tmp_path, OTHERS[case](outside)))


@pytest.mark.parametrize(
    "files",
    [
        helm({"up.yaml": "colour: teal"}, valueFiles=["../up.yaml"]),
        helm({"src/a=b,c\\d": "teal"}, fileParameters=[{"name": "colour", "path": "a=b,c\\d"}]),
        depends_on({"name": "lib", "repository": "file://../lib"}, files={"lib/values.yaml": "colour: teal"})
        | {"src/templates/map.yaml": ""},
        kustomize({"up": "teal"}, configMapGenerator=generator_of("../up")),
        kustomize({"src/{a}": "teal"}, configMapGenerator=generator_of("{a}")),
        inflated({"up.yaml": "colour: teal"}, additionalValuesFiles=["../up.yaml"]),
        jsonnet("import '../up.json'", {"up.json": config_map("teal")}),
    ],
)
def test_the_same_fields_work_inside_the_repository(undry, tmp_path, files):
    assert "teal" in render(undry, tmp_path, files).ok().stdout


def test_a_read_outside_would_be_noticed(undry, tmp_path, outside):
    url = outside.path.as_uri()
    result = render(undry, tmp_path, app("base", repoURL=url), "--repo-map", f"{url}={outside.path}")
    assert MARKER in result.ok().stdout
    with pytest.raises(AssertionError):
        outside.require_untouched(result)


@pytest.mark.parametrize("key", ["schemas", "conftest", "kyverno"])
def test_check_reads_its_files_from_the_repository(undry, tmp_path, outside, key):
    for number, path in enumerate([str(outside.path), outside.climb, "link"]):
        files = helm(
            {"undry.yaml": {"check": {key: [path]}}} | ({"link": Symlink(outside.climb)} if number > 1 else {})
        )
        result = undry("check", "--offline", "--allow-exec", cwd=make_repo(tmp_path / str(number), files))
        outside.require_untouched(result)
        assert result.code == 2


def link_to(target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, str(target)
    return member


ARCHIVES = {
    "climbing-name": lambda out: {f"web/{out.climb}/written": "x"},
    "absolute-name": lambda out: {f"{out.path}/written": "x"},
    "link": lambda out: {"web/values.yaml": link_to(out.path / "values.yaml")},
    "hard-link": lambda out: {"web/values.yaml": link_to(out.path / "values.yaml", tarfile.LNKTYPE)},
    "file-through-a-link": lambda out: {"web/out": link_to(out.path), "web/out/written": "x"},
    "link-through-a-link": lambda out: {"web/out": link_to(out.path), "web/out/written": link_to("x")},
}


@pytest.mark.parametrize("case", ARCHIVES)
@pytest.mark.parametrize("place", ["repository", "vendored"])
def test_an_archive_entry_does_not_lead_out(undry, tmp_path, outside, case, place):
    files = {"web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n", "web/templates/map.yaml": SHOWS_VALUES}
    archive = tar_of(files | ARCHIVES[case](outside))
    charts = make_repo(tmp_path / "charts", {"web-1.0.0.tgz": archive})
    published = app("", repoURL="https://charts.example.com", chart="web", targetRevision="1.0.0")
    files = published if place == "repository" else helm({"src/charts/web-1.0.0.tgz": archive})
    outside.require_untouched(render(undry, tmp_path, files, "--repo-map", f"https://charts.example.com={charts}"))


def test_a_pulled_chart_cannot_supply_a_kustomization(undry, tmp_path, outside):
    hidden = json.dumps({"configMapGenerator": generator_of(outside.path / "values.yaml")})
    archive = tar_of({"web/Chart.yaml": "name: web\nversion: 1.0.0\n", "web/kustomization.yaml": hidden})
    charts, url = make_repo(tmp_path / "charts", {"web-1.0.0.tgz": archive}), "https://charts.example.com"
    pulled = {"name": "web", "repo": url, "version": "1.0.0", "releaseName": "web"}
    files = kustomize(resources=["charts/web-1.0.0/web"], helmCharts=[pulled])
    result = render(undry, tmp_path, files, "--repo-map", f"{url}={charts}")
    outside.require_untouched(result)
    assert "is not in git" in result.stderr


@pytest.mark.parametrize("spelling", ["{out.path}", "{out.climb}", "file://{out.path}"])
def test_a_submodule_is_not_a_local_path(undry, tmp_path, outside, spelling):
    modules = f'[submodule "sub"]\npath = sub\nurl = {spelling.format(out=outside)}\n'
    repo = make_repo(tmp_path / "repo", app("sub/base") | {".gitmodules": modules}, url=str(tmp_path / "repo"))
    repo.commit({"app.yaml": application("web", "sub/base", url=str(repo))})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{outside.commit},sub")
    repo.git("commit", "--quiet", "--message=Add a submodule")
    result = undry("render", "--offline", "--rev", "HEAD", cwd=repo.path)
    outside.require_untouched(result)
    assert result.code == 2


@pytest.mark.parametrize("name", ["..", ".git"])
def test_a_git_tree_cannot_name_its_parent(undry, tmp_path, name):
    repo = make_repo(tmp_path / "repo", helm())
    entry = f"40000 {name}\0".encode() + bytes.fromhex(repo.sha("HEAD:src"))
    body = entry + repo.run("cat-file", "tree", "HEAD^{tree}")
    tree = repo.git("hash-object", "-w", "-t", "tree", "--literally", "--stdin", stdin=body)
    result = undry("render", "--rev", repo.git("commit-tree", "-m", "Crafted", tree), cwd=repo.path)
    assert result.code == 2 and "forbidden entry" in result.stderr


@pytest.mark.parametrize("field", ["name", "namespace", "instance"])
@pytest.mark.parametrize("spelling", ["{out.path}", "{out.climb}", "..", "link"])
def test_out_writes_only_in_its_folder(undry, tmp_path, outside, field, spelling):
    files, name = helm(), spelling.format(out=outside)
    if field == "instance":
        files["undry.yaml"] = {"instances": [{"name": name, "roots": ["app.yaml"]}]}
    else:
        files["app.yaml"]["metadata"][field] = name
    out = tmp_path / "results/out"
    out.mkdir(parents=True)
    for link in ("link", "link_web"):
        (out / link).symlink_to(outside.path)
    result = render(undry, tmp_path, files, "--out", out)
    outside.require_untouched(result)
    assert result.code == 2 and list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize(("command", "file"), [(["init", "--force"], "undry.yaml"), (["lock"], "undry.lock")])
@pytest.mark.parametrize("target", ["values.yaml", "new.yaml"])
def test_no_file_is_written_through_a_link(undry, tmp_path, outside, command, file, target):
    repo = make_repo(tmp_path / "repo", helm({file: Symlink(f"{outside.path}/{target}")}))
    outside.require_untouched(undry(*command, "--offline", cwd=repo.path))
