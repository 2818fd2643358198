files:
  chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}\n"
  chart/templates/echo.yaml: |
    apiVersion: example.com/v1
    kind: Echo
    metadata: {name: {{ quote .Release.Name }}, namespace: {{ quote .Release.Namespace }}}
    values: {{ toJson .Values }}
cases:
  release-name-and-namespace: {source: {path: chart, helm: {releaseName: other, namespace: elsewhere}}}
  release-name-has-no-namespace-prefix: {metadata: {namespace: team-a}, source: {path: chart}}
  release-name-is-not-substituted: {source: {path: chart, helm: {releaseName: $ARGOCD_APP_NAME}}, fails: release name}
  version-v3: {source: {path: chart, helm: {version: v3}}}
  version-v2: {source: {path: chart, helm: {version: v2}}, fails: v2}
  chart-at-the-root:
    files:
      Chart.yaml: "{apiVersion: v1, name: root, version: 0.1.0}\n"
      templates/a.yaml: {configMap: root}
    source: {path: .}
  capabilities-of-the-app:
    files: &capabilities
      chart/templates/echo.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: capabilities}
        data:
          version: {{ quote .Capabilities.KubeVersion.Version }}
          widgets: {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" | quote }}
          deployments: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
          apps: {{ .Capabilities.APIVersions.Has "apps/v1" | quote }}
    source: {path: chart, helm: {kubeVersion: 1.29.4, apiVersions: [example.com/v1/Widget]}}
  capabilities-of-the-cluster:
    files: *capabilities
    source: {path: chart}
    args: [--kube-version, v1.34.3, --api-versions, apps/v1/Deployment]
  kube-version-loses-its-suffix:
    files: *capabilities
    source: {path: chart, helm: {kubeVersion: v1.30.2-gke.100, apiVersions: [v1]}}
  kube-version-of-two-parts:
    files: *capabilities
    source: {path: chart, helm: {kubeVersion: "1.30", apiVersions: [v1]}}
  kube-version-is-no-version: {source: {path: chart, helm: {kubeVersion: latest}}, fails: latest}
  chart-needs-newer-kubernetes:
    files: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, kubeVersion: '>=1.31.0'}\n"}
    source: {path: chart, helm: {kubeVersion: 1.30.0}}
    fails: requires kubeVersion
  crds-are-included:
    files: &crd
      chart/crds/widgets.yaml: "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}}\n"
    source: {path: chart}
  skip-crds: {files: *crd, source: {path: chart, helm: {skipCrds: true}}}
  hooks-and-tests-are-rendered:
    files: &hooks
      chart/templates/hooks.yaml: |
        {{- range list "pre-install" "post-upgrade" "pre-delete" "post-rollback" "test" "crd-install" }}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }}, annotations: {helm.sh/hook: {{ . }}}}}
        {{- end }}
    source: {path: chart}
  skip-tests: {files: *hooks, source: {path: chart, helm: {skipTests: true}}}
  schema-is-enforced:
    files: &schema {chart/values.schema.json: '{"required": ["owner"]}'}
    source: {path: chart}
    fails: owner
  skip-schema-validation: {files: *schema, source: {path: chart, helm: {skipSchemaValidation: true}}}
  file-dependency-is-built:
    files:
      chart/Chart.yaml: &parent |
        apiVersion: v2
        name: demo
        version: 1.0.0
        dependencies:
          - {name: part, version: 0.x, repository: "file://../part"}
          - {name: part, alias: spare, condition: spare.enabled, version: 0.x, repository: "file://../part"}
      chart/values.yaml: "{spare: {enabled: false}}\n"
      part/Chart.yaml: &part "{apiVersion: v2, name: part, version: 0.3.0}\n"
      part/values.yaml: "{size: small}\n"
      part/templates/a.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ .Chart.Name }}-{{ .Values.size }} }}\n"
    source: {path: chart, helm: {valuesObject: {part: {size: large}}}}
  vendored-dependency-is-not-rebuilt:
    files:
      chart/Chart.yaml: *parent
      chart/values.yaml: "{spare: {enabled: false}}\n"
      chart/charts/part/Chart.yaml: *part
      chart/charts/part/templates/a.yaml: {configMap: vendored}
      part/Chart.yaml: *part
      part/templates/a.yaml: {configMap: fresh}
    source: {path: chart}
  dependencies-of-dependencies-are-not-built:
    files:
      chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: part, version: 0.3.0, repository: 'file://../part'}]}\n"
      part/Chart.yaml: "{apiVersion: v2, name: part, version: 0.3.0, dependencies: [{name: leaf, version: 1.0.0, repository: 'file://../leaf'}]}\n"
      part/templates/a.yaml: {configMap: part}
      leaf/Chart.yaml: "{apiVersion: v2, name: leaf, version: 1.0.0}\n"
      leaf/templates/a.yaml: {configMap: leaf}
    source: {path: chart}
  requirements-file:
    files:
      chart/Chart.yaml: "{apiVersion: v1, name: demo, version: 1.0.0}\n"
      chart/requirements.yaml: "dependencies: [{name: part, version: 0.3.0, repository: 'file://../part'}]\n"
      part/Chart.yaml: *part
      part/templates/a.yaml: {configMap: part}
    source: {path: chart}
  dependency-of-another-version:
    files: {chart/Chart.yaml: *parent, part/Chart.yaml: "{apiVersion: v2, name: part, version: 1.0.0}\n"}
    source: {path: chart}
    fails: part
  missing-dependency: {files: {chart/Chart.yaml: *parent}, source: {path: chart}, fails: part}
  symlinked-template-and-helmignore:
    files:
      chart/.helmignore: "ignored.yaml\n"
      chart/templates/ignored.yaml: {configMap: ignored}
      chart/templates/linked.yaml: {symlink: ../../shared/a.yaml}
      chart/templates/NOTES.txt: "Thanks: [\n"
      shared/a.yaml: {configMap: linked}
    source: {path: chart}
  template-error: {files: {chart/templates/bad.yaml: '{{ required "set the owner" .Values.owner }}'}, source: {path: chart}, fails: set the owner}
  kindless-output: {files: {chart/templates/bad.yaml: "a: 1\n"}, source: {path: chart}, fails: "(?i)kind"}
  chart-renders-nothing: {files: {chart/templates/echo.yaml: "# nothing\n"}, source: {path: chart}}
  release-name-is-a-template: {source: {path: chart, helm: {releaseName: '{{ "Shop" | lower }}'}}}
  symlinked-subchart:
    files:
      chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: part, version: 0.3.0}]}\n"
      chart/charts/part: {symlink: ../../part}
      part/Chart.yaml: *part
      part/templates/a.yaml: {configMap: part}
    source: {path: chart}
  stale-lock:
    files:
      chart/Chart.yaml: *parent
      chart/Chart.lock: "{dependencies: [{name: part, version: 0.3.0, repository: 'file://../part'}], digest: 'sha256:00', generated: '2026-01-02T03:04:05Z'}\n"
      part/Chart.yaml: *part
    source: {path: chart}
    fails: out of sync
  files-and-lookup:
    files:
      chart/conf/a.txt: one
      chart/conf/b.txt: two
      chart/templates/echo.yaml: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: found-{{ len (lookup "v1" "Namespace" "" "default") }}}
        data: {{ (.Files.Glob "conf/*").AsConfig | nindent 2 }}
    source: {path: chart}
  dry-source-with-options:
    spec:
      sourceHydrator:
        drySource: {repoURL: <url>, targetRevision: main, path: chart, helm: {releaseName: dry, values: "a: 1"}}
        syncSource: {targetBranch: env/prod, path: out}
  dependency-brings-its-own-subchart:
    files:
      chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, dependencies: [{name: part, version: '*', repository: 'file://./../part/'}]}\n"
      chart/charts/local/Chart.yaml: "{apiVersion: v2, name: local, version: 1.0.0}\n"
      chart/charts/local/templates/a.yaml: {configMap: local}
      part/Chart.yaml: *part
      part/crds/a.yaml: {configMap: from-crds}
      part/charts/leaf: {symlink: ../../leaf}
      leaf/Chart.yaml: "{apiVersion: v2, name: leaf, version: 1.0.0}\n"
      leaf/templates/a.yaml: {configMap: leaf}
    source: {path: chart}
  schema-with-a-reference:
    files:
      chart/values.schema.json: '{"properties": {"owner": {"$ref": "#/$defs/name"}}, "$defs": {"name": {"type": "string"}}}'
    source: {path: chart, helm: {parameters: [{name: owner, value: "1"}]}}
    fails: want string
  library-chart: {files: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, type: library}\n"}, source: {path: chart}, fails: library}

