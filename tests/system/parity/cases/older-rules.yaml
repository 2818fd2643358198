# Rules that changed between versions of Argo CD, where no other topic shows them.
files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: echo}
    values: {{ toJson .Values }}
  envs/none.json: "[]\n"
  envs/one.json: '[{"name": "one"}]'
cases:
  consecutive-commas: {source: {path: chart, helm: {parameters: [{name: a, value: "x,,b=y"}]}}}
  leading-comma: {source: {path: chart, helm: {parameters: [{name: a, value: ",b=y"}]}}}
  bracket-in-a-value-files-name:
    files: {"chart/[a].yaml": "from: brackets\n", chart/a.yaml: "from: a\n"}
    source: {path: chart, helm: {valueFiles: ["[a].yaml"]}}
  kube-version-with-a-plus:
    files: {chart/templates/echo.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\ndata: {v: {{ quote .Capabilities.KubeVersion.Version }}}\n"}
    source: {path: chart, helm: {kubeVersion: 1.30.2+k3s1}}
  nested-selector:
    appset: &nested-set
      generators:
        - matrix:
            generators:
              - list: {elements: [{a: "1"}]}
              - matrix:
                  generators:
                    - {list: {elements: [{b: x}, {b: z}]}, selector: {matchLabels: {b: x}}}
                    - list: {elements: [{c: "3"}]}
      template: {metadata: {name: "app-{{b}}"}, spec: &spec {project: default, destination: {name: in-cluster}}}
  nested-selector-on-request: {appset: {<<: *nested-set, applyNestedSelectors: true}}
  empty-array-in-a-file:
    appset:
      generators: [{git: {repoURL: <url>, revision: main, files: [{path: envs/*.json}]}}]
      template: {metadata: {name: "{{path.filenameNormalized}}"}, spec: *spec}
  second-generators-values-see-the-first:
    appset:
      goTemplate: true
      generators:
        - matrix:
            generators:
              - list: {elements: [{team: red}]}
              - git: {repoURL: <url>, revision: main, directories: [{path: chart}], values: {owner: "{{ .team }}"}}
      template: {metadata: {name: app, annotations: {owner: "{{ .values.owner }}"}}, spec: *spec}
  flat-merge-of-other-values:
    appset:
      generators:
        - merge:
            mergeKeys: [name]
            generators:
              - list: {elements: [], elementsYaml: "[{name: a, size: 1}, {name: b, size: 2}]"}
              - list: {elements: [{name: a, more: x}]}
      template: {metadata: {name: "{{name}}", annotations: {size: "{{size}}"}}, spec: *spec}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"consecutive-commas": {"question": "f1136ba695", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"a": "x,,b=y"}}]},
"leading-comma": {"question": "d4021bdbb4", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"a": ",b=y"}}]},
"bracket-in-a-value-files-name": {"question": "a43f078346", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"from": "a"}}]},
"kube-version-with-a-plus": {"question": "53c18a3212", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "data": {"v": "v1.30.2"}, "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"nested-selector": {"question": "8b1707ec1e", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "app-x", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"nested-selector-on-request": {"question": "72a84d2ea1", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "app-x", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"empty-array-in-a-file": {"question": "ce0c5d0fec", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "one.json", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"second-generators-values-see-the-first": {"question": "5776588eab", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"annotations": {"owner": "<no value>"}, "finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "app", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"flat-merge-of-other-values": {"question": "499295830b", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"annotations": {"size": "{{size}}"}, "finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "a", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}},
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"annotations": {"size": "{{size}}"}, "finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "b", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]}
}
