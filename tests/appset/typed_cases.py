"""Typed sets, each with a part of what it must yield. The tests of compilation use them too."""

import textwrap

from tests.appset.cases import URL, application_set
from undry.golang.yaml.reader import load

ESCAPE = "x'\n    chart: 'other"
ELEMENT = {
    "name": "shop",
    "prune": False,
    "limit": 1000000,
    "ratio": 0.5,
    "files": ["a.yaml", "b.yaml"],
    "values": {"image": {"tag": "1.10"}, "unset": None, "text": "one\n\ttwo\n"},
    "labels": {"team": "red", "on": "yes"},
    "nothing": None,
    "empty": "",
    "flag": "true",
    "escape": ESCAPE,
    "braces": "{{ .name }} {{name}} ${{ .name }}",
    "lines": "a: 1\nb:\n  c: 2",
}
LIST = [{"list": {"elements": [ELEMENT]}}]


def expression_set(spec, generators=LIST, name="{{name}}", **more):
    spec = load(textwrap.dedent(spec)) if isinstance(spec, str) else spec
    document = application_set(
        {"generators": generators, "template": {"metadata": {"name": name}, "spec": spec}} | more
    )
    document["metadata"]["annotations"] = {"undry.dev/expressions": "true"}
    return document


def untyped_set(spec, generators=LIST, name="{{ .name }}", **more):
    text = f"metadata:\n  name: {name}\nspec:\n  project: default\n  destination: {{name: in-cluster}}\n"
    text += textwrap.indent(textwrap.dedent(spec).lstrip("\n"), "  ")
    document = application_set({"generators": generators, "template": {}} | more)
    del document["spec"]["template"]
    document["spec"]["untypedTemplate"] = text
    return document


def helm(**fields):
    return {"source": {"repoURL": "r", "helm": fields}}


def info(*values):
    return {"info": [{"name": "n", "value": value} for value in values]}


def one(**element):
    return [{"list": {"elements": [element]}}]


def matrix(first, second):
    return [{"matrix": {"generators": first + second}}]


def git_files(pattern):
    return [{"git": {"repoURL": URL, "revision": "HEAD", "files": [{"path": pattern}]}}]


