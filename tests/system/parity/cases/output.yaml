defaults:
  source: {path: app}
cases:
  lists-are-unwrapped:
    files:
      app/a.yaml: |
        apiVersion: v1
        kind: List
        items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]
        ---
        apiVersion: example.com/v1
        kind: Basket
        metadata: {name: not-a-list-by-name}
        items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}]
        ---
        {apiVersion: v1, kind: List, items: []}
  null-items:
    files:
      app/a.yaml: |
        apiVersion: v1
        kind: ConfigMapList
        items: null
        ---
        {apiVersion: example.com/v1, kind: Basket, metadata: {name: kept}, items: null, spec: {}}
  items-that-are-not-objects:
    files: {app/a.yaml: "apiVersion: example.com/v1\nkind: Basket\nmetadata: {name: a}\nitems: [apples]\n"}
    fails: (?i)item
  list-from-a-chart:
    files:
      app/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
      app/templates/a.yaml: "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]\n"
  annotation-that-is-no-string:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {scrape: true}}\n"}
    fails: scrape
  null-annotation:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, annotations: {note: null}}\n"}
    fails: note
  label-that-is-no-string:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, labels: {port: 80}, annotations: null}\n"}
  crds-are-not-tracked:
    files: {app/a.yaml: "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.example.com, annotations: {size: 1}}\n"}
  duplicates-are-rendered:
    files: &mixed
      app/a.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: twice}
        data: {from: first}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: target}, data: {from: last}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: elsewhere}}
        ---
        {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: global, namespace: stray}}
        ---
        {apiVersion: example.com/v1, kind: Unknown, metadata: {name: unknown}}
  applied-namespaces-and-duplicates: {files: *mixed, applied: true, warns: twice}
  applied-last-source-wins:
    files:
      app/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {from: first}\n"
      other/a.yaml: "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {from: last}\n"
    sources: [{path: app}, {path: other}]
    applied: true
  applied-outside-argo-cds-namespace: {metadata: {namespace: team-a}, files: {app/a.yaml: {configMap: a}}, applied: true}
  applied-crd-decides-the-scope:
    files:
      app/a.yaml: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: gadgets.example.com}
        spec: {group: example.com, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1}]}
        ---
        {apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}
    applied: true
  applied-label-tracking:
    settings: {application.resourceTrackingMethod: label}
    files: {app/a.yaml: {configMap: a}}
    applied: true
  applied-exclusions:
    settings: {resource.exclusions: "[{apiGroups: ['*'], kinds: [Lease], clusters: ['*']}]"}
    files: {app/a.yaml: {configMap: a}, app/b.yaml: "apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: b}\n"}
    applied: true
  nested-list:
    files: {app/a.yaml: "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}]}]\n"}
  item-without-a-kind:
    files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMapList\nitems: [{metadata: {name: a}}]\n"}
    fails: (?i)kind
  no-metadata: {files: {app/a.yaml: "apiVersion: v1\nkind: ConfigMap\n"}}
  applied-with-every-tracking-setting:
    settings: {application.resourceTrackingMethod: annotation+label, application.instanceLabelKey: example.com/app, installationID: east}
    metadata: {name: a-name-that-is-too-long-for-the-value-of-a-label-in-kubernetes-by-far}
    files: {app/a.yaml: {configMap: a}}
    applied: true
  applied-label-on-a-deployment:
    settings: {application.resourceTrackingMethod: label}
    files:
      app/a.yaml: "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a, labels: {app.kubernetes.io/instance: own}}\nspec: {template: {metadata: {labels: {app: a}}}}\n"
    applied: true

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"lists-are-unwrapped": {"question": "367a4f082e", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}]},
"null-items": {"question": "4dcb6956c0", "objects": [
  {"apiVersion": "example.com/v1", "items": null, "kind": "Basket", "metadata": {"name": "kept"}, "spec": {}}]},
"items-that-are-not-objects": {"question": "af13023c23", "error":
  "items member is not an object: map[string]interface {}"},
"list-from-a-chart": {"question": "247a481423", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}]},
"annotation-that-is-no-string": {"question": "ac127537f2", "error":
  "failed to set app instance tracking info on manifest: failed to get annotations for /v1, Kind=ConfigMap /a: .metadata.annotations accessor error: contains non-string value in the map under key \"scrape\": true is of the type bool, expected string"},
