files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
    values: {{ toJson .Values }}
cases:
  every-variable:
    spec: {project: payments}
    source:
      path: ./chart/
      targetRevision: main
      helm:
        parameters:
          - {name: name, value: $ARGOCD_APP_NAME}
          - {name: namespace, value: "${ARGOCD_APP_NAMESPACE}-x"}
          - {name: project, value: $ARGOCD_APP_PROJECT_NAME}
          - {name: revision, value: $ARGOCD_APP_REVISION/$ARGOCD_APP_REVISION_SHORT/$ARGOCD_APP_REVISION_SHORT_8}
          - {name: url, value: $ARGOCD_APP_SOURCE_REPO_URL}
          - {name: path, value: $ARGOCD_APP_SOURCE_PATH}
          - {name: target, value: $ARGOCD_APP_SOURCE_TARGET_REVISION, forceString: true}
  name-outside-argo-cds-namespace:
    metadata: {namespace: team-a}
    source: {path: chart, helm: {parameters: [{name: name, value: $ARGOCD_APP_NAME}]}}
  helm-namespace-is-not-the-variable:
    source: {path: chart, helm: {namespace: elsewhere, parameters: [{name: namespace, value: $ARGOCD_APP_NAMESPACE}]}}
  unknown-variables-are-empty:
    source:
      path: chart
      helm:
        parameters:
          - {name: home, value: a$HOME.b}
          - {name: digit, value: a$1b}
          - {name: default, value: "a${x:-default}b"}
          - {name: kube, value: a$KUBE_VERSION}
          - {name: dollar, value: a$$ARGOCD_APP_NAME}
          - {name: trailing, value: a$}
          - {name: unclosed, value: "a${b"}
          - {name: hollow, value: "a${}b"}
          - {name: spaced, value: a$ b$(c)}
          - {name: $ARGOCD_APP_NAME, value: names-are-kept}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"every-variable": {"question": "da02bde7c2", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "every-variable", "namespace": "target"}, "values": {"name": "every-variable", "namespace": "target-x", "path": "./chart/", "project": "payments", "revision": "ea50403de00d557a5b7ecc23d7f160b3c03b97f6/ea50403/ea50403d", "target": "main", "url": "https://git.example.com/da02bde7c2/repo.git"}}]},
"name-outside-argo-cds-namespace": {"question": "29065ab9af", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "name-outside-argo-cds-namespace", "namespace": "target"}, "values": {"name": "team-a_name-outside-argo-cds-namespace"}}]},
"helm-namespace-is-not-the-variable": {"question": "5b7e759cf3", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "helm-namespace-is-not-the-variable", "namespace": "elsewhere"}, "values": {"namespace": "target"}}]},
"unknown-variables-are-empty": {"question": "8ca6d5785d", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "unknown-variables-are-empty", "namespace": "target"}, "values": {"$ARGOCD_APP_NAME": "names-are-kept", "default": "ab", "digit": "ab", "dollar": "a$ARGOCD_APP_NAME", "hollow": "ab", "home": "a.b", "kube": "a", "spaced": "a$ b$(c)", "trailing": "a$", "unclosed": "ab"}}]}
}
