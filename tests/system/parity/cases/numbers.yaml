# The chart prints each value with its Go type, since JSON does not tell 1 from 1.0.
files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: echo}
    data:
      {{- range $key, $value := .Values }}
      {{ $key }}: {{ printf "%T %v" $value $value | quote }}
      {{- end }}
cases:
  json-file:
    files:
      app/a.json: &json |
        {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {
          "whole": 1.0, "exponent": 1e3, "upper": 1E+3, "small": 1e-7, "zeros": 1.50, "minus": -0, "minusPoint": -0.0,
          "above53": 9007199254740993, "above53Point": 9007199254740993.0, "max": 9223372036854775807,
          "above63": 9223372036854775808, "above64": 18446744073709551616, "e18": 1e18, "e20": 1e20, "e21": 1e21,
          "long": 0.1234567890123456789}}
    source: {path: app}
  json-in-a-yaml-file: {files: {app/a.yaml: *json}, source: {path: app}}
  json-after-a-separator:
    files:
      app/a.yaml: |
        ---
        {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {
          "whole": 1.0, "exponent": 1e3, "minus": -0, "minusPoint": -0.0, "above53Point": 9007199254740993.0,
          "above63": 9223372036854775808, "e18": 1e18, "e21": 1e21}}
    source: {path: app}
  json-file-applied: {files: {app/a.json: *json}, source: {path: app}, applied: true}
  json-in-a-kustomization:
    files: {app/a.json: *json, app/kustomization.yaml: "resources: [a.json]\n"}
    source: {path: app}
  json-in-a-chart: {files: {chart/templates/a.json: *json}, source: {path: chart}}
  json-imported-by-jsonnet: {files: {lib/a.json: *json, app/a.jsonnet: "import '../lib/a.json'\n"}, source: {path: app}}
  number-out-of-range:
    files: {app/a.json: '{"apiVersion": "v1", "kind": "Numbers", "metadata": {"name": "a"}, "n": 1e999}'}
    source: {path: app}
    fails: 1e999
  values-object:
    source:
      path: chart
      helm:
        valuesObject: {whole: 1.0, million: 1000000, small: 0.0000001, above53: 9007199254740993, e21: 1.0e+21, above63: 9223372036854775808}
  override-file:
    files: {chart/.argocd-source.yaml: '{"helm": {"valuesObject": {"whole": 1.0, "e6": 1e6, "above53": 9007199254740993}}}'}
    source: {path: chart}
  git-files-generator:
    files: {envs/a.json: '{"whole": 1.0, "e6": 1e6, "million": 1000000, "above53": 9007199254740993, "zeros": 1.50}'}
    appset:
      goTemplate: true
      generators: [{git: {repoURL: <url>, revision: main, files: [{path: envs/*.json}]}}]
      template:
        metadata:
          name: numbers
          annotations: {text: "{{.whole}} {{.e6}} {{.million}} {{.above53}} {{.zeros}}", json: '{{omit . "path" | toJson}}'}
        spec: {project: default, destination: {name: in-cluster}}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"json-file": {"question": "bbe613cd59", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53": 9007199254740993, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854775807, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"json-in-a-yaml-file": {"question": "52ff58860c", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53": 9007199254740993, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854775807, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"json-after-a-separator": {"question": "74361286ac", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53Point": 9007199254740992, "above63": 9223372036854776000, "e18": 1000000000000000000, "e21": 1e+21, "exponent": 1000, "minus": 0, "minusPoint": 0, "whole": 1}}]},
"json-file-applied": {"question": "be6ed1ca81", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "json-file-applied:example.com/Numbers:target/a"}, "name": "a", "namespace": "target"}, "spec": {"above53": 9007199254740993, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854775807, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"json-in-a-kustomization": {"question": "9f8c569efe", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53": 9007199254740993, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854775807, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"json-in-a-chart": {"question": "f091f3b327", "objects": [
  {"apiVersion": "v1", "data": null, "kind": "ConfigMap", "metadata": {"name": "echo"}},
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53": 9007199254740993, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854775807, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"json-imported-by-jsonnet": {"question": "a22215e60b", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Numbers", "metadata": {"name": "a"}, "spec": {"above53": 9007199254740992, "above53Point": 9007199254740992, "above63": 9223372036854776000, "above64": 18446744073709552000, "e18": 1000000000000000000, "e20": 100000000000000000000, "e21": 1e+21, "exponent": 1000, "long": 0.12345678901234568, "max": 9223372036854776000, "minus": 0, "minusPoint": 0, "small": 1e-07, "upper": 1000, "whole": 1, "zeros": 1.5}}]},
"number-out-of-range": {"question": "4e3533b188", "error":
  "error unmarshaling manifest into unstructured: Object 'Kind' is missing in '{\"metadata\":{\"annotations\":{\"argocd.argoproj.io/tracking-id\":\"number-out-of-range:/:target/\"}}}'"},
"values-object": {"question": "097a257f4c", "objects": [
  {"apiVersion": "v1", "data": {"above53": "float64 9.007199254740992e+15", "above63": "float64 9.223372036854776e+18", "e21": "float64 1e+21", "million": "float64 1e+06", "small": "float64 1e-07", "whole": "float64 1"}, "kind": "ConfigMap", "metadata": {"name": "echo"}}]},
"override-file": {"question": "2d0da52fd5", "objects": [
  {"apiVersion": "v1", "data": {"above53": "float64 9.007199254740992e+15", "e6": "float64 1e+06", "whole": "float64 1"}, "kind": "ConfigMap", "metadata": {"name": "echo"}}]},
"git-files-generator": {"question": "d5d6d77d2d", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"annotations": {"json": "{\"above53\":9007199254740992,\"e6\":1000000,\"million\":1000000,\"whole\":1,\"zeros\":1.5}", "text": "1 1e+06 1e+06 9.007199254740992e+15 1.5"}, "finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "numbers", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]}
}
