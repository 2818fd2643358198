files:
  lib/make.libsonnet: "function(name, data={}) {apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: name}, data: data}\n"
cases:
  object-and-array:
    files:
      app/a.jsonnet: "(import '../lib/make.libsonnet')('one', {text: importstr 'note.txt'})\n"
      app/b.yaml: {configMap: between}
      app/c.jsonnet: "[(import '../lib/make.libsonnet')('item-%d' % i) for i in [2, 1]]\n"
      app/d.libsonnet: "error 'never evaluated'\n"
      app/e.jsonnet: "[]\n"
      app/note.txt: "é\n"
    source: {path: app}
  variables-and-arguments:
    files:
      app/a.jsonnet: |
        function(name, count) (import 'make.libsonnet')(name, {sum: '' + (count + std.extVar('code')), text: std.extVar('text')})
    source:
      path: app
      directory:
        jsonnet:
          libs: [lib]
          extVars: [{name: text, value: "1 + 1 in $ARGOCD_APP_NAMESPACE"}, {name: code, value: 1 + 1, code: true}]
          tlas: [{name: name, value: $ARGOCD_APP_NAME}, {name: count, value: "3", code: true}]
  substituted-again-for-each-file:
    files:
      app/a.jsonnet: "(import '../lib/make.libsonnet')('a', {v: std.extVar('v')})\n"
      app/b.jsonnet: "(import '../lib/make.libsonnet')('b', {v: std.extVar('v')})\n"
    source: {path: app, directory: {jsonnet: {extVars: [{name: v, value: $$ARGOCD_APP_NAMESPACE}]}}}
  import-order:
    files:
      app/sub/a.jsonnet: "(import 'make.libsonnet')('a', {own: import 'own.libsonnet', both: import 'both.libsonnet'})\n"
      app/own.libsonnet: "'source folder'\n"
      app/both.libsonnet: "'source folder'\n"
      lib/both.libsonnet: "'first library'\n"
      lib2/both.libsonnet: "'second library'\n"
    source: {path: app, directory: {recurse: true, jsonnet: {libs: [lib, /lib2]}}}
  numbers:
    files: {app/a.jsonnet: "{apiVersion: 'example.com/v1', kind: 'Echo', metadata: {name: 'a'}, spec: [1.0, 0.1, 1e6, 1 / 3, 1e22, -0, null]}\n"}
    source: {path: app}
  list-is-unwrapped:
    files: {app/a.jsonnet: "{apiVersion: 'v1', kind: 'List', items: [(import '../lib/make.libsonnet')('a')]}\n"}
    source: {path: app}
  nested-array: {files: {app/a.jsonnet: "[[(import '../lib/make.libsonnet')('a')]]\n"}, source: {path: app}, fails: a\.jsonnet}
  map-of-objects: {files: {app/a.jsonnet: "{a: (import '../lib/make.libsonnet')('a')}\n"}, source: {path: app}, fails: a\.jsonnet}
  evaluation-error: {files: {app/a.jsonnet: "error 'pick a region'\n"}, source: {path: app}, fails: pick a region}
  missing-import: {files: {app/a.jsonnet: "import 'make.libsonnet'\n"}, source: {path: app}, fails: make\.libsonnet}
  library-outside:
    files: {app/a.jsonnet: "[]\n"}
    source: {path: app, directory: {jsonnet: {libs: [../lib]}}}
    fails: outside
  jsonnet-disabled:
    settings: {jsonnet.enable: "false"}
    files: {app/a.jsonnet: "error 'never evaluated'\n", app/b.yaml: {configMap: b}}
    source: {path: app}
  null-in-an-array: {files: {app/a.jsonnet: "[null, (import '../lib/make.libsonnet')('a')]\n"}, source: {path: app}}
  imports-through-a-symlink:
    files:
      app/a.jsonnet: "(import 'vendor/deep/name.libsonnet')\n"
      app/vendor: {symlink: ../lib}
      lib/deep/name.libsonnet: "(import '../make.libsonnet')('a', {bytes: '' + importbin 'name.txt'})\n"
      lib/deep/name.txt: hi
    source: {path: app}
  import-in-a-variable:
    files: {app/a.jsonnet: "std.extVar('make')('a')\n"}
    source: {path: app, directory: {jsonnet: {libs: [lib], extVars: [{name: make, value: "import 'make.libsonnet'", code: true}]}}}
  yaml-helpers:
    files:
      app/a.jsonnet: "(import '../lib/make.libsonnet')('a', {text: std.manifestYamlDoc(std.parseYaml('{b: [1, on], a: 0755}'))})\n"
    source: {path: app}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"object-and-array": {"question": "2243de7baa", "objects": [
  {"apiVersion": "v1", "data": {"text": "\u00e9\n"}, "kind": "ConfigMap", "metadata": {"name": "one"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "between"}},
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "item-2"}},
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "item-1"}}]},
"variables-and-arguments": {"question": "37cb0a6139", "objects": [
  {"apiVersion": "v1", "data": {"sum": "5", "text": "1 + 1 in target"}, "kind": "ConfigMap", "metadata": {"name": "variables-and-arguments"}}]},