--- # Argo CD's answers, written by `python -m tests.system.parity.record`
{
"release-name-and-namespace": {"question": "d58e0b3dd1", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "other", "namespace": "elsewhere"}, "values": {}}]},
"release-name-has-no-namespace-prefix": {"question": "e92fabae42", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "release-name-has-no-namespace-prefix", "namespace": "target"}, "values": {}}]},
"release-name-is-not-substituted": {"question": "230c88a3f2", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template $ARGOCD_APP_NAME --namespace target --kube-version 1.34.3 <api versions removed> --include-crds` failed exit status 1: Error: release name \"$ARGOCD_APP_NAME\": invalid release name, must match regex ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$ and the length must not be longer than 53"},
"version-v3": {"question": "891481dbc8", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "version-v3", "namespace": "target"}, "values": {}}]},
"version-v2": {"question": "781e895db9", "error":
  "error initializing helm app object: failed to create new helm command: helm chart version 'v2' is not supported"},
"chart-at-the-root": {"question": "f9be244b5b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "root"}}]},
"capabilities-of-the-app": {"question": "f958b8f46c", "objects": [
  {"apiVersion": "v1", "data": {"apps": "true", "deployments": "false", "version": "v1.29.4", "widgets": "true"}, "kind": "ConfigMap", "metadata": {"name": "capabilities"}}]},
"capabilities-of-the-cluster": {"question": "2289fcfaa2", "objects": [
  {"apiVersion": "v1", "data": {"apps": "true", "deployments": "true", "version": "v1.34.3", "widgets": "false"}, "kind": "ConfigMap", "metadata": {"name": "capabilities"}}]},
"kube-version-loses-its-suffix": {"question": "5de64e0ddc", "objects": [
  {"apiVersion": "v1", "data": {"apps": "true", "deployments": "false", "version": "v1.30.2", "widgets": "false"}, "kind": "ConfigMap", "metadata": {"name": "capabilities"}}]},
"kube-version-of-two-parts": {"question": "0994395dd0", "objects": [
  {"apiVersion": "v1", "data": {"apps": "true", "deployments": "false", "version": "v1.30", "widgets": "false"}, "kind": "ConfigMap", "metadata": {"name": "capabilities"}}]},
"kube-version-is-no-version": {"question": "b17d9472c5", "error":
  "could not parse kubernetes version latest: could not parse \"latest\" as version"},
"chart-needs-newer-kubernetes": {"question": "d2314ef06c", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template chart-needs-newer-kubernetes --namespace target --kube-version 1.30.0 <api versions removed> --include-crds` failed exit status 1: Error: chart requires kubeVersion: >=1.31.0 which is incompatible with Kubernetes v1.30.0\n\nUse --debug flag to render out invalid YAML"},
"crds-are-included": {"question": "1cdbb1e686", "objects": [
  {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "widgets.example.com"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "crds-are-included", "namespace": "target"}, "values": {}}]},
