apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "shop:watcher"}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {watch: "true"}}]}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list, watch]}
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects:
  - {kind: ServiceAccount, name: web}
  - {kind: User, name: ada@example.com, apiGroup: rbac.authorization.k8s.io}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: watcher}
roleRef: {kind: ClusterRole, name: "shop:watcher"}
subjects:
  - {kind: ServiceAccount, name: web, namespace: shop}
  - {kind: Group, name: operators}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: gates}
webhooks:
  - name: check.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    matchPolicy: Equivalent
    timeoutSeconds: 5
    clientConfig: {service: {name: gates, namespace: shop, path: /check, port: 8443}}
    namespaceSelector: {matchLabels: {gates: "on"}}
    matchConditions: [{name: named, expression: "object.metadata.name != 'skip'"}]
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [example.com], apiVersions: [v1], resources: [gates, gates/status], scope: Namespaced}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: gates}
webhooks:
  - name: fill.example.com
    admissionReviewVersions: [v1, v1beta1]
    sideEffects: NoneOnDryRun
    reinvocationPolicy: IfNeeded
    clientConfig: {url: "https://gates.example.com/fill"}
    objectSelector: {matchExpressions: [{key: skip, operator: DoesNotExist}]}
    rules: [{operations: ["*"], apiGroups: [example.com], apiVersions: ["*"], resources: [gates]}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: batch}
spec:
  hard: {pods: "10", requests.cpu: "4", count/jobs.batch: "5"}
  scopes: [Terminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: usual}
spec:
  limits:
    - {type: Container, min: {cpu: 10m}, defaultRequest: {cpu: 100m}, default: {cpu: 500m}, max: {cpu: "2"}}
    - {type: PersistentVolumeClaim, max: {storage: 100Gi}}
