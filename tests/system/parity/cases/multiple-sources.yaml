files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
    values: {{ toJson .Values }}
  plain/a.yaml: {configMap: a}
  envs/own.yaml: "from: own\n"
defaults:
  repos:
    config:
      files: {envs/prod.yaml: "{from: prod, prod: true}\n", envs/target.yaml: "from: target\n", note.txt: hello, plain/b.yaml: {configMap: b}}
      history: [{tag: v1.0.0}, {files: {envs/prod.yaml: "{from: newer, prod: true}\n"}}]
cases:
  concatenated-in-order: {sources: [{repoURL: "<url:config>", path: plain}, {path: chart}, {path: plain}]}
  sources-beat-source: {source: {path: chart}, sources: [{path: plain}]}
  hydrator-beats-source:
    source: {path: chart}
    spec:
      sourceHydrator:
        drySource: {repoURL: <url>, targetRevision: HEAD, path: plain}
        syncSource: {targetBranch: env/prod, path: out}
  values-from-a-ref:
    sources:
      - {path: chart, helm: {valueFiles: [$config/envs/prod.yaml], fileParameters: [{name: note, path: $config/note.txt}]}}
      - {repoURL: "<url:config>", targetRevision: v1.0.0, ref: config}
  ref-ignores-its-path:
    sources:
      - {repoURL: "<url:config>", path: plain, ref: My_config-1}
      - {path: chart, helm: {valueFiles: [$My_config-1/envs/prod.yaml]}}
  ref-with-glob-and-variable:
    sources:
      - {path: chart, helm: {valueFiles: [$config/envs/$ARGOCD_APP_NAMESPACE.yaml, $config/envs/*.yaml]}}
      - &config {repoURL: "<url:config>", ref: config}
  ref-to-the-same-repository:
    sources: [{path: chart, targetRevision: HEAD, helm: {valueFiles: [$own/envs/own.yaml]}}, {ref: own, targetRevision: main}]
  missing-ref-file: {sources: [{path: chart, helm: {valueFiles: [$config/absent.yaml]}}, *config], fails: absent\.yaml}
  missing-ref-file-forgiven:
    sources: [{path: chart, helm: {valueFiles: [$config/absent.yaml], ignoreMissingValueFiles: true}}, *config]
  leaving-the-ref: {sources: [{path: chart, helm: {valueFiles: [$config/../a.yaml]}}, *config], fails: outside}
  unknown-ref: {sources: [{path: chart, helm: {valueFiles: [$confg/envs/prod.yaml]}}, *config], fails: confg}
  leading-variable-is-a-ref:
    files: {chart/target/a.yaml: "from: variable\n"}
    sources: [{path: chart, helm: {valueFiles: [$ARGOCD_APP_NAMESPACE/a.yaml]}}, *config]
    fails: ARGOCD_APP_NAMESPACE
  leading-variable-in-source:
    files: {chart/target/a.yaml: "from: variable\n"}
    source: {path: chart, helm: {valueFiles: [$ARGOCD_APP_NAMESPACE/a.yaml]}}
  lone-source-has-no-refs: {sources: [{path: chart, ref: own, helm: {valueFiles: [$own/envs/own.yaml]}}], fails: own}
  bad-ref-name: {sources: [{path: plain}, {ref: my.config}], fails: my\.config}
  repeated-ref-name: {sources: [{path: plain, ref: config}, *config], fails: config}
  ref-to-a-chart:
    sources: [{path: chart, helm: {valueFiles: [$config/a.yaml]}}, {repoURL: "<url:config>", ref: config, chart: demo, targetRevision: 1.0.0}]
    fails: chart
  same-repository-at-another-commit:
    history: [{tag: old}, {files: {envs/own.yaml: "from: newer\n"}}]
    sources: [{path: chart, helm: {valueFiles: [$own/envs/own.yaml]}}, {ref: own, targetRevision: old}]
    fails: (?i)revision|commit
  two-spellings-of-one-revision:
    sources:
      - {path: chart, helm: {valueFiles: [$a/envs/prod.yaml, $b/envs/target.yaml]}}
      - {repoURL: "<url:config>", ref: a, targetRevision: HEAD}
      - {repoURL: "<url:config>", ref: b, targetRevision: main}
    fails: revision
  one-failed-source-fails-the-app: {sources: [{path: plain}, {path: absent}], fails: absent}
  ref-alone-is-no-file: {sources: [{path: chart, helm: {valueFiles: [$config]}}, *config], fails: root}
  unused-ref-must-resolve: {sources: [{path: plain, name: named}, {repoURL: "<url:config>", ref: config, targetRevision: nowhere}], fails: nowhere}
  one-chart-twice:
    sources: [{path: chart, helm: {releaseName: a}}, {path: chart, helm: {releaseName: b, valueFiles: [/envs/own.yaml]}}]
  only-refs: {sources: [{ref: own}, *config]}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"concatenated-in-order": {"question": "922125c123", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "concatenated-in-order", "namespace": "target"}, "values": {}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"sources-beat-source": {"question": "7911f154c2", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"hydrator-beats-source": {"question": "4c3b411721", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"values-from-a-ref": {"question": "1d6e34cc96", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "values-from-a-ref", "namespace": "target"}, "values": {"from": "prod", "note": "hello", "prod": true}}]},
"ref-ignores-its-path": {"question": "1a2d05b484", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "ref-ignores-its-path", "namespace": "target"}, "values": {"from": "newer", "prod": true}}]},
"ref-with-glob-and-variable": {"question": "4037f18b63", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "ref-with-glob-and-variable", "namespace": "target"}, "values": {"from": "newer", "prod": true}}]},
"ref-to-the-same-repository": {"question": "b89c4e6f77", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "ref-to-the-same-repository", "namespace": "target"}, "values": {"from": "own"}}]},
"missing-ref-file": {"question": "f10b5631de", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template missing-ref-file --namespace target --kube-version 1.34.3 --values <path to cached source>/absent.yaml <api versions removed> --include-crds` failed exit status 1: Error: open <path to cached source>/absent.yaml: no such file or directory"},
"missing-ref-file-forgiven": {"question": "8aff9dac70", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "missing-ref-file-forgiven", "namespace": "target"}, "values": {}}]},
"leaving-the-ref": {"question": "f3ff0c4aff", "error":
  "error resolving helm value files: error resolving value file path: error resolving value file path: file '/../a.yaml' resolved to outside repository root"},
"unknown-ref": {"question": "d0e4668d62", "error":
  "source referenced \"$confg\", which is not one of the available sources ($config)"},
"leading-variable-is-a-ref": {"question": "d8d26dc10f", "error":
  "source referenced \"$ARGOCD_APP_NAMESPACE\", which is not one of the available sources ($config)"},
"leading-variable-in-source": {"question": "a58d04ef44", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "leading-variable-in-source", "namespace": "target"}, "values": {"from": "variable"}}]},
"lone-source-has-no-refs": {"question": "6bca062d15", "error":
  "source referenced \"$own\", but no source has a 'ref' field defined"},
"bad-ref-name": {"question": "49d551ec9b", "error":
  "failed to get ref sources: sources.ref my.config cannot contain any special characters except '_' and '-'"},
"repeated-ref-name": {"question": "edeccc39df", "error":
  "failed to get ref sources: invalid sources: multiple sources had the same `ref` key"},
"ref-to-a-chart": {"question": "83504a6c4d", "error":
  "source has a 'chart' field defined, but Helm charts are not yet not supported for 'ref' sources"},
"same-repository-at-another-commit": {"question": "9dd24aac30", "error":
  "cannot reference a different revision of the same repository ($own references \"old\" which resolves to \"60142fb615dfb0918d51746966c5c5107c98b46f\" while the application references \"\" which resolves to \"f104642d32d3d780b10dc36a486d873f4a68bda6\")"},
"two-spellings-of-one-revision": {"question": "b31346c047", "error":
  "cannot reference multiple revisions for the same repository ($b references \"main\" while $a references \"HEAD\")"},
"one-failed-source-fails-the-app": {"question": "42eb5bd1a3", "error":
  "absent: app path does not exist"},
"ref-alone-is-no-file": {"question": "00f72b3ac3", "error":
  "error resolving helm value files: error resolving value file path: error resolving value file path: internal error: failed to resolve path. Check logs for more details"},
"unused-ref-must-resolve": {"question": "1affd8b2aa", "error":
  "unable to resolve 'nowhere' to a commit SHA"},
"one-chart-twice": {"question": "ed256ef181", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "a", "namespace": "target"}, "values": {}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "b", "namespace": "target"}, "values": {"from": "own"}}]},
"only-refs": {"question": "7ee0334a89", "objects": []}
}
