"""Where the fields of a chart come from. The values are equal on purpose: only an experiment can tell them apart."""

import pytest

import undry as library
from tests.explain.fleets import SIZE, app, chart
from tests.support.charts import helm, tar_of
from tests.support.repos import URL, write_files

pytestmark = pytest.mark.slow
MAP = "ConfigMap/chart"
DEFAULTS = chart("chart", SIZE, "other: 3\nsize: 3 #default\n")


def test_every_layer_in_helms_order(origins):
    source = """
        path: chart
        helm:
          valueFiles: [/one.yaml, /two.yaml]
          valuesRef: {name: shared}
          valuesObject:
            size: 3 #inline
          parameters:
            - name: other
              value: "3"
            - name: size
              value: "3" #parameter
        """
    shared = "apiVersion: undry.dev/v1alpha1\nkind: ApplicationValues\nmetadata: {name: shared}\nspec:\n  values:\n"
    files = DEFAULTS | {"web.yaml": app(source), "shared.yaml": shared + "    other: 3\n    size: 3 #shared\n"}
    files |= {"one.yaml": "size: 3 #one\n", "two.yaml": "size: 3 #two\n"}
    assert origins(files, MAP, "data.size") == ["parameter", "<inline", "<shared", "<two", "<one", "<default"]


def test_two_files_with_the_same_bytes(options):
    files = {"web.yaml": app("path: chart\nhelm: {valueFiles: [b.yaml, a.yaml]}")}
    files |= DEFAULTS | dict.fromkeys(["chart/a.yaml", "chart/b.yaml", "chart/c.yaml"], "size: 5\n")
    report = library.explain_app("web", MAP, "data.size", options=options(files))
    assert report["value"] == "5"
    assert [(it["file"], it["line"], it["key"], it["text"]) for it in report["origins"]] == [
        ("chart/a.yaml", 1, "size", "5"),
        ("chart/b.yaml", 1, "size", "5"),
        ("chart/values.yaml", 2, "size", "3"),
    ]


def test_a_values_string_and_an_override_file(origins):
    files = DEFAULTS | {"web.yaml": app("path: chart\nhelm:\n  values: |\n    other: 3\n    size: 3 #inline")}
    files["chart/.argocd-source-web.yaml"] = "helm:\n  parameters:\n    - name: size\n      value: '3' #updater\n"
    assert origins(files, MAP, "data.size") == ["updater", "<inline", "<default"]


def test_a_file_of_a_ref_source(origins):
    sources = [{"repoURL": URL, "path": "chart", "helm": {"valueFiles": ["$values/prod.yaml"]}}]
    sources.append({"repoURL": URL, "ref": "values"})
    web = app("path: chart", spec=f"sources: {sources}")
    assert origins(DEFAULTS | {"web.yaml": web, "prod.yaml": "size: 3 #prod\n"}, MAP, "data.size") == [
        "prod",
        "<default",
    ]


@pytest.mark.parametrize(
    ("field", "expected"), [("size", ["prod", "<parent", "<sub"]), ("zone", ["global", "<sub_global"])]
)
def test_subcharts_and_globals(origins, field, expected):
    data = SIZE + "\nzone: {{ .Values.global.zone }}"
    files = chart("chart", SIZE, "size: 3\nsub:\n  size: 3 #parent\nglobal:\n  zone: eu #global\n")
    files |= chart("chart/charts/sub", data, "size: 3 #sub\nglobal:\n  zone: eu #sub_global\n")
    files |= {
        "prod.yaml": "size: 3\nsub: {size: 3} #prod\n",
        "web.yaml": app("path: chart\nhelm: {valueFiles: [/prod.yaml]}"),
    }
    assert origins(files, "ConfigMap/sub", f"data.{field}") == expected


def test_a_packed_subchart(origins):
    files = chart("chart", SIZE, "sub:\n  size: 3 #parent\n") | {"web.yaml": app("path: chart")}
    files["chart/charts/sub-1.0.0.tgz"] = tar_of(chart("sub", SIZE, "\nsize: 3\n"))
    assert origins(files, "ConfigMap/sub", "data.size") == ["parent", "<chart/charts/sub-1.0.0.tgz/sub/values.yaml:2"]