"substituted-again-for-each-file": {"question": "5a27de24a7", "objects": [
  {"apiVersion": "v1", "data": {"v": "$ARGOCD_APP_NAMESPACE"}, "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "data": {"v": "target"}, "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"import-order": {"question": "eff71ced5b", "objects": [
  {"apiVersion": "v1", "data": {"both": "second library", "own": "source folder"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"numbers": {"question": "82b750451f", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "a"}, "spec": [1, 0.1, 1000000, 0.3333333333333333, 1e+22, 0, null]}]},
"list-is-unwrapped": {"question": "2ff04b008a", "objects": [
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"nested-array": {"question": "69302832bf", "error":
  "Failed to unmarshal generated json \"a.jsonnet\": json: cannot unmarshal array into Go value of type map[string]interface {}"},
"map-of-objects": {"question": "6a02ed4acb", "error":
  "Failed to unmarshal generated json \"a.jsonnet\": Object 'Kind' is missing in '{\n   \"a\": {\n      \"apiVersion\": \"v1\",\n      \"data\": { },\n      \"kind\": \"ConfigMap\",\n      \"metadata\": {\n         \"name\": \"a\"\n      }\n   }\n}'"},
"evaluation-error": {"question": "a8bc750e82", "error":
  "Failed to evaluate jsonnet \"a.jsonnet\": RUNTIME ERROR: pick a region\n\t<path to cached source>/app/a.jsonnet:1:1-22\t$\n\tDuring evaluation\t\n"},
"missing-import": {"question": "8e9bd02ecd", "error":
  "Failed to evaluate jsonnet \"a.jsonnet\": RUNTIME ERROR: couldn't open import \"make.libsonnet\": no match locally or in the Jsonnet library paths\n\t<path to cached source>/app/a.jsonnet:1:1-24\t$\n\tDuring evaluation\t\n"},
"library-outside": {"question": "b2f39d1e0b", "error":
  "file '../lib' resolved to outside repository root"},
"jsonnet-disabled": {"question": "393845d9aa", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"null-in-an-array": {"question": "de82fbc5db", "objects": [
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"imports-through-a-symlink": {"question": "b048dca4a5", "objects": [
  {"apiVersion": "v1", "data": {"bytes": "[104, 105]"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"import-in-a-variable": {"question": "efd0385171", "objects": [
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"yaml-helpers": {"question": "b5d3b3f03a", "objects": [
  {"apiVersion": "v1", "data": {"text": "\"a\": 493\n\"b\":\n- 1\n- true"}, "kind": "ConfigMap", "metadata": {"name": "a"}}]}
}
