# What becomes of an Application on its way into the cluster: through its parent's sync, or the set's controller.
files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: echo}
    values: {{ toJson .Values }}
  chart/values.yaml: "{limits: {cpu: 1, memory: 2}, probe: {path: /}}\n"
cases:
  nulls-are-dropped-by-apply:
    parent: []
    source: &nulls
      path: chart
      helm: {valuesObject: {probe: null, limits: {cpu: null}, list: [null, {a: null, b: 1}, [{c: null}]], new: {a: null}}}
    warns: "null"
  only-nulls: {parent: [], source: {path: chart, helm: {values: "text: used", valuesObject: {probe: null}}}}
  nulls-in-text-stay: {parent: [], source: {path: chart, helm: {values: "probe: null"}}}
  nulls-with-server-side-apply: {parent: [ServerSideApply=true], source: *nulls}
  nulls-with-replace: {parent: [Replace=true], source: *nulls}
  nulls-with-the-childs-own-option:
    parent: []
    metadata: {annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}
    source: *nulls
  nulls-with-the-childs-refusal:
    parent: [ServerSideApply=true]
    metadata: {annotations: {argocd.argoproj.io/sync-options: ServerSideApply=false}}
    source: *nulls
  nulls-in-several-sources: {parent: [], sources: [*nulls]}
  name-that-kubernetes-rejects:
    created: true
    appset:
      generators: [{list: {elements: [{name: fine}, {name: Under_Score}, {name: dot.ted}, {name: dash-}]}}]
      template: {metadata: {name: "{{name}}"}, spec: &spec {project: default, destination: {name: in-cluster}}}
    fails: Under_Score
  label-value-that-kubernetes-rejects:
    created: true
    appset:
      generators:
        - list:
            elements:
              - {name: fine, branch: main}
              - {name: blank, branch: ""}
              - {name: slash, branch: feature/login}
              - {name: long, branch: a123456789b123456789c123456789d123456789e123456789f123456789g123}
      template: {metadata: {name: "{{name}}", labels: {branch: "{{branch}}"}}, spec: *spec}
    fails: label
  keys-that-kubernetes-rejects:
    created: true
    appset:
      generators:
        - list:
            elements:
              - {name: fine, label: example.com/a, note: Example.com/a}
              - {name: label, label: Example.com/a, note: a}
              - {name: note, label: a, note: a/b/c}
      template: {metadata: {name: "{{name}}", labels: {"{{label}}": x}, annotations: {"{{note}}": x}}, spec: *spec}
    fails: annotation
  finalizer-that-kubernetes-rejects:
    created: true
    appset:
      generators: [{list: {elements: [{name: fine, f: example.com/keep}, {name: spaced, f: keep it}]}}]
      template: {metadata: {name: "{{name}}", finalizers: ["{{f}}"]}, spec: *spec}
    fails: finalizer
  duplicate-name:
    created: true
    appset:
      generators: [{list: {elements: [{name: twice}, {name: fine}, {name: twice}]}}]
      template: {metadata: {name: "{{name}}"}, spec: *spec}
    fails: duplicate
  destination-with-both-or-neither:
    created: true
    appset:
      generators:
        - list:
            elements:
              - {name: fine, cluster: in-cluster, server: ""}
              - {name: both, cluster: in-cluster, server: "https://kubernetes.default.svc"}
              - {name: neither, cluster: "", server: ""}
      template:
        metadata: {name: "{{name}}"}
        spec: {project: default, destination: {name: "{{cluster}}", server: "{{server}}"}}
    fails: destination
  no-project:
    created: true
    appset:
      generators: [{list: {elements: [{name: fine, project: default}, {name: none, project: ""}]}}]
      template: {metadata: {name: "{{name}}"}, spec: {project: "{{project}}", destination: {name: in-cluster}}}
    fails: project

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"nulls-are-dropped-by-apply": {"question": "d1b8b544f5", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"cpu": 1, "memory": 2}, "list": [null, {"b": 1}, [{}]], "new": {}, "probe": {"path": "/"}}}]},
"only-nulls": {"question": "ee36859d46", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"cpu": 1, "memory": 2}, "probe": {"path": "/"}}}]},
"nulls-in-text-stay": {"question": "b8f9d6bd09", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"cpu": 1, "memory": 2}}}]},
"nulls-with-server-side-apply": {"question": "2033cf038d", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"memory": 2}, "list": [null, {"a": null, "b": 1}, [{"c": null}]], "new": {"a": null}}}]},
"nulls-with-replace": {"question": "1f573b8cae", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"memory": 2}, "list": [null, {"a": null, "b": 1}, [{"c": null}]], "new": {"a": null}}}]},
"nulls-with-the-childs-own-option": {"question": "29a829b8e2", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"memory": 2}, "list": [null, {"a": null, "b": 1}, [{"c": null}]], "new": {"a": null}}}]},
"nulls-with-the-childs-refusal": {"question": "2a4af94c87", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"cpu": 1, "memory": 2}, "list": [null, {"b": 1}, [{}]], "new": {}, "probe": {"path": "/"}}}]},
"nulls-in-several-sources": {"question": "2bdc9c4db1", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "echo"}, "values": {"limits": {"cpu": 1, "memory": 2}, "list": [null, {"b": 1}, [{}]], "new": {}, "probe": {"path": "/"}}}]},
"name-that-kubernetes-rejects": {"question": "69586419f0", "error":
  "Application.argoproj.io \"Under_Score\" is invalid: metadata.name: Invalid value: \"Under_Score\": a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "dot.ted", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}},
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"label-value-that-kubernetes-rejects": {"question": "73ce9cda0d", "error":
  "Application.argoproj.io \"long\" is invalid: metadata.labels: Invalid value: \"a123456789b123456789c123456789d123456789e123456789f123456789g123\": must be no more than 63 characters", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "labels": {"branch": ""}, "name": "blank", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}},
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "labels": {"branch": "main"}, "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"keys-that-kubernetes-rejects": {"question": "0a8fb81602", "error":
  "Application.argoproj.io \"label\" is invalid: metadata.labels: Invalid value: \"Example.com/a\": prefix part a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and must start and end with an alphanumeric character (e.g. 'example.com', regex used for validation is '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*')", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"annotations": {"Example.com/a": "x"}, "finalizers": ["resources-finalizer.argocd.argoproj.io"], "labels": {"example.com/a": "x"}, "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"finalizer-that-kubernetes-rejects": {"question": "715d64f2c9", "error":
  "Application.argoproj.io \"spaced\" is invalid: metadata.finalizers: Invalid value: \"keep it\": name part must consist of alphanumeric characters, '-', '_' or '.', and must start and end with an alphanumeric character (e.g. 'MyName',  or 'my.name',  or '123-abc', regex used for validation is '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]')", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["example.com/keep"], "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"duplicate-name": {"question": "c34cb2ecf6", "error":
  "ApplicationSet duplicate-name contains applications with duplicate name: twice", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"destination-with-both-or-neither": {"question": "a2b1909e0d", "error":
  "application destination spec is invalid: Destination server missing from app spec (and 1 more)", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]},
"no-project": {"question": "4e01ba626e", "error":
  "application references project  which does not exist", "objects": [
  {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"], "name": "fine", "namespace": "argocd"}, "spec": {"destination": {"name": "in-cluster"}, "project": "default"}}]}
}