"null-annotation": {"question": "beb8807367", "error":
  "failed to set app instance tracking info on manifest: failed to get annotations for /v1, Kind=ConfigMap /a: .metadata.annotations accessor error: contains non-string value in the map under key \"note\": <nil> is of the type <nil>, expected string"},
"label-that-is-no-string": {"question": "52aab0c779", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"labels": {"port": 80}, "name": "a"}}]},
"crds-are-not-tracked": {"question": "5e3ce2f430", "objects": [
  {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"annotations": {"size": 1}, "name": "a.example.com"}}]},
"duplicates-are-rendered": {"question": "e41b57ca42", "objects": [
  {"apiVersion": "v1", "data": {"from": "first"}, "kind": "ConfigMap", "metadata": {"name": "twice"}},
  {"apiVersion": "v1", "data": {"from": "last"}, "kind": "ConfigMap", "metadata": {"name": "twice", "namespace": "target"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "twice", "namespace": "elsewhere"}},
  {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "global", "namespace": "stray"}},
  {"apiVersion": "example.com/v1", "kind": "Unknown", "metadata": {"name": "unknown"}}]},
"applied-namespaces-and-duplicates": {"question": "46973e4386", "objects": [
  {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-namespaces-and-duplicates:rbac.authorization.k8s.io/ClusterRole:target/global"}, "name": "global"}},
  {"apiVersion": "v1", "data": {"from": "last"}, "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-namespaces-and-duplicates:/ConfigMap:target/twice"}, "name": "twice", "namespace": "target"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-namespaces-and-duplicates:/ConfigMap:elsewhere/twice"}, "name": "twice", "namespace": "elsewhere"}},
  {"apiVersion": "example.com/v1", "kind": "Unknown", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-namespaces-and-duplicates:example.com/Unknown:target/unknown"}, "name": "unknown", "namespace": "target"}}]},
"applied-last-source-wins": {"question": "0d407260bd", "objects": [
  {"apiVersion": "v1", "data": {"from": "last"}, "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-last-source-wins:/ConfigMap:target/a"}, "name": "a", "namespace": "target"}}]},
"applied-outside-argo-cds-namespace": {"question": "df6624fe2d", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "team-a_applied-outside-argo-cds-namespace:/ConfigMap:target/a"}, "name": "a", "namespace": "target"}}]},
"applied-crd-decides-the-scope": {"question": "93a33237cb", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Gadget", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-crd-decides-the-scope:example.com/Gadget:target/a"}, "name": "a", "namespace": "target"}},
  {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "gadgets.example.com"}, "spec": {"group": "example.com", "names": {"kind": "Gadget", "plural": "gadgets"}, "scope": "Namespaced", "versions": [{"name": "v1"}]}}]},
"applied-label-tracking": {"question": "e0a923f55f", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"labels": {"app.kubernetes.io/instance": "applied-label-tracking"}, "name": "a", "namespace": "target"}}]},
"applied-exclusions": {"question": "466d4f8ce7", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "applied-exclusions:/ConfigMap:target/a"}, "name": "a", "namespace": "target"}}]},
"nested-list": {"question": "bf9f3fb3cb", "objects": [
  {"apiVersion": "v1", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}], "kind": "List", "metadata": {}}]},
"item-without-a-kind": {"question": "640a9a6a74", "error":
  "error unmarshaling manifest into unstructured: Object 'Kind' is missing in '{\"metadata\":{\"annotations\":{\"argocd.argoproj.io/tracking-id\":\"item-without-a-kind:/:target/a\"},\"name\":\"a\"}}'"},
"no-metadata": {"question": "7c9f97773e", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {}}]},
"applied-with-every-tracking-setting": {"question": "6662042d52", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"argocd.argoproj.io/installation-id": "east", "argocd.argoproj.io/tracking-id": "a-name-that-is-too-long-for-the-value-of-a-label-in-kubernetes-by-far:/ConfigMap:target/a"}, "labels": {"example.com/app": "a-name-that-is-too-long-for-the-value-of-a-label-in-kubernetes"}, "name": "a", "namespace": "target"}}]},
"applied-label-on-a-deployment": {"question": "b9fd3cc27e", "objects": [
  {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"labels": {"app.kubernetes.io/instance": "applied-label-on-a-deployment"}, "name": "a", "namespace": "target"}, "spec": {"template": {"metadata": {"labels": {"app": "a"}}}}}]}
}
