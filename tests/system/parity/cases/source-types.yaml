files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
    values: {{ toJson .Values }}
  plain/a.yaml: {configMap: a}
  plain/sub/b.yaml: {configMap: b}
cases:
  override-beats-the-application:
    files: {chart/.argocd-source.yaml: "helm: {releaseName: overridden, parameters: [{name: b, value: file}]}\n"}
    source: {path: chart, helm: {releaseName: own, values: "kept: true", parameters: [{name: a, value: app}]}}
  named-override-comes-last:
    files:
      chart/.argocd-source.yaml: "helm: {releaseName: general, namespace: general}\n"
      chart/.argocd-source-named-override-comes-last.yaml: "helm: {releaseName: named}\n"
      chart/.argocd-source-another.yaml: "helm: {namespace: another}\n"
    source: {path: chart}
  override-uses-instance-name:
    metadata: {name: shop, namespace: team-a}
    files:
      chart/.argocd-source-shop.yaml: "helm: {namespace: short}\n"
      chart/.argocd-source-team-a_shop.yaml: "helm: {releaseName: qualified}\n"
    source: {path: chart}
  override-cannot-move-the-source:
    files: {plain/.argocd-source.yaml: "{path: chart, targetRevision: nowhere, chart: other, directory: {recurse: true}}\n"}
    source: {path: plain}
  override-null-clears-nothing:
    files: {chart/.argocd-source.yaml: "helm: {releaseName: null, parameters: null}\n"}
    source: {path: chart, helm: {releaseName: own, parameters: [{name: a, value: app}]}}
  override-entry-inherits-by-index:
    files: {chart/.argocd-source.yaml: "helm: {parameters: [{name: first, value: '1'}, {name: second}, {name: third, value: '3'}]}\n"}
    source: {path: chart, helm: {parameters: [{name: a, value: x, forceString: true}, {name: b, value: inherited}]}}
  override-merges-values-object:
    files: {chart/.argocd-source.yaml: "helm: {valuesObject: {nested: {b: 2, gone: null}}}\n"}
    source: {path: chart, helm: {valuesObject: {nested: {a: 1, gone: 3}}}}
  override-with-unknown-fields:
    files: {chart/.argocd-source.yaml: "{colour: red, helm: {relaseName: typo}}\n"}
    source: {path: chart}
  override-of-the-wrong-type:
    files: {chart/.argocd-source.yaml: "helm: {parameters: [{name: a, value: 1}]}\n"}
    source: {path: chart}
    fails: argocd-source
  override-is-not-yaml: {files: {chart/.argocd-source.yaml: "helm: [\n"}, source: {path: chart}, fails: argocd-source}
  empty-override: {files: {chart/.argocd-source.yaml: ""}, source: {path: chart}, fails: argocd-source}
  override-adds-a-second-type:
    files: {chart/.argocd-source.yaml: "kustomize: {namePrefix: a-}\n"}
    source: {path: chart, helm: {releaseName: own}}
    fails: (?i)kustomize
  two-types: {source: {path: chart, helm: {releaseName: a}, directory: {recurse: true}}, fails: (?i)directory}
  block-fixes-the-type:
    files: {plain/kustomization.yaml: "resources: [sub/b.yaml]\n"}
    source: {path: plain, directory: {include: a.yaml}}
  empty-block-is-dropped-from-source:
    files: {plain/kustomization.yaml: "resources: [sub/b.yaml]\n"}
    source: {path: plain, directory: {recurse: false}, helm: {}}
    applied: true
  empty-block-counts-in-sources:
    files: {plain/kustomization.yaml: "resources: [sub/b.yaml]\n"}
    sources: [{path: plain, directory: {}}]
  kustomization-beats-chart:
    files: {chart/kustomization.yml: "resources: [../plain/sub]\n", plain/sub/Kustomization: "resources: [b.yaml]\n"}
    source: {path: chart}
  capital-kustomization:
    files: {plain/Kustomization: "resources: [sub/b.yaml]\n"}
    source: {path: plain}
  last-match-wins:
    files: {chart/Kustomization: "resources: []\n", chart/myChart.yaml: "a: 1\n"}
    source: {path: chart}
  name-ending-in-chart-yaml-means-helm: {files: {plain/HelmChart.yaml: {configMap: c}}, source: {path: plain}, fails: Chart\.yaml}
  nested-chart-is-not-detected: {files: {plain/sub/Chart.yaml: "name: x\n"}, source: {path: plain}}
  disabled-type-falls-back-to-directory:
    settings: {kustomize.enable: "false"}
    files: {plain/kustomization.yaml: "resources: [sub/b.yaml]\n"}
    source: {path: plain}
  missing-path: {source: {path: absent}, fails: absent}
  path-is-a-file: {source: {path: plain/a.yaml}, fails: plain/a\.yaml}
  absolute-path: {source: {path: /plain}, fails: absolute}
  path-outside-the-repository: {source: {path: ../plain}, fails: outside}
  path-through-a-symlink: {files: {link: {symlink: plain}}, source: {path: link/sub}}
  absolute-symlink-anywhere: {files: {docs/link: {symlink: /nonexistent}}, source: {path: plain}, fails: docs/link}
  escaping-symlink-anywhere: {files: {docs/link: {symlink: ../../other}}, source: {path: plain}, fails: docs/link}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"override-beats-the-application": {"question": "fda7cd2925", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "overridden", "namespace": "target"}, "values": {"b": "file", "kept": true}}]},
