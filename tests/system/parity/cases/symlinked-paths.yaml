# Argo CD does not resolve the app's path. It walks it, joins names to it and runs tools in it as it is written.
files:
  bases/plain/a.yaml: {configMap: plain}
  bases/chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  bases/chart/templates/a.yaml: |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: chart}
    data: {{ toJson .Values }}
  bases/chart/own.yaml: "from: own\n"
  bases/overlay/kustomization.yaml: "resources: [../plain/more]\n"
  bases/plain/more/kustomization.yaml: "resources: [b.yaml]\n"
  bases/plain/more/b.yaml: {configMap: more}
  bases/common.yaml: "from: bases\n"
  envs/common.yaml: "from: envs\n"
  envs/plain: {symlink: ../bases/plain}
  envs/chart: {symlink: ../bases/chart}
  envs/overlay: {symlink: ../bases/overlay}
  linked: {symlink: bases}
cases:
  plain-folder: {source: {path: envs/plain}, warns: symlink}
  plain-folder-with-a-slash: {source: {path: envs/plain/, directory: {recurse: true}}, warns: symlink}
  folder-inside-a-link: {source: {path: linked/plain}}
  chart-is-not-detected: {source: {path: envs/chart}, warns: symlink}
  chart-inside-a-link: {source: {path: linked/chart}}
  kustomization-is-not-detected: {source: {path: envs/overlay}, warns: symlink}
  kustomization-with-a-block: {source: {path: envs/overlay, kustomize: {namePrefix: p-}}}
  value-file-beside-the-link: {source: {path: envs/chart, helm: {valueFiles: [../common.yaml]}}}
  value-file-inside-the-link: {source: {path: envs/chart, helm: {valueFiles: [own.yaml]}}}
  value-glob-beside-the-link: {source: {path: envs/chart, helm: {valueFiles: [../comm*.yaml]}}}
  file-parameter-beside-the-link:
    source: {path: envs/chart, helm: {fileParameters: [{name: file, path: ../common.yaml}]}}
  linked-value-file-inside-the-link:
    files: {bases/chart/link.yaml: {symlink: ../common.yaml}}
    source: {path: envs/chart, helm: {valueFiles: [link.yaml]}}
  override-file-inside-the-link:
    files: {bases/chart/.argocd-source.yaml: "helm: {valueFiles: [own.yaml]}\n"}
    source: {path: envs/chart}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"plain-folder": {"question": "b32129ac2a", "objects": []},
"plain-folder-with-a-slash": {"question": "23b578bf28", "objects": []},
"folder-inside-a-link": {"question": "4ec7d28e29", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "plain"}}]},
"chart-is-not-detected": {"question": "741c64aaee", "objects": []},
"chart-inside-a-link": {"question": "466c8e431c", "objects": [
  {"apiVersion": "v1", "data": {}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"kustomization-is-not-detected": {"question": "9f7dfe52b9", "objects": []},
"kustomization-with-a-block": {"question": "b667676f46", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "p-more"}}]},
"value-file-beside-the-link": {"question": "4792698497", "objects": [
  {"apiVersion": "v1", "data": {"from": "envs"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"value-file-inside-the-link": {"question": "f6df6e218b", "objects": [
  {"apiVersion": "v1", "data": {"from": "own"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"value-glob-beside-the-link": {"question": "f13d1d1df9", "objects": [
  {"apiVersion": "v1", "data": {"from": "envs"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"file-parameter-beside-the-link": {"question": "70735af76d", "objects": [
  {"apiVersion": "v1", "data": {"file": "from: envs\n"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"linked-value-file-inside-the-link": {"question": "be673c17d0", "objects": [
  {"apiVersion": "v1", "data": {"from": "envs"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]},
"override-file-inside-the-link": {"question": "36bd619aaf", "objects": [
  {"apiVersion": "v1", "data": {"from": "own"}, "kind": "ConfigMap", "metadata": {"name": "chart"}}]}
}