@pytest.mark.parametrize("as_dependency", [False, True])
def test_a_downloaded_chart_is_looked_into_without_asking_its_server_again(origins, site, tmp_path, as_dependency):
    write_files(tmp_path, chart("sub", SIZE, "\nsize: 3\n"))
    helm("package", "sub", "--destination", site.folder, cwd=tmp_path)
    helm("repo", "index", site.folder)
    source = f"repoURL: {site.url}\nchart: sub\ntargetRevision: 1.x\nhelm:\n  values: |\n    size: 3 #ours"
    files, lowest = {"web.yaml": app(source)}, "<values.yaml:2"
    if as_dependency:
        dependency = f"dependencies: [{{name: sub, version: 1.0.0, repository: '{site.url}'}}]"
        files = chart("chart", SIZE, "sub:\n  size: 3 #ours\n", dependency) | {"web.yaml": app("path: chart")}
        lowest = "<charts/sub-1.0.0.tgz/sub/values.yaml:2"
    assert origins(files, "ConfigMap/sub", "data.size", offline=False) == ["ours", lowest]
    assert sorted(site.paths) == ["/index.yaml", "/sub-1.0.0.tgz"]


CASES = {
    "the template's own text": ("a: blue\nx: blue #text", "x: blue\n", ["text"]),
    "a branch that a value chooses": (
        "{{ if .Values.fast }}\nx: 'true' #text\n{{ else }}\nx: 'true'\n{{ end }}",
        "fast: true\n",
        ["text"],
    ),
    "a boolean": ("x: '{{ .Values.b }}'", "a: false\nb: false #b\nc: false\n", ["b"]),
    "a boolean that is compared": ("x: '{{ eq .Values.b true }}'", "a: true\nb: true #b\n", ["b"]),
    "a boolean in another spelling": ("x: '{{ .Values.x }}'", "a: yes\nx: yes #x\n", ["x"]),
    "an octal number": ("x: '{{ .Values.x }}'", "a: 420\nx: 0644 #x\n", ["x"]),
    "an empty string": ("x: '{{ .Values.b }}'", 'a: ""\nb: "" #b\n', ["b"]),
    "no letters": ("x: '{{ .Values.b }}'", "a: /\nb: / #b\n", ["b"]),
    "a default in the template": ('x: {{ .Values.x | default "red" }} #text', "x: red #x\n", ["x", "<text"]),
    "an image, tag first": (
        "x: {{ .Values.name }}:{{ .Values.tag }}",
        "name: shop #image\nother: 1.4.0\ntag: 1.4.0 #tag\n",
        ["tag", "image"],
    ),
    "a value before the text around it": ("x: https://{{ .Values.x }} #text", "x: a.example #x\n", ["x", "text"]),
    "a version that the chart checks": (
        'x: {{ if semverCompare ">1.0.0" .Values.x }}{{ .Values.x }}{{ end }}',
        "x: 1.4.0 #x\n",
        ["x"],
    ),
    "other letter case": ("x: {{ upper .Values.b }}", "a: red\nb: red #b\n", ["b"]),
    "a checksum": ("x: {{ .Values.b | sha256sum }} #text", "a: red\nb: red #b\n", ["b", "text"]),
    "what only Helm knows": ("a: {{ .Release.Service }}\nx: {{ .Release.Service }} #text", "", ["text"]),
    "the Application's name": ("x: {{ .Release.Name }}", "x: web\n", ["name"]),
    "its namespace": ("x: {{ .Release.Namespace }}", "x: shop\n", ["namespace"]),
    "an anchor": ("x: {{ .Values.x }}", "a: &a red #anchor\nx: *a\n", ["anchor"]),
    "a value that is a template": ("x: {{ tpl .Values.x . }}", "x: '{{ .Values.b }}'\nb: red #b\n", ["b"]),
    "one value twice, and an equal one": ("x: {{ .Values.a }}-{{ .Values.b }}", "a: red #a\nb: red #b\n", ["b", "a"]),
}


