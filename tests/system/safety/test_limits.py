"""Each limit refuses by name. Every run is capped in memory and processor time, so a slow refusal fails."""

import gzip
import resource
import subprocess
import tarfile

import pytest

from tests.support.charts import tar_of
from tests.support.documents import application
from tests.support.repos import make_repo
from tests.system.safety.inputs import app, generated, helm, jsonnet, kustomize
from undry.cli.options import parse_size
from undry.model.limits import MIB, Limits

MEMORY, PROCESSOR_SECONDS = 768 * MIB, 30
CHARTS = "https://charts.example.com"
MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
DEEP = "a: " + "[" * 100_000 + "]" * 100_000 + "\n"
LOOPS = "{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}%s{{ end }}{{ end }}{{ end }}"
DOUBLING = '{{ $text := "x" }}{{ range until 40 }}{{ $text = print $text $text }}{{ end }}'
NAMES = [name.replace("_", "-") for name in Limits.__struct_fields__]


def manifest(text, name="map.yaml"):
    return app() | {f"src/{name}": text.encode()}


def template(text):
    return helm({"src/templates/map.yaml": text})


def set_template(text):
    files = generated({"list": {"elements": [{"name": "a"}]}})
    files["set.yaml"]["spec"] |= {"goTemplate": True, "templatePatch": text}
    return files


def matrix_of(count):
    lists = [{"list": {"elements": [{key: str(n)} for n in range(count)]}} for key in "ab"]
    return generated({"matrix": {"generators": lists}})


def breeding():
    child = application("{{ .Release.Name }}x", "src")
    return template(child)


def bomb(kind=tarfile.REGTYPE):
    """Two gigabytes in two megabytes, as one file or as one header."""
    member = tarfile.TarInfo("web/zeros")
    member.size, member.type = 2048 * MIB, kind
    return gzip.compress(member.tobuf(tarfile.USTAR_FORMAT)) + gzip.compress(bytes(MIB)) * 2048


def published(archive):
    return app("", repoURL=CHARTS, chart="web", targetRevision="1.0.0") | {"charts/web-1.0.0.tgz": archive}


def case(limit, name, files, value=None):
    """Without `value`, the limit stays at its default."""
    return pytest.param(limit, files, value, id=f"{limit}-{name}")


CASES = [
    case("file-bytes", "chart", lambda: helm({"src/big": bytes(65 * MIB)})),
    case("file-bytes", "application", lambda: helm({"big.yaml": application("x" * 2000, "src")}), "2K"),
    case("yaml-depth", "manifest", lambda: manifest(MAP + DEEP)),
    case(
        "yaml-depth",
        "json",
        lambda: manifest('{"kind": "A", "apiVersion": "v1", "metadata": {}, "a": ' + DEEP[3:] + "}", "map.json"),
    ),
    case("yaml-depth", "helm-output", lambda: template(MAP + "a: " + "[" * 500 + "]" * 500)),
    case("yaml-depth", "configuration", lambda: {"undry.yaml": DEEP}),
    case("yaml-alias-nodes", "manifest", lambda: manifest(MAP + LAUGHS)),
    case(
        "yaml-alias-nodes",
        "application",
        lambda: {"app.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\n" + LAUGHS},
        "1K",
    ),
    case("yaml-alias-nodes", "kustomization", lambda: kustomize({"src/kustomization.yaml": LAUGHS}), "1K"),
    case("yaml-alias-nodes", "lock", lambda: helm({"undry.lock": "version: 1\n" + LAUGHS}), "1K"),
    case("archive-bytes", "chart", lambda: published(bomb())),
    case("archive-bytes", "header", lambda: published(bomb(tarfile.XHDTYPE)), "64M"),
    case("archive-bytes", "vendored", lambda: helm({"src/charts/web-1.0.0.tgz": bomb()})),
    case("source-files", "archive", lambda: published(tar_of({f"web/{n}": "" for n in range(200)})), "100"),
    case("source-bytes", "chart", lambda: helm({f"src/{n}": bytes(MIB) for n in range(4)}), "2M"),
    case("directory-bytes", "manifest", lambda: manifest(MAP + "#" * 10_000_000)),
    case("output-bytes", "helm", lambda: template(MAP + 'a: {{ repeat 2000000 "x" }}'), "1M"),
    case("output-bytes", "jsonnet", lambda: jsonnet("{a: std.range(0, 9999)}"), "10K"),
    case("apps", "matrix", lambda: matrix_of(5000)),
    case("apps", "files", lambda: {f"{n}.yaml": application(f"app-{n}", "src") for n in range(6)}, "5"),
    case("app-depth", "chart", breeding, "5"),
    case("template-seconds", "loop", lambda: set_template(LOOPS % ""), "1 --limit template-steps=1000G"),
    case("template-steps", "loop", lambda: set_template(LOOPS % "")),
    case(
        "template-depth",
        "recursion",
        lambda: set_template('{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}'),
    ),
    case("template-bytes", "doubling", lambda: set_template(DOUBLING)),
    case("render-seconds", "helm", lambda: template(LOOPS % ""), "1"),
    case(
        "render-seconds", "jsonnet", lambda: jsonnet("local f(n) = if n == 0 then 0 else f(n-1) + f(n-1); f(99)"), "1"
    ),
    case("render-memory-bytes", "helm", lambda: template(DOUBLING), "400M"),
    case("render-memory-bytes", "jsonnet", lambda: jsonnet("std.range(0, 1e9)"), "400M"),
]


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))


