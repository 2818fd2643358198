"""Valid and invalid objects. Which are which is the API server's to say."""

import copy

from undry.golang.yaml.reader import load

GROUP = "schemas.example.com"
CRD = load(f"""
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: widgets.{GROUP}}}
spec:
  group: {GROUP}
  scope: Namespaced
  names: {{kind: Widget, plural: widgets}}
  versions:
    - name: v1beta1
      served: false
      storage: false
      schema: {{openAPIV3Schema: {{type: object}}}}
    - name: v1
      served: true
      storage: true
      subresources: {{status: {{}}}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            metadata: {{type: object, properties: {{name: {{type: string, maxLength: 40}}}}}}
            status: {{type: object, required: [phase], properties: {{phase: {{type: string}}}}}}
            spec:
              type: object
              required: [size, mode]
              not: {{required: [left, right]}}
              properties:
                size: {{type: integer, minimum: 0, exclusiveMinimum: true, maximum: 10}}
                mode: {{type: string, enum: [fast, slow], default: fast}}
                description: {{type: string, description: A field with the name of a keyword.}}
                code: {{type: string, pattern: '^\\pL[[:digit:]]+\\z'}}
                port: {{x-kubernetes-int-or-string: true, anyOf: [{{type: integer}}, {{type: string}}]}}
                since: {{type: string, format: date-time}}
                address: {{type: string, format: ipv4}}
                left: {{type: string}}
                right: {{type: string}}
                maybe: {{type: string, nullable: true}}
                tags: {{type: array, items: {{type: string}}, x-kubernetes-list-type: set}}
                limits: {{type: object, additionalProperties: {{type: integer}}}}
                closed: {{type: object}}
                open:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {{inner: {{type: object, properties: {{a: {{type: string}}}}}}}}
                template: {{type: object, x-kubernetes-embedded-resource: true, properties: {{spec: {{type: string}}}}}}
                routes:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {{type: object, required: [name], properties: {{name: {{type: string}}}}}}
""")