@pytest.mark.parametrize(("template", "values", "expected"), CASES.values(), ids=CASES)
def test_ways_into_a_template(origins, template, values, expected):
    assert origins(chart("chart", template, values) | {"web.yaml": app("path: chart")}, MAP, "data.x") == expected


def test_a_list_overrides_a_list_and_not_its_own_next_item(origins):
    files = chart("chart", "x: {{ first .Values.list }}", "list: [red] #default\n")
    files |= {"web.yaml": app("path: chart\nhelm: {valueFiles: [/a.yaml]}"), "a.yaml": "list:\n- red #first\n- red\n"}
    assert origins(files, MAP, "data.x") == ["first", "<default"]


def test_the_other_parts_of_a_long_value_are_not_taken_for_overridden(options):
    values = "paths:\n" + "".join(f"  {letter}: /var/{letter * 3}/\n" for letter in "abcdefghijklmnopqrstuvwx")
    files = chart("chart", "x: {{ toJson .Values.paths | quote }}", values) | {"web.yaml": app("path: chart")}
    found = library.explain_app("web", MAP, "data.x", options=options(files))["origins"]
    assert {it["role"] for it in found} == {"sets"}
    assert all(it["text"] == f"/var/{it['key'][-1] * 3}/" for it in found)


def test_a_schema_does_not_stand_in_the_way(origins):
    files = chart("chart", "x: {{ .Values.x }}", "x: Always #x\n") | {"web.yaml": app("path: chart")}
    files["chart/values.schema.json"] = {"properties": {"x": {"enum": ["Always", "Never"]}}}
    assert origins(files, MAP, "data.x") == ["x"]


def test_a_field_inside_a_string(origins):
    template = "app.yaml: |\n  {{- toYaml .Values.app | nindent 4 }}"
    files = chart("chart", template, "app:\n  admin: 80\n  port: 80 #port\n") | {"web.yaml": app("path: chart")}
    assert origins(files, MAP, 'data["app.yaml"].port') == ["port"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(options, encoding):
    files = DEFAULTS | {"web.yaml": app("path: chart\nhelm: {valueFiles: [/a.yaml]}")}
    files["a.yaml"] = "# größe 😀\r\nnote: «3»\r\nother: 3\r\nsize: 3\r\n".encode(encoding)
    found = library.explain_app("web", MAP, "data.size", options=options(files))["origins"]
    assert [(it["file"], it["line"], it["key"]) for it in found] == [
        ("a.yaml", 4, "size"),
        ("chart/values.yaml", 2, "size"),
    ]


def test_a_cluster_value_leads_to_its_pin(options, undry, tmp_path):
    lookup = "{name: size, resourceRef: {kind: ConfigMap, name: info, path: .data.size}}"
    given = options(DEFAULTS | {"web.yaml": app(f"path: chart\nhelm:\n  dynamicParameters: [{lookup}]")})
    (tmp_path / "cluster.yaml").write_text(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: info}, data: {size: xl}}"
    )
    undry("lock", "--resources", tmp_path / "cluster.yaml", cwd=given.directory).ok()
    report = library.explain_app("web", MAP, "data.size", options=given)
    line = (given.directory / "undry.lock").read_text().splitlines().index("    value: xl") + 1
    assert [(it["file"], it["line"]) for it in report["origins"]] == [("undry.lock", line), ("chart/values.yaml", 2)]
    assert {
        "section": "values",
        "key": "in-cluster ConfigMap shop/info .data.size",
        "value": {"value": "xl"},
    } in report["pins"]


def test_a_random_value_is_unknown(options):
    files = chart("chart", "x: a{{ randAlpha 20 }}") | {"web.yaml": app("path: chart")}
    report = library.explain_app("web", MAP, "data.x", options=options(files))
    assert report["origins"] == []
    assert "differs from one render to the next" in report["unknown"]