"named-override-comes-last": {"question": "c6280ac198", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "named", "namespace": "general"}, "values": {}}]},
"override-uses-instance-name": {"question": "bbf422c28f", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "qualified", "namespace": "target"}, "values": {}}]},
"override-cannot-move-the-source": {"question": "d05a779e08", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"override-null-clears-nothing": {"question": "c5de051054", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "own", "namespace": "target"}, "values": {"a": "app"}}]},
"override-entry-inherits-by-index": {"question": "2d17be24cc", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "override-entry-inherits-by-index", "namespace": "target"}, "values": {"first": "1", "second": "inherited", "third": 3}}]},
"override-merges-values-object": {"question": "84c421db32", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "override-merges-values-object", "namespace": "target"}, "values": {"nested": {"a": 1, "b": 2}}}]},
"override-with-unknown-fields": {"question": "74569ab7dd", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "override-with-unknown-fields", "namespace": "target"}, "values": {}}]},
"override-of-the-wrong-type": {"question": "93d20ba4c7", "error":
  "error getting app source type: error while parsing source parameters: <path to cached source>/chart/.argocd-source.yaml: json: cannot unmarshal number into Go struct field HelmParameter.helm.parameters.value of type string"},
"override-is-not-yaml": {"question": "fa81578d9e", "error":
  "error getting app source type: error while parsing source parameters: <path to cached source>/chart/.argocd-source.yaml: yaml: line 1: did not find expected node content"},
"empty-override": {"question": "fe495e7849", "error":
  "error getting app source type: error while parsing source parameters: <path to cached source>/chart/.argocd-source.yaml: Invalid JSON Patch"},
"override-adds-a-second-type": {"question": "c3d6f48234", "error":
  "error getting app source type: multiple application sources defined: Kustomize,Helm"},
"two-types": {"question": "d9f34fbad4", "error":
  "error getting app source type: multiple application sources defined: Helm,Directory"},
"block-fixes-the-type": {"question": "2497212138", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"empty-block-is-dropped-from-source": {"question": "244122c579", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "empty-block-is-dropped-from-source:/ConfigMap:target/b"}, "name": "b", "namespace": "target"}}]},
"empty-block-counts-in-sources": {"question": "e12abc9ee7", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"kustomization-beats-chart": {"question": "63c2ff56bb", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"capital-kustomization": {"question": "578a81607b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"last-match-wins": {"question": "e5e7cc2c47", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "last-match-wins", "namespace": "target"}, "values": {}}]},
"name-ending-in-chart-yaml-means-helm": {"question": "d7a92e0c35", "error":
  "error getting helm repos: error retrieving helm dependency repos: error reading helm chart from <path to cached source>/plain/Chart.yaml: open <path to cached source>/plain/Chart.yaml: no such file or directory"},
"nested-chart-is-not-detected": {"question": "c7d7f8f537", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"disabled-type-falls-back-to-directory": {"question": "448b34f474", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"missing-path": {"question": "f75da39e79", "error":
  "absent: app path does not exist"},
"path-is-a-file": {"question": "1255a4bc4d", "error":
  "plain/a.yaml: app path is not a directory"},
"absolute-path": {"question": "59498feb04", "error":
  "/plain: app path is absolute"},
"path-outside-the-repository": {"question": "39e515d4ae", "error":
  "../plain: app path outside root"},
"path-through-a-symlink": {"question": "357e7cbd63", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"absolute-symlink-anywhere": {"question": "9242b84dac", "error":
  "repository contains out-of-bounds symlinks. file: docs/link"},
"escaping-symlink-anywhere": {"question": "d7d170d539", "error":
  "repository contains out-of-bounds symlinks. file: docs/link"}
}