def capped(undry, repo, *options):
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with undry.start("render", "--offline", "-j2", *options, cwd=repo, preexec_fn=cap, **pipes) as child:
        return child.stderr.read(), child.wait()


@pytest.mark.parametrize(("limit", "files", "value"), CASES)
def test_the_refusal_names_the_limit(undry, tmp_path, limit, files, value):
    repo = make_repo(tmp_path, files())
    options = ["--limit", *f"{limit}={value}".split()] if value else []
    options += ["--repo-map", f"{CHARTS}=charts"] if (repo / "charts").exists() else []
    said, code = capped(undry, repo, *options)
    assert code == 2 and f"--limit {limit}=" in said, said


def test_a_small_git_tree_cannot_stand_for_endless_files(undry, tmp_path):
    repo = make_repo(tmp_path, helm())
    tree = repo.sha("HEAD:src")
    for _ in range(12):
        tree = repo.git("mktree", stdin="".join(f"040000 tree {tree}\t{n}\n" for n in range(10)).encode())
    root = repo.git("mktree", stdin=f"{repo.git('ls-tree', 'HEAD')}\n040000 tree {tree}\tmany\n".encode())
    said, code = capped(undry, repo, "--rev", repo.git("commit-tree", "-m", "Many files", root))
    assert code == 2 and "--limit source-files=" in said, said


@pytest.mark.parametrize("file", ["src/map.yaml", "src/kustomization.yaml", "undry.yaml"])
def test_the_caller_can_raise_a_limit(undry, tmp_path, file):
    nested = "[" * 220 + "]" * 220
    files = {
        "src/map.yaml": manifest(f"{MAP}a: {nested}\n"),
        "src/kustomization.yaml": kustomize(
            {"src/kustomization.yaml": f"helmCharts: [{{valuesInline: {{a: {nested}}}}}]"}
        ),
        "undry.yaml": helm(
            {"undry.yaml": f"generators: {{results: [{{applicationSet: a, file: a, match: {{a: {nested}}}}}]}}"}
        ),
    }
    repo = make_repo(tmp_path, files[file])
    assert "--limit yaml-depth=" in undry("render", cwd=repo).stderr
    said = undry("render", "--limit", "yaml-depth=300", cwd=repo).stderr
    assert "yaml-depth" not in said and "nested" not in said


def test_every_limit_is_tested_and_documented_with_its_default(pytestconfig):
    assert {case.values[0] for case in CASES} == set(NAMES)
    rows = [line.split("|") for line in (pytestconfig.rootpath / "docs/limits.md").read_text().splitlines()]
    documented = {row[1].strip(" `"): row[2].strip(" `") for row in rows if row[1:] and row[1].startswith(" `")}
    assert {name: parse_size(size) for name, size in documented.items()} == {
        name: getattr(Limits(), name.replace("-", "_")) for name in NAMES
    }
