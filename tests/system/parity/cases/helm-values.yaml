# The chart shows the values it was given.
files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
    values: {{ toJson .Values }}
  chart/values.yaml: "{from: chart, nested: {kept: 1, dropped: 2}}\n"
  chart/a.yaml: "{from: a, a: true}\n"
  chart/b.yaml: "{from: b, b: true}\n"
  chart/envs/1.yaml: "{from: envs/1, one: true}\n"
  chart/envs/a/deep.yaml: "{from: envs/a/deep, deep: true}\n"
  chart/envs/z.yaml: "{from: envs/z, z: true}\n"
  shared/target.yaml: "{from: shared}\n"
cases:
  defaults: {source: {path: chart}}
  later-file-wins: {source: {path: chart, helm: {valueFiles: [b.yaml, a.yaml]}}}
  inline-beats-files: {source: {path: chart, helm: {valueFiles: [a.yaml], values: "from: inline"}}}
  values-object-replaces-values:
    source: {path: chart, helm: {values: "lost: true", valuesObject: {from: object}}}
  values-object-null-deletes:
    source: {path: chart, helm: {valuesObject: {nested: {dropped: null}, unknown: null}}}
  values-object-keeps-types:
    source:
      path: chart
      helm:
        valuesObject: {big: 12345678901, float: 1.5, texts: ["on", "y", "0755", "1e3", "null", "", "12:30:45", "2026-01-02", "é\n 😀"], empty: {}}
  empty-values-object-replaces-values: {source: {path: chart, helm: {values: "from: inline", valuesObject: {}}}}
  inline-is-not-substituted:
    source: {path: chart, helm: {releaseName: plain, values: "{name: $ARGOCD_APP_NAME, cost: $$5}"}}
  inline-is-not-yaml: {source: {path: chart, helm: {values: "a: [1"}}, fails: did not find expected}
  file-beside-the-chart: {source: {path: chart, helm: {valueFiles: [../shared/target.yaml]}}}
  slash-is-the-repository-root: {source: {path: chart, helm: {valueFiles: [/shared/target.yaml]}}}
  file-outside-the-repository: {source: {path: chart, helm: {valueFiles: [../../a.yaml]}}, fails: outside}
  outside-is-not-forgiven:
    source: {path: chart, helm: {valueFiles: [/../a.yaml], ignoreMissingValueFiles: true}}
    fails: outside
  file-name-is-substituted: {source: {path: chart, helm: {valueFiles: [/shared/$ARGOCD_APP_NAMESPACE.yaml]}}}
  file-through-a-symlink:
    files: {chart/link.yaml: {symlink: ../shared/target.yaml}}
    source: {path: chart, helm: {valueFiles: [link.yaml]}}
  missing-file: {source: {path: chart, helm: {valueFiles: [absent.yaml]}}, fails: absent\.yaml}
  missing-file-forgiven:
    source: {path: chart, helm: {valueFiles: [absent.yaml, a.yaml, none/*.yaml], ignoreMissingValueFiles: true}}
  scheme-not-allowed: {source: {path: chart, helm: {valueFiles: ["secrets://a.yaml"]}}, fails: secrets}
  glob: {source: {path: chart, helm: {valueFiles: [envs/*.yaml]}}}
  glob-question-mark-and-class: {source: {path: chart, helm: {valueFiles: ["envs/?.yaml", "[ab].yaml"]}}}
  glob-lists-files-before-folders: {source: {path: chart, helm: {valueFiles: ["envs/**/*.yaml"]}}}
  glob-with-braces: {source: {path: chart, helm: {valueFiles: ["envs/{z,1}*.yaml"]}}}
  braces-alone-are-no-glob: {source: {path: chart, helm: {valueFiles: ["{a,b}.yaml"]}}, fails: "[{]a"}
  listed-file-is-withheld-from-globs: {source: {path: chart, helm: {valueFiles: [envs/*.yaml, envs/1.yaml]}}}
  repeat-keeps-first-position: {source: {path: chart, helm: {valueFiles: [a.yaml, b.yaml, ./a.yaml]}}}
  empty-glob: {source: {path: chart, helm: {valueFiles: [none/*.yaml]}}, fails: none/}
  parameters-beat-values:
    source:
      path: chart
      helm:
        valuesObject: {from: object}
        parameters:
          - {name: from, value: first}
          - {name: from, value: last}
          - {name: number, value: "3"}
          - {name: flag, value: "true"}
          - {name: text, value: "3", forceString: true}
          - {name: nested.dropped, value: "null"}
          - {name: "list[1].key", value: x}
          - {name: empty}
  set-string-beats-set:
    source: {path: chart, helm: {parameters: [{name: x, value: "1", forceString: true}, {name: x, value: "2"}]}}
  commas-in-parameters:
    source:
      path: chart
      helm:
        parameters:
          - {name: plain, value: "a,b"}
          - {name: escaped, value: 'a\,b'}
          - {name: doubled, value: "a,,b"}
          - {name: leading, value: ",a"}
          - {name: list, value: "{a,b}"}
          - {name: forced, value: "a,b=c", forceString: true}
          - {name: 'dotted\.key', value: "-x y"}
  comma-in-a-name: {source: {path: chart, helm: {parameters: [{name: "a=1,b", value: "2"}]}}}
  file-parameters:
    files: {chart/note.txt: "two\nlines, here\n"}
    source:
      path: chart
      helm:
        parameters: [{name: near, value: loses, forceString: true}]
        fileParameters: [{name: near, path: note.txt}, {name: far, path: /shared/$ARGOCD_APP_NAMESPACE.yaml}]
  missing-file-parameter-is-not-forgiven:
    source: {path: chart, helm: {ignoreMissingValueFiles: true, fileParameters: [{name: x, path: absent.txt}]}}
    fails: absent\.txt
  file-parameter-outside:
    source: {path: chart, helm: {fileParameters: [{name: x, path: ../../a.txt}]}}
    fails: outside
  blank-inline-values: {source: {path: chart, helm: {values: "# nothing\n"}}}
  glob-from-the-root-with-a-symlink:
    files: {shared/link.yaml: {symlink: ../chart/a.yaml}}
    source: {path: chart, helm: {valueFiles: [/shared/*.yaml, b.yaml, a.yaml]}}
  glob-above-the-repository: {source: {path: chart, helm: {valueFiles: ["../../*.yaml"]}}, fails: outside}
  values-object-with-awkward-keys:
    source:
      path: chart
      helm:
        passCredentials: true
        valuesObject: {"on": 1, "1": one, "": empty, "a: b": " padded ", lines: "\nfirst\n\n", tab: "\ta\nb", small: 1.0e-07, huge: 1.0e+21, long: "0123456789 0123456789 0123456789 0123456789  0123456789 0123456789 0123456789 0123456789 0123456789"}
  awkward-parameter-values:
    source:
      path: chart
      helm:
        parameters:
          - {name: lines, value: "one\ntwo"}
          - {name: slash, value: 'a\b\\c'}
          - {name: json, value: '{"a": 1, "b": 2}'}
          - {name: bracket, value: "[a,b]"}
          - {name: zero, value: "007"}
  value-file-is-a-folder: {source: {path: chart, helm: {valueFiles: [envs], ignoreMissingValueFiles: true}}, fails: envs}
  value-file-with-several-documents:
    files: {chart/many.yaml: "from: first\n---\nfrom: second\n"}
    source: {path: chart, helm: {valueFiles: [many.yaml]}}
  file-parameter-with-a-comma:
    files: {"chart/a,b.txt": hello}
    source: {path: chart, helm: {fileParameters: [{name: note, path: "a,b.txt"}]}}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"defaults": {"question": "fda1deae3b", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "defaults", "namespace": "target"}, "values": {"from": "chart", "nested": {"dropped": 2, "kept": 1}}}]},
"later-file-wins": {"question": "2666228d8f", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "later-file-wins", "namespace": "target"}, "values": {"a": true, "b": true, "from": "a", "nested": {"dropped": 2, "kept": 1}}}]},
"inline-beats-files": {"question": "7e5afc94b0", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "inline-beats-files", "namespace": "target"}, "values": {"a": true, "from": "inline", "nested": {"dropped": 2, "kept": 1}}}]},
"values-object-replaces-values": {"question": "0cd30cb6f2", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "values-object-replaces-values", "namespace": "target"}, "values": {"from": "object", "nested": {"dropped": 2, "kept": 1}}}]},
"values-object-null-deletes": {"question": "fd877b2a03", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "values-object-null-deletes", "namespace": "target"}, "values": {"from": "chart", "nested": {"kept": 1}, "unknown": null}}]},
"values-object-keeps-types": {"question": "e188c53155", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "values-object-keeps-types", "namespace": "target"}, "values": {"big": 12345678901, "empty": {}, "float": 1.5, "from": "chart", "nested": {"dropped": 2, "kept": 1}, "texts": ["on", "y", "0755", "1e3", "null", "", "12:30:45", "2026-01-02", "\u00e9\n \ud83d\ude00"]}}]},
"empty-values-object-replaces-values": {"question": "c4f8ce0bb4", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "empty-values-object-replaces-values", "namespace": "target"}, "values": {"from": "chart", "nested": {"dropped": 2, "kept": 1}}}]},
"inline-is-not-substituted": {"question": "75770439f5", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "plain", "namespace": "target"}, "values": {"cost": "$$5", "from": "chart", "name": "$ARGOCD_APP_NAME", "nested": {"dropped": 2, "kept": 1}}}]},
"inline-is-not-yaml": {"question": "e7b7487ee6", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template inline-is-not-yaml --namespace target --kube-version 1.34.3 --values <lab>/tmp/<id> <api versions removed> --include-crds` failed exit status 1: Error: failed to parse <lab>/tmp/<id>: error converting YAML to JSON: yaml: line 1: did not find expected ',' or ']'"},
"file-beside-the-chart": {"question": "503792e523", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-beside-the-chart", "namespace": "target"}, "values": {"from": "shared", "nested": {"dropped": 2, "kept": 1}}}]},
"slash-is-the-repository-root": {"question": "d93df55e58", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "slash-is-the-repository-root", "namespace": "target"}, "values": {"from": "shared", "nested": {"dropped": 2, "kept": 1}}}]},
"file-outside-the-repository": {"question": "6c32e5c2bb", "error":
  "error resolving helm value files: error resolving value file path: file '../../a.yaml' resolved to outside repository root"},
"outside-is-not-forgiven": {"question": "641255670b", "error":
  "error resolving helm value files: error resolving value file path: file '/../a.yaml' resolved to outside repository root"},
"file-name-is-substituted": {"question": "fbdd8bf847", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-name-is-substituted", "namespace": "target"}, "values": {"from": "shared", "nested": {"dropped": 2, "kept": 1}}}]},
"file-through-a-symlink": {"question": "5e24dd08bd", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-through-a-symlink", "namespace": "target"}, "values": {"from": "shared", "nested": {"dropped": 2, "kept": 1}}}]},
"missing-file": {"question": "f06376ff07", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template missing-file --namespace target --kube-version 1.34.3 --values <path to cached source>/chart/absent.yaml <api versions removed> --include-crds` failed exit status 1: Error: open <path to cached source>/chart/absent.yaml: no such file or directory"},
"missing-file-forgiven": {"question": "6065c01f40", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "missing-file-forgiven", "namespace": "target"}, "values": {"a": true, "from": "a", "nested": {"dropped": 2, "kept": 1}}}]},
"scheme-not-allowed": {"question": "4096d10fc4", "error":
  "error resolving helm value files: error resolving value file path: the URL scheme 'secrets' is not allowed"},
"glob": {"question": "1e979efb94", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "glob", "namespace": "target"}, "values": {"from": "envs/z", "nested": {"dropped": 2, "kept": 1}, "one": true, "z": true}}]},
"glob-question-mark-and-class": {"question": "81f9fb79d6", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "glob-question-mark-and-class", "namespace": "target"}, "values": {"a": true, "b": true, "from": "b", "nested": {"dropped": 2, "kept": 1}, "one": true, "z": true}}]},
"glob-lists-files-before-folders": {"question": "675a34ced5", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "glob-lists-files-before-folders", "namespace": "target"}, "values": {"deep": true, "from": "envs/a/deep", "nested": {"dropped": 2, "kept": 1}, "one": true, "z": true}}]},
"glob-with-braces": {"question": "051d1eb373", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "glob-with-braces", "namespace": "target"}, "values": {"from": "envs/z", "nested": {"dropped": 2, "kept": 1}, "one": true, "z": true}}]},
"braces-alone-are-no-glob": {"question": "42a9543657", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template braces-alone-are-no-glob --namespace target --kube-version 1.34.3 --values <path to cached source>/chart/{a,b}.yaml <api versions removed> --include-crds` failed exit status 1: Error: open <path to cached source>/chart/{a: no such file or directory"},
"listed-file-is-withheld-from-globs": {"question": "05afbf9602", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "listed-file-is-withheld-from-globs", "namespace": "target"}, "values": {"from": "envs/1", "nested": {"dropped": 2, "kept": 1}, "one": true, "z": true}}]},
"repeat-keeps-first-position": {"question": "11336a1227", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "repeat-keeps-first-position", "namespace": "target"}, "values": {"a": true, "b": true, "from": "b", "nested": {"dropped": 2, "kept": 1}}}]},
"empty-glob": {"question": "fb56067896", "error":
  "error resolving helm value files: values file glob \"none/*.yaml\" matched no files"},
"parameters-beat-values": {"question": "26d789e91e", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "parameters-beat-values", "namespace": "target"}, "values": {"empty": "", "flag": true, "from": "last", "list": [null, {"key": "x"}], "nested": {"kept": 1}, "number": 3, "text": "3"}}]},
"set-string-beats-set": {"question": "5bc1d26ada", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "set-string-beats-set", "namespace": "target"}, "values": {"from": "chart", "nested": {"dropped": 2, "kept": 1}, "x": "1"}}]},
"commas-in-parameters": {"question": "162183be42", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "commas-in-parameters", "namespace": "target"}, "values": {"dotted.key": "-x y", "doubled": "a,,b", "escaped": "a,b", "forced": "a,b=c", "from": "chart", "leading": ",a", "list": ["a", "b"], "nested": {"dropped": 2, "kept": 1}, "plain": "a,b"}}]},
"comma-in-a-name": {"question": "eaa9c6861f", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "comma-in-a-name", "namespace": "target"}, "values": {"a": 1, "b": 2, "from": "chart", "nested": {"dropped": 2, "kept": 1}}}]},
"file-parameters": {"question": "db6691dd28", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-parameters", "namespace": "target"}, "values": {"far": "{from: shared}\n", "from": "chart", "near": "two\nlines, here\n", "nested": {"dropped": 2, "kept": 1}}}]},
"missing-file-parameter-is-not-forgiven": {"question": "993294ead8", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template missing-file-parameter-is-not-forgiven --namespace target --kube-version 1.34.3 --set-file x=<path to cached source>/chart/absent.txt <api versions removed> --include-crds` failed exit status 1: Error: failed parsing --set-file data: open <path to cached source>/chart/absent.txt: no such file or directory"},
"file-parameter-outside": {"question": "fcd80fbac3", "error":
  "error resolving helm value file path: file '../../a.txt' resolved to outside repository root"},
"blank-inline-values": {"question": "2df2d09260", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "blank-inline-values", "namespace": "target"}, "values": {"from": "chart", "nested": {"dropped": 2, "kept": 1}}}]},
"glob-from-the-root-with-a-symlink": {"question": "e06312d5f2", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "glob-from-the-root-with-a-symlink", "namespace": "target"}, "values": {"a": true, "b": true, "from": "a", "nested": {"dropped": 2, "kept": 1}}}]},
"glob-above-the-repository": {"question": "01cd1be3a3", "error":
  "error resolving helm value files: error resolving value file path: file '../../*.yaml' resolved to outside repository root"},
"values-object-with-awkward-keys": {"question": "96b0b4ea4b", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "values-object-with-awkward-keys", "namespace": "target"}, "values": {"": "empty", "1": "one", "a: b": " padded ", "from": "chart", "huge": 1e+21, "lines": "\nfirst\n\n", "long": "0123456789 0123456789 0123456789 0123456789  0123456789 0123456789 0123456789 0123456789 0123456789", "nested": {"dropped": 2, "kept": 1}, "on": 1, "small": 1e-07, "tab": "\ta\nb"}}]},
"awkward-parameter-values": {"question": "7218bc844e", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "awkward-parameter-values", "namespace": "target"}, "values": {"bracket": "[a,b]", "from": "chart", "json": ["\"a\": 1", " \"b\": 2"], "lines": "one\ntwo", "nested": {"dropped": 2, "kept": 1}, "slash": "ab\\c", "zero": "007"}}]},
"value-file-is-a-folder": {"question": "fcb07e65b4", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template value-file-is-a-folder --namespace target --kube-version 1.34.3 --values <path to cached source>/chart/envs <api versions removed> --include-crds` failed exit status 1: Error: read <path to cached source>/chart/envs: is a directory"},
"value-file-with-several-documents": {"question": "5dc8886a26", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "value-file-with-several-documents", "namespace": "target"}, "values": {"from": "first", "nested": {"dropped": 2, "kept": 1}}}]},
"file-parameter-with-a-comma": {"question": "cf4e4ff2ca", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-parameter-with-a-comma", "namespace": "target"}, "values": {"from": "chart", "nested": {"dropped": 2, "kept": 1}, "note": "hello"}}]}
}