"skip-crds": {"question": "f429c47267", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "skip-crds", "namespace": "target"}, "values": {}}]},
"hooks-and-tests-are-rendered": {"question": "c8a761dbf0", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "hooks-and-tests-are-rendered", "namespace": "target"}, "values": {}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "pre-install"}, "name": "pre-install"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "post-upgrade"}, "name": "post-upgrade"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "pre-delete"}, "name": "pre-delete"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "post-rollback"}, "name": "post-rollback"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "test"}, "name": "test"}}]},
"skip-tests": {"question": "9fc21766ef", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "skip-tests", "namespace": "target"}, "values": {}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "pre-install"}, "name": "pre-install"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "post-upgrade"}, "name": "post-upgrade"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "pre-delete"}, "name": "pre-delete"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"annotations": {"helm.sh/hook": "post-rollback"}, "name": "post-rollback"}}]},
"schema-is-enforced": {"question": "e7ffd031f4", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template schema-is-enforced --namespace target --kube-version 1.34.3 <api versions removed> --include-crds` failed exit status 1: Error: values don't meet the specifications of the schema(s) in the following chart(s):\ndemo:\n- at '': missing property 'owner'"},
"skip-schema-validation": {"question": "ae80a6b8a5", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "skip-schema-validation", "namespace": "target"}, "values": {}}]},
"file-dependency-is-built": {"question": "56403d0034", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "part-large"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "file-dependency-is-built", "namespace": "target"}, "values": {"part": {"global": {}, "size": "large"}, "spare": {"enabled": false}}}]},
"vendored-dependency-is-not-rebuilt": {"question": "c90230cab7", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "vendored"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "vendored-dependency-is-not-rebuilt", "namespace": "target"}, "values": {"part": {"global": {}}, "spare": {"enabled": false}}}]},
"dependencies-of-dependencies-are-not-built": {"question": "810920e248", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "part"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "dependencies-of-dependencies-are-not-built", "namespace": "target"}, "values": {"part": {"global": {}}}}]},
"requirements-file": {"question": "881007003b", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "part"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "requirements-file", "namespace": "target"}, "values": {"part": {"global": {}}}}]},
"dependency-of-another-version": {"question": "df7c0225d3", "error":
  "error building helm chart dependencies: failed to build helm dependencies: failed to build dependencies: failed running helm: `helm dependency build` failed exit status 1: Error: can't get a valid version for 2 subchart(s): \"part\" (repository \"file://../part\", version \"0.x\"), \"part\" (repository \"file://../part\", version \"0.x\"). Make sure a matching chart version exists in the repo, or change the version constraint in Chart.yaml"},
"missing-dependency": {"question": "4fe7d6373c", "error":
  "error building helm chart dependencies: failed to build helm dependencies: failed to build dependencies: failed running helm: `helm dependency build` failed exit status 1: Error: directory ../part not found"},
"symlinked-template-and-helmignore": {"question": "0120bde07c", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "linked"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "symlinked-template-and-helmignore", "namespace": "target"}, "values": {}}]},
"template-error": {"question": "bcdf7e43ad", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template template-error --namespace target --kube-version 1.34.3 <api versions removed> --include-crds` failed exit status 1: Error: execution error at (demo/templates/bad.yaml:1:3): set the owner\n\nUse --debug flag to render out invalid YAML"},
"kindless-output": {"question": "6f46982fb4", "error":
  "failed to unmarshal manifest: error unmarshaling JSON: while decoding JSON: Object 'Kind' is missing in '{\"a\":1}'"},
"chart-renders-nothing": {"question": "b040055a26", "objects": []},
"release-name-is-a-template": {"question": "172a565a44", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "shop", "namespace": "target"}, "values": {}}]},
"symlinked-subchart": {"question": "4bf9748897", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "part"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "symlinked-subchart", "namespace": "target"}, "values": {"part": {"global": {}}}}]},
"stale-lock": {"question": "ca28d6ec5a", "error":
  "error building helm chart dependencies: failed to build helm dependencies: failed to build dependencies: failed running helm: `helm dependency build` failed exit status 1: Error: the lock file (Chart.lock) is out of sync with the dependencies file (Chart.yaml). Please update the dependencies"},
