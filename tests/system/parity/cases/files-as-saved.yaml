defaults:
  source: {path: app}
cases:
  crlf:
    files:
      app/a.yaml:
        newline: "\r\n"
        text: &two |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: a}
          data:
            script: |
              é
              two
          ---
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: b}
  byte-order-mark: {files: {app/a.yaml: {text: *two, encoding: utf-8-sig}}}
  utf-16: {files: {app/a.yaml: {text: *two, encoding: utf-16, newline: "\r\n"}}}
  utf-16-big-endian: {files: {app/a.yaml: {text: "\uFEFFapiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n", encoding: utf-16-be}}}
  latin-1: {files: {app/a.yaml: {text: *two, encoding: latin-1}}, warns: not UTF-8}
  json-with-a-byte-order-mark:
    files:
      app/a.json: {text: &json '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "\ud83d\ude00\/"}}', encoding: utf-8-sig}
      app/b.json: {text: *json, encoding: utf-16}
  json-stream-in-a-yaml-file:
    files: {app/a.yaml: "{\"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}}\n{\"kind\": \"ConfigMap\",\t\"metadata\": {\"name\": \"b\"}}\n"}
  flow-style-documents:
    files: {app/a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n"}
  no-final-newline: {files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  text: |\n    last"}}
  empty-documents:
    files:
      app/a.yaml: "---\n# a comment\n---\n\n--- # another\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n...\n---\nnull\n---\n"
      app/empty.yaml: ""
      app/comment.yaml: "# apiVersion: kind: metadata:\n"
  content-on-the-separator-line:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n--- {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}\n"}
    fails: a\.yaml
  anchors-and-merge-keys:
    files:
      app/a.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: a, labels: &labels {team: a, tier: web}}
        data:
          <<: [*labels, {team: b, extra: c}]
          tier: own
  anchor-of-another-document:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: &meta {name: a}\n---\napiVersion: v1\nkind: Secret\nmetadata: *meta\n"}
    fails: anchor
  repeated-key: {files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: first}\ndata: {b: last}\n"}}
  tab-indentation: {files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n\tname: a\n"}, fails: a\.yaml}
  kubernetes-scalars:
    files:
      app/a.yaml: |
        apiVersion: example.com/v1
        kind: Echo
        metadata: {name: a}
        spec:
          values: [y, on, No, ~, 0755, 0o17, 0x1F, 089, 1_000, 1e3, 1.0, 1.50, .5, +1, 12:30:45, 2026-01-02, =, "yes", !!str 1, !!binary aGk=]
          large: [9007199254740993, 9223372036854775808, 1e21]
          keys: {on: a, 1: b, 1.5: c}
  spaces-and-accents-in-paths:
    files: {"my apps/größe/é 1.yaml": {configMap: a}, "my apps/größe/-b.yaml": {configMap: b}}
    source: {path: my apps/größe}
  chart-from-windows:
    files:
      my chärt/Chart.yaml: {text: "apiVersion: v2\nname: demo\nversion: 1.0.0\n", newline: "\r\n", encoding: utf-8-sig}
      my chärt/prod é.yaml: {text: "colour: grün\n", newline: "\r\n", encoding: utf-16}
      my chärt/templates/a.yaml:
        text: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  colour: {{ .Values.colour }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n"
        newline: "\r\n"
        encoding: utf-8-sig
    source: {path: my chärt, helm: {valueFiles: [prod é.yaml]}}
  kustomization-from-windows:
    files:
      my äpp/kustomization.yaml: {text: "resources:\n  - é 1.yaml\n", newline: "\r\n", encoding: utf-8-sig}
      my äpp/é 1.yaml: {text: *two, newline: "\r\n"}
    source: {path: my äpp, kustomize: {nameSuffix: -x, patches: [{target: {name: b}, patch: '[{"op": "add", "path": "/immutable", "value": true}]'}]}}
  override-from-windows:
    files:
      app/.argocd-source.yaml: {text: "directory:\n  recurse: true\n", newline: "\r\n", encoding: utf-8-sig}
      app/sub/a.yaml: {configMap: a}
  attributes-convert-line-ends:
    files:
      .gitattributes: "*.txt text eol=crlf\n"
      app/kustomization.yaml: "configMapGenerator: [{name: a, files: [a.txt]}]\n"
      app/a.txt: "one\ntwo\n"
  attributes-of-several-folders:
    files:
      .gitattributes: "* text=auto eol=crlf\n/app/files/lf-*.txt eol=lf\n"
      app/files/.gitattributes: "raw.txt binary\nforced.txt text\n"
      app/Chart.yaml: "apiVersion: v2\nname: demo\nversion: 1.0.0\n"
      app/templates/a.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: a}
        data: {{ (.Files.Glob "files/*.txt").AsSecrets | nindent 2 }}
          parameter: {{ toJson .Values.note }}
      app/files/plain.txt: "a\nb\n"
      app/files/lf-only.txt: "a\nb\n"
      app/files/raw.txt: "a\nb\n"
      app/files/forced.txt: "a\nb\n"
    source: {path: app, helm: {fileParameters: [{name: note, path: files/plain.txt}]}}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"crlf": {"question": "eb683eb471", "objects": [
  {"apiVersion": "v1", "data": {"script": "\u00e9\ntwo\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"byte-order-mark": {"question": "b90ec09ae1", "objects": [
  {"apiVersion": "v1", "data": {"script": "\u00e9\ntwo\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"utf-16": {"question": "f6fc1633b2", "objects": [
  {"apiVersion": "v1", "data": {"script": "\u00e9\ntwo\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"utf-16-big-endian": {"question": "509096d3b2", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"latin-1": {"question": "2d8778a27d", "objects": [
  {"apiVersion": "v1", "data": {"script": "\ufffd\ntwo\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"json-with-a-byte-order-mark": {"question": "0353824df8", "objects": [
  {"apiVersion": "v1", "data": {"a": "\ud83d\ude00/"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "data": {"a": "\ud83d\ude00/"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"json-stream-in-a-yaml-file": {"question": "afefceee72", "objects": [
  {"kind": "ConfigMap", "metadata": {"name": "a"}},
  {"kind": "ConfigMap", "metadata": {"name": "b"}}]},
"flow-style-documents": {"question": "18b611112d", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"no-final-newline": {"question": "ea47c45e46", "objects": [
  {"apiVersion": "v1", "data": {"text": "last\n"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"empty-documents": {"question": "3b5cab35bf", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"content-on-the-separator-line": {"question": "015e8e4b1d", "error":
  "Failed to unmarshal \"a.yaml\": failed to unmarshal manifest: invalid Yaml document separator: {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}"},
"anchors-and-merge-keys": {"question": "c09c20b964", "objects": [
  {"apiVersion": "v1", "data": {"extra": "c", "team": "a", "tier": "own"}, "kind": "ConfigMap", "metadata": {"labels": {"team": "a", "tier": "web"}, "name": "a"}}]},
"anchor-of-another-document": {"question": "d9fae86565", "error":
  "Failed to unmarshal \"a.yaml\": failed to unmarshal manifest: error converting YAML to JSON: yaml: unknown anchor 'meta' referenced"},
"repeated-key": {"question": "1b8b9db5ee", "objects": [
  {"apiVersion": "v1", "data": {"b": "last"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"tab-indentation": {"question": "1fb34c0807", "error":
  "Failed to unmarshal \"a.yaml\": failed to unmarshal manifest: error converting YAML to JSON: yaml: line 4: found character that cannot start any token"},
"kubernetes-scalars": {"question": "c2d5442dfd", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "a"}, "spec": {"keys": {"1": "b", "1.5": "c", "true": "a"}, "large": [9007199254740993, 9223372036854776000, 1e+21], "values": [true, true, false, null, 493, 15, 31, 89, 1000, 1000, 1, 1.5, 0.5, 1, "12:30:45", "2026-01-02", "=", "yes", "1", "hi"]}}]},
"spaces-and-accents-in-paths": {"question": "0b7025dca2", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"chart-from-windows": {"question": "d3686896b7", "objects": [
  {"apiVersion": "v1", "data": {"colour": "gr\u00fcn"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"kustomization-from-windows": {"question": "69728b5a9f", "objects": [
  {"apiVersion": "v1", "data": {"script": "\u00e9\ntwo\n"}, "kind": "ConfigMap", "metadata": {"name": "a-x"}},
  {"apiVersion": "v1", "immutable": true, "kind": "ConfigMap", "metadata": {"name": "b-x"}}]},
"override-from-windows": {"question": "6964262110", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"attributes-convert-line-ends": {"question": "b1d8c8b220", "objects": [
  {"apiVersion": "v1", "data": {"a.txt": "one\r\ntwo\r\n"}, "kind": "ConfigMap", "metadata": {"name": "a-4bdkmb96f5"}}]},
"attributes-of-several-folders": {"question": "f61bac47e0", "objects": [
  {"apiVersion": "v1", "data": {"forced.txt": "YQ0KYg0K", "lf-only.txt": "YQpiCg==", "parameter": "a\r\nb\r\n", "plain.txt": "YQ0KYg0K", "raw.txt": "YQpiCg=="}, "kind": "ConfigMap", "metadata": {"name": "a"}}]}
}