# By name: the set, and fields that the spec of its one Application has. None means that a field is absent.
CASES = {
    "expression-keeps-types": (
        expression_set("""
            syncPolicy: {automated: {prune: "${{ .prune }}", selfHeal: "${{ not .prune }}"}}
            revisionHistoryLimit: ${{ .limit }}
            source: {repoURL: r, helm: {valueFiles: "${{ .files }}", valuesObject: "${{ .values }}"}}
        """),
        {"syncPolicy": {"automated": {"prune": False, "selfHeal": True}}, "revisionHistoryLimit": 1000000}
        | helm(valueFiles=["a.yaml", "b.yaml"], valuesObject=ELEMENT["values"]),
    ),
    "expression-null-leaves-out": (
        expression_set("""
            syncPolicy: ${{ ternary (dict "automated" dict) .nothing .prune }}
            source: {repoURL: r, path: "${{ .absent }}", helm: {valueFiles: [a, "${{ .nothing }}", b]}}
        """),
        {"syncPolicy": None} | helm(valueFiles=["a", "b"]),
    ),
    "expression-makes-a-block": (
        expression_set('syncPolicy: ${{ dict "automated" dict }}'),
        {"syncPolicy": {"automated": {}}},
    ),
    "expression-in-text": (
        expression_set(
            info('{{name}}-${{ .absent | default "y" }}', "${{ .limit }} ${{ .prune }}", "[${{ .nothing }}]")
        ),
        info("shop-y", "1000000 false", "[]"),
    ),
    "expression-beside-flat-tags": (
        expression_set(info("{{values.image.tag}} {{files.1}} {{prune}} {{unknown}} ${{ .values.image.tag }}")),
        info("1.10 b.yaml false {{unknown}} 1.10"),
    ),
    "expression-beside-go-actions": (
        expression_set(
            info("{{ range .files }}<${{ . }}>{{ end }} {{ .limit }} ${{ .limit }}", '{{ "${{" }} ${{ "}}" }}'),
            name="{{ .name }}",
            goTemplate=True,
        ),
        info("<a.yaml><b.yaml> 1e+06 1000000", "${{ }}"),
    ),
    "expression-after-a-go-comment": (
        expression_set(info("{{/* don't */}}${{ .name }} ${{- .limit -}} ."), name="{{ .name }}", goTemplate=True),
        info("shop1000000."),
    ),
    "expression-control-flow": (
        expression_set(info("${{ if .prune }}yes${{ else }}{{name}}${{ end }}", '${{ "${{" }}')),
        info("shop", "${{"),
    ),
    "expression-values-are-not-templates": (
        expression_set(info("${{ .braces }}", "${{ .braces }}.", "{{braces}}", "${{ .escape }}")),
        info(ELEMENT["braces"], ELEMENT["braces"] + ".", ELEMENT["braces"], ESCAPE),
    ),
    "expression-in-a-key": (
        expression_set(helm(valuesObject={"${{ .name }}": "${{ .ratio }}"})),
        helm(valuesObject={"shop": 0.5}),
    ),
    "expression-on-a-git-file": (
        expression_set(
            {"syncPolicy": {"automated": {"prune": "${{ .prune }}"}}} | info("{{path}} ${{ .path.basename }}"),
            git_files("envs/dev/*"),
            name="{{cluster.name}}",
        ),
        {"syncPolicy": {"automated": {"prune": True}}} | info("envs/dev dev"),
    ),
    "expression-through-a-matrix": (
        expression_set(
            helm(valueFiles="${{ .chosen }}", skipCrds="${{ not .prune }}"),
            [{"matrix": {"generators": [*LIST, {"list": {"elements": [{"chosen": "${{ rest .files }}"}]}}]}}],
        ),
        helm(valueFiles=["b.yaml"], skipCrds=True),
    ),
    "expression-through-a-nested-matrix": (
        expression_set(
            info("${{ .both }}"),
            matrix(LIST, matrix(one(b="{{name}}"), one(both="${{ .braces }} {{braces}} ${{ .b }}"))),
        ),
        info(f"{ELEMENT['braces']} {ELEMENT['braces']} shop"),
    ),
    "untyped-through-a-nested-matrix": (
        untyped_set(
            'info: [{name: "n", value: {{ .both }}}]',
            matrix(LIST, matrix(one(b="{{ .name }}", name="inner"), one(both="{{ .braces }} {{ .b }}"))),
            goTemplate=True,
        ),
        info(f"{ELEMENT['braces']} shop"),
    ),
    "expression-in-a-generators-template": (
        expression_set(
            helm(releaseName="main", valueFiles=["main.yaml"]),
            [{"list": {"elements": [ELEMENT], "template": {"spec": helm(valueFiles="${{ .files }}")}}}],
        ),
        helm(releaseName="main", valueFiles=["a.yaml", "b.yaml"]),
    ),
    "expression-then-patch": (
        expression_set(
            helm(valueFiles="${{ .files }}"), templatePatch="spec: {source: {helm: {releaseName: {{name}} }}}"
        ),
        helm(valueFiles=["a.yaml", "b.yaml"], releaseName="shop"),
    ),
    "untyped-loops-and-conditions": (
        untyped_set("""
            source:
              repoURL: r
              helm:
                valueFiles:
                {{- range .files }}
                  - env/{{ . }}
                {{- end }}
            {{- if not .prune }}
            syncPolicy:
              automated: {prune: {{ .prune }}, selfHeal: {{ .flag }}}
            {{- end }}
            {{- if .prune }}
            info: []
            {{- end }}
            revisionHistoryLimit: {{ .limit }}
        """),
        helm(valueFiles=["env/a.yaml", "env/b.yaml"])
        | {"syncPolicy": {"automated": {"prune": False, "selfHeal": True}}, "revisionHistoryLimit": 1000000},
    ),
    "untyped-every-quoting": (
        untyped_set(
            """
            info:
              - {name: n, value: '{{ .escape }}'}
              - name: n
                value: "{{ .escape }}"
              - name: n
                value: {{ .escape }} # {{ .escape }}
              - name: n
                value: |-
                  {{ .escape }}
              - name: n
                value: >-
                  {{ .escape }}
              - name: n
                value: {{ .escape | quote }}
              - name: n
                value: {{ .escape | squote }}
              - name: n
                value: {{ .escape | toJson }}
              - name: n
                value: {{ .escape | toYaml }}
        """.replace("name: n", 'name: "n"')
        ),
        info(*[ESCAPE] * 9),
    ),
    "untyped-strings-stay-strings": (
        untyped_set("""
            source:
              repoURL: r
              helm:
                valuesObject:
                  flag: {{ .flag }}
                  tag: {{ .values.image.tag }}
                  empty: {{ .empty }}
                  quoted: "{{ .limit }}"
                  tagged: !!str {{ .prune }}
                  ratio: {{ .ratio }}
                  absent: {{ .nothing }}
                  unset: null
                  braces: {{ .braces }}
                  lines: {{ .lines | nindent 10 }}
        """),
        helm(
            valuesObject={"flag": "true", "tag": "1.10", "empty": "", "quoted": "1000000", "tagged": "false"}
            | {"ratio": 0.5, "unset": None, "braces": ELEMENT["braces"], "lines": ELEMENT["lines"]}
        ),
    ),
    "untyped-structure-on-purpose": (
        untyped_set("""
            source:
              repoURL: r
              helm:
                valueFiles:
                  - first.yaml
                  {{- toYaml .files | nindent 8 }}
                  - last.yaml
                apiVersions: {{ toJson .files }}
                valuesObject:
                  team: default
                  {{- toYaml .labels | nindent 8 }}
                  nested: {{- toYaml .values | nindent 10 }}
                  parsed: {{ .lines | fromYaml | toPrettyJson }}
                  none: {{ toYaml list }}
                  items:
                    - {{ toYaml .labels | indent 12 | trim }}
                      more: 1
        """),
        helm(
            valueFiles=["first.yaml", "a.yaml", "b.yaml", "last.yaml"],
            apiVersions=["a.yaml", "b.yaml"],
            valuesObject=ELEMENT["labels"]
            | {"nested": ELEMENT["values"], "parsed": {"a": 1, "b": {"c": 2}}, "none": []}
            | {"items": [ELEMENT["labels"] | {"more": 1}]},
        ),
    ),
    "untyped-structure-inside-a-string": (
        untyped_set("""
            source:
              repoURL: r
              helm:
                releaseName: '{{ toJson .files }}'
                values: |
                  labels:
                    {{- toYaml .labels | nindent 10 }}
                  files:
                  {{- toYaml .files | nindent 8 }}
                  text:
                    {{- .lines | nindent 10 }}
                  name: {{ .name | quote }}
        """),
        helm(
            releaseName='["a.yaml","b.yaml"]',
            values='labels:\n  "on": "yes"\n  team: red\nfiles:\n- a.yaml\n- b.yaml\n'
            'text:\n  a: 1\n  b:\n    c: 2\nname: "shop"\n',
        ),
    ),
    "untyped-named-templates-and-keys": (
        untyped_set("""
            {{- define "pairs" }}
            {{- range $key, $value := . }}
                  {{ $key }}: {{ $value }}
            {{- end }}
            {{- end }}
            source:
              repoURL: r
              kustomize:
                commonLabels: &labels
                  {{- template "pairs" .labels }}
                commonAnnotations: *labels
        """),
        {
            "source": {
                "repoURL": "r",
                "kustomize": dict.fromkeys(("commonLabels", "commonAnnotations"), ELEMENT["labels"]),
            }
        },
    ),
    "untyped-on-a-git-file": (
        untyped_set(
            "source: {repoURL: r, path: {{ .path.path }}/{{ .cluster.size }}}",
            git_files("envs/prod/config.json"),
            name="{{ .cluster.name }}",
        ),
        {"source": {"repoURL": "r", "path": "envs/prod/1000000"}},
    ),
    "untyped-keeps-resources": (
        untyped_set("source: {repoURL: r}", syncPolicy={"preserveResourcesOnDeletion": True}),
        {"source": {"repoURL": "r"}},
    ),
}