"files-and-lookup": {"question": "26562011a8", "objects": [
  {"apiVersion": "v1", "data": {"a.txt": "one", "b.txt": "two"}, "kind": "ConfigMap", "metadata": {"name": "found-0"}}]},
"dry-source-with-options": {"question": "8078c9e61e", "objects": [
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "dry", "namespace": "target"}, "values": {"a": 1}}]},
"dependency-brings-its-own-subchart": {"question": "ac1acb220f", "objects": [
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "from-crds"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "local"}},
  {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "leaf"}},
  {"apiVersion": "example.com/v1", "kind": "Echo", "metadata": {"name": "dependency-brings-its-own-subchart", "namespace": "target"}, "values": {"local": {"global": {}}, "part": {"global": {}, "leaf": {"global": {}}}}}]},
"schema-with-a-reference": {"question": "3b3add996c", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template schema-with-a-reference --namespace target --kube-version 1.34.3 --set owner=1 <api versions removed> --include-crds` failed exit status 1: Error: values don't meet the specifications of the schema(s) in the following chart(s):\ndemo:\n- at '/owner': got number, want string"},
"library-chart": {"question": "189a55e736", "error":
  "failed to execute helm template command: failed running helm: `helm template . --name-template library-chart --namespace target --kube-version 1.34.3 <api versions removed> --include-crds` failed exit status 1: Error: library charts are not installable"}
}