_POD = "{metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}"
_JOB = "{template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}"
_WORKLOAD = f"spec: {{selector: {{matchLabels: {{app: a}}}}, template: {_POD}}}"
_PATH = "{path: /, pathType: Prefix, backend: {service: {name: a, port: {number: 80}}}}"
BASES = {
    "Deployment": ("apps/v1", _WORKLOAD),
    "StatefulSet": ("apps/v1", _WORKLOAD),
    "CronJob": ("batch/v1", f"spec: {{schedule: '@daily', jobTemplate: {{spec: {_JOB}}}}}"),
    "Service": ("v1", "spec: {ports: [{port: 80}]}"),
    "ConfigMap": ("v1", "data: {a: b}"),
    "Secret": ("v1", "data: {a: Yg==}"),
    "Namespace": ("v1", "{}"),
    "PersistentVolumeClaim": ("v1", "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
    "Ingress": ("networking.k8s.io/v1", f"spec: {{rules: [{{http: {{paths: [{_PATH}]}}}}]}}"),
    "NetworkPolicy": ("networking.k8s.io/v1", "spec: {podSelector: {}}"),
    "PodDisruptionBudget": ("policy/v1", "spec: {minAvailable: 50%}"),
    "ClusterRole": ("rbac.authorization.k8s.io/v1", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]"),
    "RoleBinding": ("rbac.authorization.k8s.io/v1", "roleRef: {kind: Role, name: a}"),
    "HorizontalPodAutoscaler": (
        "autoscaling/v2",
        "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}",
    ),
    "Widget": (f"{GROUP}/v1", "spec: {size: 1}"),
}
CONTAINER = "spec.template.spec.containers.0"
GONE = "(gone)"
# A kind, a field, and its new value as YAML.
EDITS = [
    ("Deployment", "spec.replicas", "3"),
    ("Deployment", "spec.replicas", "'3'"),
    ("Deployment", "spec.replicas", "1.5"),
    ("Deployment", "spec.replicas", "3000000000"),
    ("Deployment", "spec.replicas", "null"),
    ("Deployment", "spec.replica", "3"),
    ("Deployment", "spec.selector", GONE),
    ("Deployment", "spec.selector", "null"),
    ("Deployment", "spec.strategy", "{rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}"),
    ("Deployment", "spec.strategy", "Recreate"),
    ("Deployment", "spec.template.metadata.creationTimestamp", "null"),
    ("Deployment", "spec.template.metadata.labels.version", "1.0"),
    ("Deployment", "spec.template.metadata.labels.chart", "a-1.0+build"),
    ("Deployment", "spec.template.spec.containers", "[]"),
    ("Deployment", "spec.template.spec.resources2", "{}"),
    ("Deployment", "status", "{}"),
    ("Deployment", "apiVersion", "extensions/v1beta1"),
    ("Deployment", "apiVersion", "v1"),
    ("Deployment", "apiVersion", "app/v1"),
    ("Deployment", "kind", "Deploymnet"),
    ("Deployment", f"{CONTAINER}.name", GONE),
    ("Deployment", f"{CONTAINER}.env", "[{name: A, value: 1}]"),
    ("Deployment", f"{CONTAINER}.env", "[{name: A, value: yes}]"),
    ("Deployment", f"{CONTAINER}.env", "[{name: A, value: 'yes'}, {name: B, value: null}]"),
    ("Deployment", f"{CONTAINER}.env", "{A: b}"),
    ("Deployment", f"{CONTAINER}.args", "[a, null]"),
    ("Deployment", f"{CONTAINER}.imagePullPolicy", "always"),
    ("Deployment", f"{CONTAINER}.imagePullPolicy", "''"),
    ("Deployment", f"{CONTAINER}.ports", "[{containerPort: 70000}]"),
    ("Deployment", f"{CONTAINER}.resources", "{limits: {cpu: 0.5, memory: 1e9}, requests: {cpu: 100m, memory: .5Gi}}"),
    ("Deployment", f"{CONTAINER}.resources", "{limits: {memory: 1GB}}"),
    ("Deployment", f"{CONTAINER}.securityContext", "{fsGroup: 1}"),
    ("Deployment", f"{CONTAINER}.livenessProbe", "{httpGet: {port: http, httpHeaders: [{name: A}]}}"),
    ("StatefulSet", "spec.volumeClaimTemplates", "null"),
    ("CronJob", "apiVersion", "batch/v1beta1"),
    ("CronJob", "spec.concurrencyPolicy", "Never"),
    ("CronJob", "spec.schedule", GONE),
    ("Service", "spec.ports.0.targetPort", "http"),
    ("Service", "spec.ports.0.targetPort", "true"),
    ("Service", "spec.ports.0.port", "http"),
    ("Service", "spec.ports.0.protocol", "HTTP"),
    ("Service", "spec.type", "Loadbalancer"),
    ("Service", "metadata.name", "a.b"),
    ("ConfigMap", "data.port", "8080"),
    ("ConfigMap", "data", "null"),
    ("ConfigMap", "spec", "{}"),
    ("ConfigMap", "metadata.name", "Upper"),
    ("ConfigMap", "metadata.name", "a.b"),
    ("ConfigMap", "metadata.name", GONE),
    ("ConfigMap", "metadata.label", "{}"),
    ("ConfigMap", "metadata.labels", "{a: " + "x" * 63 + "}"),
    ("ConfigMap", "metadata.labels", "{a: " + "x" * 64 + "}"),
    ("ConfigMap", "metadata.labels", "{a/b/c: x}"),
    ("ConfigMap", "metadata.annotations", "{Example.com/A: any text}"),
    ("ConfigMap", "metadata.annotations", "{a b: c}"),
    ("Secret", "data.a", "not base64"),
    ("Secret", "data.a", '"YWJj\\nYWJj\\n"'),
    ("Secret", "stringData", "{pin: 1234}"),
    ("Namespace", "metadata.name", "a.b"),
    ("PersistentVolumeClaim", "spec.accessModes", "ReadWriteOnce"),
    ("Ingress", "spec.rules.0.http.paths.0.pathType", GONE),
    ("Ingress", "spec.rules.0.http.paths.0.backend", "{serviceName: a, servicePort: 80}"),
    ("PodDisruptionBudget", "status", "{currentHealthy: 0}"),
    ("PodDisruptionBudget", "apiVersion", "policy/v1beta1"),
    ("ClusterRole", "metadata.name", "example:Reader"),
    ("ClusterRole", "rules.0.verbs", GONE),
    ("RoleBinding", "roleRef", GONE),
    ("HorizontalPodAutoscaler", "apiVersion", "autoscaling/v2beta2"),
    ("HorizontalPodAutoscaler", "spec.targetCPUUtilizationPercentage", "50"),
    ("Widget", "apiVersion", f"{GROUP}/v1beta1"),
    ("Widget", "metadata.name", "a" * 41),
    ("Widget", "metadata.lables", "{}"),
    ("Widget", "spec", GONE),
    ("Widget", "status", "{}"),
    ("Widget", "spec.size", "0"),
    ("Widget", "spec.size", "10"),
    ("Widget", "spec.size", "11"),
    ("Widget", "spec.size", "null"),
    ("Widget", "spec.mode", "null"),
    ("Widget", "spec.mode", "quick"),
    ("Widget", "spec.colour", "red"),
    ("Widget", "spec.description", "text"),
    ("Widget", "spec.code", "é12"),
    ("Widget", "spec.code", "12"),
    ("Widget", "spec.port", "http"),
    ("Widget", "spec.port", "1.5"),
    ("Widget", "spec.since", "'2026-01-02T03:04:05Z'"),
    ("Widget", "spec.since", "yesterday"),
    ("Widget", "spec.address", "192.0.2.300"),
    ("Widget", "spec", "{size: 1, left: a, right: b}"),
    ("Widget", "spec", "{size: 1, left: a, right: null, maybe: null}"),
    ("Widget", "spec.tags", "[a, a]"),
    ("Widget", "spec.tags", "[a, null]"),
    ("Widget", "spec.limits", "{a: 1, b: null}"),
    ("Widget", "spec.limits", "{a: b}"),
    ("Widget", "spec.closed", "{a: b}"),
    ("Widget", "spec.open", "{a: {b: c}}"),
    ("Widget", "spec.open", "{inner: {b: c}}"),
    ("Widget", "spec.template", "{apiVersion: v1, kind: A, metadata: {name: a}, spec: b}"),
    ("Widget", "spec.routes", "[{name: a}, {name: b}]"),
    ("Widget", "spec.routes", "[{name: a}, {name: a}]"),
]


def base(kind, name="sample"):
    api_version, body = BASES[kind]
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **load(body)}


def edited(obj, field, value):
    obj = parent = copy.deepcopy(obj)
    *steps, last = (int(step) if step.isdigit() else step for step in field.split("."))
    for step in steps:
        parent = parent[step]
    if value == GONE:
        del parent[last]
    else:
        parent[last] = load(f"value: {value}")["value"]
    return obj


CASES = {"CustomResourceDefinition": CRD} | {kind: base(kind) for kind in BASES}
CASES |= {f"{kind} {field}: {value}": edited(base(kind), field, value) for kind, field, value in EDITS}
